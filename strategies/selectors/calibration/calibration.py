"""A fitted calibration, and its file: versioned JSON."""

from collections.abc import Collection
from pathlib import Path

import msgspec
import numpy as np

from metrics.alignment import SAME_TABLE, column_similarity
from metrics.errors import InputError, require
from metrics.table import Kind, Table
from strategies.selectors.calibration.format_1 import Format1
from strategies.selectors.calibration.lessons import Lesson
from strategies.selectors.calibration.open_tables import OpenModel
from strategies.selectors.calibration.schema_tables import SchemaModel
from strategies.selectors.calibration.spelling import Spelling
from strategies.text_files import read_text

FORMAT = 2
_SIZE_MARGIN = 1.1  # failures and adaptive sampling make pools vary


class TableModel(msgspec.Struct):
    """For one gold table: its spelling, and a model of the chance that a cell is right."""

    name: str
    aliases: list[str]
    """The names that samples gave it."""
    columns: list[str]
    """By which it is known under another name. Empty under a schema, whose names are fixed."""
    spelling: Spelling
    trust: OpenModel | SchemaModel | Format1
    unseen: float
    """The mean number of gold cells that no sample had."""
    lessons: list[Lesson] = []


class Calibration(msgspec.Struct):
    format: int
    kind: Kind
    tables: list[TableModel]
    fitted_on: list[str]
    """Fingerprints of the texts."""
    samples: float
    """The mean size of the pools."""
    models: list[str] = []
    """Those that wrote the samples. Files of release 0.1.0 name them by table, and only if several did."""

    def differences(self, usable: float, drawn: float, models: Collection[str]) -> list[str]:
        """From pools of this mean size, without and with their failed samples, by these models."""
        found = []
        if not usable / _SIZE_MARGIN <= self.samples <= drawn * _SIZE_MARGIN:
            found.append(f"on {self.samples:.3g} samples an example, but is used on {drawn:.3g}")
        fitted = set(self.models).union(*(table.trust.models for table in self.tables))
        if fitted and models and fitted != set(models):
            found.append(f"on {', '.join(sorted(fitted))}, but is used on {', '.join(sorted(models))}")
        return found

    def model_for(self, table: Table) -> TableModel | None:
        require(
            table.kind == self.kind, f"selector.path was fitted on {self.kind} tables, not {table.kind} ones"
        )
        named = [model for model in self.tables if table.key in model.aliases]
        if len(named) == 1:
            return named[0]
        likeness = [column_similarity(tuple(model.columns), table.columns) for model in self.tables]
        return self.tables[int(np.argmax(likeness))] if max(likeness, default=0) > SAME_TABLE else None

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1))

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            content = msgspec.json.decode(read_text(path), type=dict[str, object])
            if content.get("format") == 1:
                content = _upgraded(content)
            require(
                content.get("format") == FORMAT,
                f"{path} is not a calibration in format 1 or {FORMAT}; a later release may read it",
            )
            return msgspec.convert(content, cls)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is not a calibration: {error}") from error


def _upgraded(content: dict[str, object]) -> dict[str, object]:
    """Format 1 has a table's regression beside its spelling."""
    tables = []
    for table in msgspec.convert(content.get("tables"), list[dict[str, object]]):
        trust = msgspec.convert(table, Format1)
        tables.append(table | {"columns": list(trust.history.columns), "trust": msgspec.to_builtins(trust)})
    return content | {"format": FORMAT, "tables": tables}
