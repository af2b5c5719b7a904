"""A Hugging Face chat model on this machine."""

import asyncio
import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from harness.models.base import Backend, Reply
from metrics.errors import InputError, require
from strategies.model import Prompt, Sample

if TYPE_CHECKING:
    from harness.models.decoding import Decoder

_LEAST_ROOM = 256
_WORKER = ThreadPoolExecutor(1, "local-model")


@dataclass(kw_only=True)
class LocalModel(Backend):
    device: str | None = None
    """None takes a GPU if there is one."""
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    """None is float32 on a CPU and the model's own type on a GPU."""

    def identity(self) -> dict[str, Any]:
        sampling = self.sampling | ({"dtype": self.dtype} if self.dtype else {})
        return {"endpoint": "local", "model": self.name, "sampling": sampling}

    def prepare(self) -> None:
        tokenizer = _describe(self.name)[0]
        require(tokenizer.chat_template, f"{self.name} has no chat template: model=local needs a chat model")

    def connect(self) -> None:
        _decoder(self.name, self.device, self.dtype)

    def count_tokens(self, prompt: Prompt) -> int:
        return len(self._encode(prompt))

    def fits(self, prompt: Prompt) -> bool:
        return self._room(self.count_tokens(prompt)) >= min(self.max_tokens, _LEAST_ROOM)

    def _room(self, prompt_tokens: int) -> int:
        """How long a response can get before the window is full."""
        window = self.context_window or getattr(_describe(self.name)[1], "max_position_embeddings", None)
        return min(self.max_tokens, window - prompt_tokens) if window else self.max_tokens

    def price(self, prompt_tokens: int, tokens: int) -> float:
        return super().price(prompt_tokens, tokens) or 0.0

    async def complete(self, prompt: Prompt, seed: int, count: int) -> Reply:
        from harness.models.decoding import Sampling

        ids = self._encode(prompt)
        # With the prompt in the seed, examples do not share their random numbers.
        salt = int.from_bytes(hashlib.sha256(repr(ids).encode()).digest()[:8])
        schema = (prompt.schema or ({"type": "object"} if prompt.json else None)) if self.json_mode else None
        sampling = Sampling(self._room(len(ids)), self.temperature, self.top_k, self.top_p, schema)
        decoder, cancelled = _decoder(self.name, self.device, self.dtype), threading.Event()
        seeds = [(seed + index, salt) for index in range(count)]
        try:
            drawn = await asyncio.wrap_future(_WORKER.submit(decoder.sample, ids, seeds, sampling, cancelled))
        finally:
            cancelled.set()
        samples = [
            Sample(
                decoder.tokenizer.decode(sequence.tokens, skip_special_tokens=True),
                self.name,
                sequence.logprob if self.logprobs else None,
                len(sequence.tokens),
                "stop" if sequence.finished else "length",
                sent=self.sampling | {"seed": seed + index},
            )
            for index, sequence in enumerate(drawn)
        ]
        return Reply(samples, len(ids), sum(len(sequence.tokens) for sequence in drawn))

    def _encode(self, prompt: Prompt) -> list[int]:
        from jinja2 import TemplateError

        tokenizer = _describe(self.name)[0]
        options = {"add_generation_prompt": True, "enable_thinking": False, "return_dict": False}
        try:
            return list(tokenizer.apply_chat_template(prompt.messages, **options))
        except TemplateError:  # some chat templates have no system role
            system, first, *rest = prompt.messages
            merged = {"role": "user", "content": f"{system['content']}\n\n{first['content']}"}
            return list(tokenizer.apply_chat_template([merged, *rest], **options))


@lru_cache(maxsize=8)
def _describe(name: str) -> tuple[Any, Any]:
    """The tokenizer and the text model's configuration."""
    os.environ.setdefault("USE_HUB_KERNELS", "0")
    import transformers

    transformers.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        return transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False
        ), config.get_text_config()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load model.name={name}: {str(error).splitlines()[0]}") from error


@lru_cache(maxsize=4)
def _decoder(name: str, device: str | None, dtype: str | None) -> "Decoder":
    import torch
    import transformers

    from harness.models.decoding import Decoder

    transformers.logging.disable_progress_bar()
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    device = device or (accelerator.type if accelerator else "cpu")
    dtype = dtype or ("float32" if device == "cpu" else "auto")
    try:
        model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, trust_remote_code=False)
        return Decoder(model.to(device).eval(), _describe(name)[0])
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(
            f"cannot load model.name={name} on {device}: {str(error).splitlines()[0]}"
        ) from error
