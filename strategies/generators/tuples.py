"""Text-Tuple-Table (Deng et al. 2024): the model extracts tuples, and code adds them up."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from metrics.counts import match_name
from metrics.table import Table
from strategies.generators.single_call import SingleCall
from strategies.model import FAILED_STEP, PENDING, Model, Sample
from strategies.prompts import worked
from strategies.reading import MAX_CELLS, MAX_CHARACTERS, without_thinking
from strategies.reading.json_spans import json_values, valid_text
from strategies.task import Brief, Tally, Task

_ON_ITS_OWN_LINE = re.compile(r"^[ \t\d.*-]{0,12}[(\[](.+)[)\]],?[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r'\s*(?:"([^"]*)"|([^,]+))')


class Tuples(SingleCall):
    """The sample's response is the table that the code built; the tuples are kept as its step."""

    packaged = "tuples"

    async def __call__(self, brief: Brief, model: Model, indices: Sequence[int]) -> list[Sample]:
        samples = await super().__call__(brief, model, indices)
        return [_tabulated(sample, brief.task) for sample in samples]


def _tabulated(sample: Sample, task: Task) -> Sample:
    if sample.failure or sample.finish_reason == PENDING:
        return sample
    tuples = _read_tuples(sample.response)
    if task.tally:
        tables = _count(tuples, task.tally)
    elif task.kind == "record":
        pairs = [fields[-2:] for fields in tuples if len(fields) in (2, 3)]
        tables = [Table.record(pairs)] if pairs else []
    else:
        tables = _arrange(tuples)
    if not tables:
        return replace(sample, finish_reason=FAILED_STEP)
    return replace(sample, response=worked.markdown(tables), steps=(sample.response,))


def _read_tuples(response: str) -> list[list[str]]:
    text = without_thinking(response) or ""
    values = json_values(text) if len(text) <= MAX_CHARACTERS else None
    if values is None:
        return []
    listed: Any = next((value for value in reversed(values) if isinstance(value, list) and value), None)
    if listed is None:
        lines = _ON_ITS_OWN_LINE.findall(text)
        listed = [[quoted or bare.strip(" '") for quoted, bare in _FIELD.findall(line)] for line in lines]
    listed = [list(item.values()) if isinstance(item, dict) else item for item in listed]
    return [
        [valid_text(str(field)) for field in item]
        for item in listed
        if isinstance(item, list) and all(isinstance(field, str | bool) for field in item)
    ]


def _count(tuples: list[list[str]], tally: Tally) -> list[Table]:
    counts: Counter[tuple[str, str]] = Counter()
    for fields in tuples:
        row = next(filter(None, (match_name(field, tally.rows) for field in fields)), None)
        column = next(filter(None, (match_name(field, tally.columns) for field in fields)), None)
        if row and column:
            counts[row, column] += 1
    lines = [[row, *(str(counts[row, column]) for column in tally.columns)] for row in tally.rows]
    return [Table.matrix([["", *tally.columns], *lines], tally.name)] if counts else []


def _arrange(tuples: list[list[str]]) -> list[Table]:
    cells: dict[str, list[tuple[str, str, str]]] = {}
    for fields in tuples:
        if len(fields) in (3, 4) and all(fields):
            cells.setdefault(fields[0] if len(fields) == 4 else "", []).append(
                (fields[-3], fields[-2], fields[-1])
            )
    tables = [Table(name).with_cells(found) for name, found in cells.items()]
    return tables if sum(len(table.rows) * len(table.columns) for table in tables) <= MAX_CELLS else []
