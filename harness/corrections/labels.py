"""A checked document's tables, which stay what they are whatever the method answers later."""

from dataclasses import dataclass, replace

from harness.corrections.applying import rewritten
from harness.corrections.arranging import Arrangement
from harness.corrections.history import History
from harness.corrections.placing import Placement
from harness.corrections.rewriting import Rewritten
from harness.corrections.shapes import Shape, shape_for
from strategies.evidence.grounding import Grounding
from strategies.tables.links import labels
from strategies.tables.rows import Rows
from strategies.task import Example, fingerprint


@dataclass(frozen=True)
class Label:
    tables: tuple[Rows, ...]
    """With later edits. Under a schema: each of its tables then, empty or not, with its columns then."""
    has_schema: bool
    text: str
    """The hash of the text that was checked."""
    time: str
    audit: bool = False
    """Whether the document was drawn for the audit, whenever it was checked."""

    def is_for(self, example: Example) -> bool:
        """False if its text has changed since."""
        return fingerprint(example.text) == self.text


def label_of(text: str, history: History) -> Label | None:
    if not (check := history.check):
        return None
    shapes = list(map(Shape.like, check.tables))
    placements = {
        row.handle: Placement(shape_for(next(reversed(row.seen.values()))[0], [], shapes))
        for row in history.in_use()
        if row.seen
    }
    tables = rewritten(Arrangement(history, shapes, placements), history, [], Grounding(""))
    by_name = {shape.name: table for shape, table in tables.items()}
    rows = tuple(_rows(table, by_name.get(shape.parent or "")) for shape, table in tables.items())
    return Label(rows, any(table.planned for table in check.tables), text, history.times[check.id])


def _rows(table: Rewritten, parent: Rewritten | None) -> Rows:
    """As gold has them: a child's link is in its view for scoring, and is no cell of its rows."""
    rows, link = table.table.as_rows(), table.shape.link
    if not (link and parent):
        return rows
    plain = tuple((name, tuple(cell for cell in cells if cell[1] != link)) for name, cells in rows.rows)
    names = labels(parent.table.as_rows().rows, parent.shape.link)
    return replace(rows, columns=rows.columns[1:], rows=plain).under(link, names, table.table.parents)
