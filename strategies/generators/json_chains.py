"""The three settings of Coyne and Dong, "Large Language Models as Generalizable Text-to-Table Systems"."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from strategies.generators.base import Generator
from strategies.generators.chain import Step, json_result, run_chain
from strategies.model import Model, Sample
from strategies.prompts import Template, worked
from strategies.task import Brief


@dataclass(frozen=True, kw_only=True)
class _JsonChain(Generator):
    json_mode: bool = False

    @property
    def needs_json_mode(self) -> bool:
        return self.json_mode

    @cached_property
    def _steps(self) -> list[Step]:
        return [Step(name, Template(name), json_result) for name in ("groups", "schemas", "rows")]


@dataclass(frozen=True, kw_only=True)
class SchemaTable(_JsonChain):
    """Schemas, then tables; with `grouped`, the entities are listed and grouped first."""

    grouped: bool = False
    share_schema: bool = False

    async def __call__(self, brief: Brief, model: Model, indices: Sequence[int]) -> list[Sample]:
        return await run_chain(
            self._steps if self.grouped else self._steps[1:],
            brief,
            model,
            indices,
            shared=self.share_schema,
            json_mode=self.json_mode,
            grouped=self.grouped,
            typed=True,
        )


class GoldSchema(_JsonChain):
    """Tables from the text and the reference's table and column names: an upper bound."""

    @property
    def uses_gold(self) -> bool:
        return True

    async def __call__(self, brief: Brief, model: Model, indices: Sequence[int]) -> list[Sample]:
        gold = [table for table in brief.example.gold or () if not table.is_empty]
        given = {"schemas": json.dumps(worked.schemas(gold, typed=False), ensure_ascii=False)}
        return await run_chain(
            self._steps[-1:], brief, model, indices, given=given, json_mode=self.json_mode, typed=False
        )
