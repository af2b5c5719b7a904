"""Providers and servers, through litellm."""

import asyncio
import os
import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from harness.models.base import Backend, Rejected, Reply, most_tokens
from harness.models.litellm_setup import call_record, litellm
from harness.models.replies import Refusal, classify, read_reply
from metrics.errors import require
from strategies.model import Prompt, Sample

# Sent "where the provider takes them". A value that the user chose is never dropped.
_DEFAULTS = {"temperature": 1.0, "top_k": 40, "top_p": 0.95, "min_p": 0, "reasoning_effort": "none"}
_RESERVED = {"model", "messages", "n", "seed", "stream", "api_base", "base_url", "max_completion_tokens"}
_SECRET = re.compile(r"key|secret|password|auth|headers|credential|(^|_)token$", re.IGNORECASE)
_TOKENIZER_MARGIN = 1.2  # the count comes from OpenAI's tokenizer, whatever the model


@dataclass(kw_only=True)
class HostedModel(Backend):
    provider: str
    """litellm's name for the route."""
    api_base: str | None = None
    provider_key_env: str | None = None
    """The variable with the provider's key. It is never sent to an `api_base`."""
    api_key_env: str | None = None
    """The variable with the key to send, wherever the call goes."""
    needs_price: bool = True
    seeded: bool = True
    window_option: str | None = None
    """The request option that sets the context window, for a server that would cut the text silently."""
    extra: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.api_base is not None:
            url = urlsplit(self.api_base)
            require(
                url.scheme in ("http", "https") and url.netloc, "api_base must start with http:// or https://"
            )
            require("@" not in url.netloc and not url.query, "api_base must hold no key: use api_key_env")
        for variable in (self.api_key_env, self.provider_key_env):
            require(
                variable is None or re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable),
                "api_key_env is the name of an environment variable, such as MY_KEY, not the key itself",
            )
        for name in self.extra:
            require(not _SECRET.search(name), f"extra.{name}: keys stay out of the config; use api_key_env")
            require(name not in _RESERVED and not hasattr(self, name), f"extra.{name} is set by the harness")
        self._dropped: set[str] = set()
        self._known: dict[str, Any] = {}

    @property
    def sampling(self) -> dict[str, Any]:
        return super().sampling | {name: value for name, value in self.extra.items() if value is not None}

    def identity(self) -> dict[str, Any]:
        endpoint = " ".join(filter(None, [self.provider, self._address]))
        return {"endpoint": endpoint, "model": self.name, "sampling": self.sampling}

    @property
    def _address(self) -> str | None:
        prefix = self.provider.upper()
        address = (
            self.api_base or os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
        )
        return address.rstrip("/") if address else None

    @property
    def _key_variable(self) -> str | None:
        return self.api_key_env or (None if self.api_base else self.provider_key_env)

    @property
    def _key(self) -> str:
        # Given no key, litellm would look for one in the environment.
        return os.environ.get(self._key_variable, "").strip() if self._key_variable else "no-key"

    def prepare(self) -> None:
        prices = litellm().model_cost
        if self.needs_price:
            self._known = prices.get(f"{self.provider}/{self.name}") or prices.get(self.name) or {}
        if retired := self._known.get("deprecation_date"):
            tense = "was" if retired <= date.today().isoformat() else "will be"
            self.notes[f"{self.name} {tense} retired on {retired}."] = None

    def connect(self) -> None:
        require(self._key, f"{self.name} needs a key in the environment variable {self._key_variable}")
        require(
            not self.needs_price or self.price(0, 0) is not None,
            f"no price is known for {self.name}, so the budget cannot be kept. "
            "Set model.input_price and model.output_price, in USD per million tokens",
        )

    def count_tokens(self, prompt: Prompt) -> int:
        return int(litellm().token_counter(model="gpt-4", messages=prompt.messages))

    def fits(self, prompt: Prompt) -> bool:
        room = (
            self.context_window - self.max_tokens
            if self.context_window
            else self._known.get("max_input_tokens")
        )
        if not room or most_tokens(prompt) <= room:
            return True
        return bool(self.count_tokens(prompt) * (_TOKENIZER_MARGIN if self.window_option else 1) <= room)

    def price(self, prompt_tokens: int, tokens: int) -> float | None:
        if self.input_price is not None or "output_cost_per_token" not in self._known:
            return super().price(prompt_tokens, tokens)
        steps = [step for step in (128, 200, 256, 272) if prompt_tokens > step * 1000]
        tiers = ["", *(f"_above_{step}k_tokens" for step in steps)]
        rates = [
            max(self._known.get(f"{side}_cost_per_token{t}", 0) for t in tiers)
            for side in ("input", "output")
        ]
        return float(prompt_tokens * rates[0] + tokens * rates[1])

    async def complete(self, prompt: Prompt, seed: int, count: int) -> Reply:
        """A request that is turned down costs nothing, so it is narrowed until it is taken."""
        dropped, n = set(self._dropped), min(count, self.max_n)
        halved = False
        while True:
            sent = {
                name: value for name, value in self._settings(prompt, seed, n).items() if name not in dropped
            }
            try:
                reply = await self._send(prompt, sent)
            except Rejected as error:
                named = self._droppable(str(error), sent, prompt)
                if named:
                    dropped |= named
                elif n > 1:
                    n, halved = n // 2, True
                else:
                    raise
                continue
            for name in sorted(dropped - self._dropped):
                self.notes[f"{self.name} does not take {name}, so it was not sent."] = None
            self._dropped |= dropped
            self.max_n = min(self.max_n, n) if halved else self.max_n
            return reply

    def _settings(self, prompt: Prompt, seed: int, n: int) -> dict[str, Any]:
        settings = self.sampling | ({"n": n} if n > 1 else {}) | ({"seed": seed} if self.seeded else {})
        if self.logprobs:
            settings |= {"logprobs": True} | ({"top_logprobs": 1} if self.provider == "hosted_vllm" else {})
        if self.window_option and self.context_window:
            settings[self.window_option] = self.context_window
        if prompt.schema and self.json_mode:
            shape = {"name": "tables", "strict": True, "schema": prompt.schema}
            settings["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif prompt.json:
            settings["response_format"] = {"type": "json_object"}
        return settings

    @staticmethod
    def _droppable(complaint: str, sent: dict[str, Any], prompt: Prompt) -> set[str]:
        optional = {name for name, value in _DEFAULTS.items() if sent.get(name) == value}
        optional |= sent.keys() & {"seed", "logprobs", "top_logprobs"}
        if not prompt.json:
            optional |= sent.keys() & {"response_format"}
        if re.search(r"['\"]messages['\"]\s*:", complaint):  # it echoes the request, and so names everything
            return set()
        named = {name for name in optional if re.search(rf"\b{name}\b", complaint, re.IGNORECASE)}
        return named | {"top_logprobs"} & optional if "logprobs" in named else named

    async def _send(self, prompt: Prompt, settings: dict[str, Any]) -> Reply:
        sent = dict(settings)
        if "response_format" in sent:
            sent["response_format"] = sent["response_format"]["type"]  # the store has the schema already
        try:
            async with asyncio.timeout(self.timeout + 5):
                response = await litellm().acompletion(
                    model=f"{self.provider}/{self.name}",
                    messages=[dict(message) for message in prompt.messages],
                    api_base=self._address,
                    api_key=self._key,
                    timeout=self.timeout,
                    litellm_logging_obj=call_record(self.name, prompt.messages),
                    num_retries=0,
                    max_retries=0,
                    **settings,
                )
        except Exception as error:
            failure = classify(error, self._scrub)
            if isinstance(failure, Refusal):
                refused = Sample("", self.name, tokens=0, finish_reason="content_filter", sent=sent)
                return Reply([refused] * settings.get("n", 1), 0, 0)
            raise failure from None  # the original may quote the key
        reply = read_reply(response, sent, self._scrub)
        for served in {sample.model for sample in reply.samples}:
            if served and self.name.rsplit("/")[-1] not in served:
                self.notes[f"Asked for {self.name}, but {served} answered."] = None
        return reply

    def _scrub(self, text: str) -> str:
        """A server may echo the key that it got. A dummy such as "anything" is a word that texts have too."""
        key = self._key
        return text.replace(key, "[key]") if len(key) >= (16 if key.isalpha() else 7) else text
