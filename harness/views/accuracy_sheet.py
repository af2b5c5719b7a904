"""The Accuracy sheet."""

from typing import Any

from harness.corrections.audit_statement import Share, Statement
from harness.spreadsheet_text import ACCURACY
from harness.views.workbook.xlsx import DOUBTFUL_FILL, Book, Sheet, Styled

_WRONG = ("wrong", "95% from", "95% to", "wrong cells", "filled cells")
_MISSED = ("missed", "95% from", "95% to", "missed cells", "due cells")
_WIDTHS = (64, *(8, 10, 8, 13, 12) * 2, 36)


def write_accuracy(book: Book, statement: Statement) -> None:
    sheet = Sheet(book, book.names.take(ACCURACY), ["Accuracy"], _WIDTHS, is_list=False)
    fill = DOUBTFUL_FILL if statement.state == "provisional" else None
    sheet.append([Styled(statement.headline, fill, wrap=True, bold=True)])
    if statement.overall:
        _head(sheet, "column", *_WRONG, *_MISSED, "remark")
        for line in (statement.overall, *statement.columns):
            sheet.append([line.title, *_cells(line.wrong), *_cells(line.missed), line.remark])
    if statement.forecasts:
        _head(sheet, "more documents to check, for a margin of", "wrong", *[""] * 4, "missed")
        for forecast in statement.forecasts:
            sheet.append([forecast.title, forecast.wrong, *[None] * 4, forecast.missed])
    _head(sheet, "notes")
    for note in statement.notes:
        sheet.append([Styled(note, wrap=True)])


def _head(sheet: Sheet, *titles: str) -> None:
    sheet.append([])
    sheet.append([Styled(title, bold=True) for title in titles])


def _cells(share: Share | None) -> list[Any]:
    if share is None:
        return [None] * 5
    limits = (share.share, share.share) if share.low == share.high else share.rounded
    return [*(Styled(own, number_format="0.0%") for own in (share.share, *limits)), share.count, share.of]
