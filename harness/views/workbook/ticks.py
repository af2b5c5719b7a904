"""What users wrote under `checked`."""

import re
import unicodedata
from collections.abc import Sequence

from harness.spreadsheet_text import CHECKED
from harness.views.workbook.baseline import Baseline
from harness.views.workbook.lines import SheetPlan
from harness.views.workbook.pairing import SORTED_APART
from harness.views.workbook.saved import Remarks, SavedRow
from metrics.errors import require

_YES = frozenset(("yes", "y", "x", "true", "1", "ok", "checked", "done", "ja", "oui", "sí", "sim", *"✓✔☑✅√"))
_NO = frozenset(("", "no", "n", "false", "0", "-", "☐"))


def tick(row: SavedRow, plan: SheetPlan | None, remarks: Remarks) -> bool | list[int] | None:
    """Yes or no for the whole row, or the positions of the fields that it names; None if it says nothing."""
    if row.checked is None:
        return None
    word = _folded(row.checked)
    fields = {_folded(field.name): at for at, field in enumerate(plan.fields)} if plan else {}
    if word in _YES or word in _NO:
        return word in _YES
    for names in ([word], re.split(r"\s*[;\n]\s*", word), re.split(r"\s*,\s*", word)):
        if all(name in fields for name in names if name):
            return [fields[name] for name in names if name]
    remarks.add(
        f"Under {CHECKED}, only yes, x, no and columns' names are understood, and not those", row.place
    )
    return None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().rstrip("\ufe0f.").casefold()


def in_status(
    rows: list[SavedRow], baseline: Baseline, ids: Sequence[str], remarks: Remarks
) -> dict[int, bool]:
    """By position, the documents that are newly checked, or no longer."""
    documents = {name: position for position, name in enumerate(ids)}
    were = {position for position, shown in enumerate(baseline.documents) if shown.prediction.checked}
    ticks = [tick(row, None, remarks) for row in rows]
    changes: dict[int, bool] = {}
    for row, is_ticked in zip(rows, ticks, strict=True):
        position = documents.get(row.document)
        if position is None and is_ticked:
            remarks.add("Rows without the id of one of the run's documents are not taken up", row.place)
        elif position is not None and is_ticked is not None and is_ticked != (position in were):
            changes[position] = bool(is_ticked)
    have_stayed = were <= {at for at, is_ticked in enumerate(ticks) if is_ticked}
    require(
        all(changes.values()) or not have_stayed,
        f"in sheet Status the documents have moved, but not their marks under {CHECKED}. {SORTED_APART}",
    )
    return changes
