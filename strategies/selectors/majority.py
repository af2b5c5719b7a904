from collections import Counter
from dataclasses import dataclass

from metrics.table import Cell, Table
from strategies.selectors.base import Pool


@dataclass(frozen=True)
class Majority:
    """A vote per cell in which "absent" votes too; or, with `whole_table`, the most frequent table."""

    whole_table: bool = False

    def __call__(self, pool: Pool) -> Table:
        if self.whole_table:
            contents = [tuple(map(frozenset, (t.rows, t.columns, t.cells))) for t in pool.tables]
            return pool.tables[contents.index(Counter(contents).most_common(1)[0][0])]
        slots = [{cell[:2] for cell in table.cells} for table in pool.tables]
        filled = Counter(slot for sample in slots for slot in sample)
        leaders: dict[tuple[str, ...], Cell] = {}
        for cell, votes in pool.votes.items():
            if votes > pool.votes[leaders.setdefault(cell[:2], cell)]:
                leaders[cell[:2]] = cell

        def beats_absent(cell: Cell) -> bool:
            margin = pool.votes[cell] - (len(slots) - filled[cell[:2]])
            if margin:
                return margin > 0
            voters = zip(pool.tables, slots, strict=True)  # a tie goes to the earliest sample
            return next(
                cell[:2] in has for table, has in voters if cell[:2] not in has or cell in table.cells
            )

        # A value that most samples give stays beside the leader: records may repeat an attribute.
        cells = (
            cell
            for cell, votes in pool.votes.items()
            if 2 * votes > len(slots) or (leaders[cell[:2]] == cell and beats_absent(cell))
        )
        return pool.build(cells, Counter(row for table in pool.tables for row in table.rows))
