"""A folder that `train` wrote, as a model behind the store."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from harness.console import note
from harness.models.base import Backend, Reply
from harness.models.folders import folder_digest
from harness.models.local import WORKER
from harness.models.seq2seq.record import RECORD, Record, read_record
from harness.models.seq2seq.spelling import Speller, form_of
from metrics.errors import InputError, require
from strategies.generators.base import Generator
from strategies.generators.seq2seq import Seq2Seq
from strategies.model import Prompt, Sample
from strategies.task import Task, fingerprint

if TYPE_CHECKING:
    from harness.models.seq2seq.writer import Writer

_FORMS = {"record": "records", "matrix": "matrices", "rows": "the tables of a schema"}
_ON_OWN_DOCUMENTS = ". For your own documents, give no schema and set +dataset.kind=record"


def require_libraries() -> None:
    missing = [name for name in ("torch", "transformers", "accelerate") if not find_spec(name)]
    require(not missing, f"a trained model needs {' and '.join(missing)}: see docs/install.md")


@dataclass(kw_only=True)
class Seq2SeqModel(Backend):
    beams: int | None = 5
    """For a run that takes one output. Any other run takes samples, and with None that one does too."""
    constraint: bool = True
    batch_size: int = 256
    device: str | None = None
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    takes_instructions = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.beams is None or 1 <= self.beams <= 64, "beams must be from 1 to 64, or null")
        require(self.batch_size >= 1, "batch_size must be at least 1")
        require(self.context_window is None, "context_window is the trained model's own")
        self.name, self.max_n = expanduser(self.name), min(self.max_n, self.batch_size)

    @property
    def _searches(self) -> bool:
        return self.gives_one and self.beams is not None

    def check(self, generator: Generator, task: Task) -> None:
        if not isinstance(generator, Seq2Seq):
            raise InputError("model=seq2seq takes no instructions: set generator=seq2seq")
        learnt, wanted = self._record, form_of(task)
        require(
            learnt.form == wanted,
            f"{self.name} was trained to write {_FORMS[learnt.form]}, and this run needs {_FORMS[wanted]}"
            + (_ON_OWN_DOCUMENTS if learnt.form == "record" else ""),
        )
        generator.learnt.update(learnt.fields)
        for table, fields in task.schema.field_names.items() if task.schema else ():
            unknown = [name for name in fields if name not in learnt.fields.get(table, ())]
            require(not unknown, f"{self.name} was not trained to fill {table}: {', '.join(unknown)}")
        if self._searches:
            self.notes["The one output is from beam search. For a sample, set model.beams=null."] = None

    def was_trained_on(self, text: str) -> bool:
        return fingerprint(text) in self._trained_on

    @property
    def sampling(self) -> dict[str, Any]:
        own = {"beams": self.beams, "max_tokens": self.max_tokens} if self._searches else super().sampling
        return own | {"constraint": self.constraint}

    def identity(self) -> dict[str, Any]:
        sampling = self.sampling | ({"dtype": self.dtype} if self.dtype else {})
        return {"endpoint": "seq2seq", "model": f"sha256:{self._digest}", "sampling": sampling}

    def prepare(self) -> None:
        _ = self._speller

    def connect(self) -> None:
        note(f"{self.name} runs on {self._writer.device} in {self._writer.dtype}")

    def count_tokens(self, prompt: Prompt) -> int:
        return len(self._encode(prompt))

    def fits(self, prompt: Prompt) -> bool:
        return self.count_tokens(prompt) <= self._record.window

    def price(self, prompt_tokens: int, tokens: int) -> float:
        return super().price(prompt_tokens, tokens) or 0.0

    async def complete(self, prompt: Prompt, seed: int, count: int) -> Reply:
        from harness.models.tokens import seeds_for

        text = self._encode(prompt)
        rows = await asyncio.wrap_future(self._writer.submit(text, seeds_for(text, seed, count)))
        responses = {tokens: self._speller.response(tokens) for tokens in {row.tokens for row in rows}}
        samples = [
            Sample(
                responses[row.tokens],
                self.name,
                row.logprob if self.logprobs else None,
                len(row.tokens),
                "stop" if row.is_finished else "length",
                sent=self.sampling | {"seed": seed + index, "dtype": self._writer.dtype},
            )
            for index, row in enumerate(rows)
        ]
        return Reply(samples, len(text), sum(len(row.tokens) for row in rows))

    def _encode(self, prompt: Prompt) -> list[int]:
        return self._speller.source(prompt.messages[-1]["content"])

    @cached_property
    def _record(self) -> Record:
        if (record := read_record(self.name)) is None:
            lack = f"has no {RECORD}" if Path(self.name).is_dir() else "is not a folder"
            raise InputError(f"model.name={self.name} {lack}: it must be where `train` finished a model")
        return record

    @cached_property
    def _trained_on(self) -> frozenset[str]:
        return frozenset(self._record.trained_on)

    @cached_property
    def _digest(self) -> str | None:
        return folder_digest(self.name)

    @cached_property
    def _speller(self) -> Speller:
        require_libraries()
        from harness.models.seq2seq.network import load_tokenizer

        return Speller(load_tokenizer(self.name), self._record.form)

    @cached_property
    def _writer(self) -> "Writer":
        from harness.models.seq2seq.network import RELATIONS_FILE
        from harness.models.seq2seq.writer import Decoding, Writer, ready_network
        from harness.models.tokens import Sampling

        record = self._record
        require(
            not record.relations or Path(self.name, RELATIONS_FILE).is_file(),
            f"{self.name} lacks its {RELATIONS_FILE}",
        )
        model = WORKER.submit(
            ready_network, self.name, self._digest, record.relations, self.device, self.dtype
        )
        sampling = Sampling(min(self.max_tokens, record.window), self.temperature, self.top_k, self.top_p)
        beams = self.beams if self._searches else None
        decoding = Decoding(self._speller.start, self.constraint, beams, sampling, self.batch_size)
        return Writer(model.result(), decoding, WORKER)
