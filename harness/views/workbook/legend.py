"""The Legend sheet: what the colours and columns mean, and which edits the next run takes up."""

from harness.runs.records import Summary
from harness.spreadsheet_text import CHECKED, CONFIRMED, CORRECTED, LEGEND, LINK, PAGE, REF
from harness.views.workbook.links import ALL_LINKED
from harness.views.workbook.xlsx import Book, Sheet
from harness.views.workbook.xlsx_cells import (
    CONFIRMED_FILL,
    CONFLICT_FILL,
    CORRECTED_FILL,
    DISPUTED_FILL,
    DOUBTFUL_FILL,
    HEADER_FILL,
    Styled,
)
from strategies.evidence.risk import DOUBTFUL

_COLOURS = [
    ("Doubtful", DOUBTFUL_FILL, f"The risk that the value is wrong is {DOUBTFUL:.0%} or more. Check it."),
    ("Disputed", DISPUTED_FILL, "Left blank, though some of the model's answers had a value. Check it."),
    ("Plain blank", None, "Not stated in the document, as far as the model saw."),
    ("Corrected", CORRECTED_FILL, "You changed, filled or emptied it. Review says what it was."),
    ("Confirmed", CONFIRMED_FILL, "You checked it, and the model had it so."),
    (
        "Conflict",
        CONFLICT_FILL,
        "A correction whose row or document has changed since. It is not applied, colours the document's id "
        "and heads Review. Settle it in the browser: python -m harness review FOLDER",
    ),
]
_SECTIONS = {
    "Edit": {
        "A cell": "Change, fill or empty it on its table's sheet. Give a list a line for each member.",
        "A row": "Delete it, or add one with its document's id. You may sort, filter and move columns.",
        "Confirm": f"Put yes under '{CHECKED}' for the whole row, or the names of some columns: Total; Date",
        "A document": f"Put yes under '{CHECKED}' in Status, or in all its rows, once nothing in it is wrong "
        "or missing. Checked documents teach later runs.",
        "Then": "Save it as tables.xlsx in the run's folder. The next run or review takes your edits up.",
        "Not taken up": "Notes, colours, your own columns and sheets, and edits in any other sheet. "
        "The file as you saved it moves to the folder kept.",
    },
    "Column": {
        PAGE: "The pages that the row's values come from, if any document has several.",
        CORRECTED: f"With '{CONFIRMED}', the blue and green cells in words. The CSV files have them too.",
        LINK: "Leads to the row's first line in Review, where 'cell link' leads back. Both survive sorting. "
        f"Past {ALL_LINKED:,} documents, only coloured cells have links.",
        REF: "Names the row. Leave it as it is, and include it when you sort.",
    },
    "Sheet": {
        "Review": "Every cell by falling risk, with the passage and its page. Support is the share of the "
        "model's answers that gave the value, and rivals are what the others gave.",
        "Status": "Every document, and which of its blanks are disputed or not stated.",
        "Accuracy": "The share of wrong and of missed cells, once a random sample has been audited.",
        "Baseline (hidden)": "Names the file in the run's folder by which your edits are found.",
    },
}


def write_legend(book: Book, summary: Summary) -> None:
    sheet = Sheet(book, book.names.take(LEGEND), ["Colour", "Means"], [20, 110], is_list=False)
    for name, fill, meaning in _COLOURS:
        sheet.append([Styled(name, fill), Styled(meaning, wrap=True)])
    title = "This run uses labels" if summary.taught else "Checked documents"
    taught = {"Teaching": {title: "\n".join(summary.teaching)}} if summary.teaching else {}
    for title, entries in (_SECTIONS | taught).items():
        sheet.append([])
        sheet.append([Styled(title, HEADER_FILL, bold=True), Styled(None, HEADER_FILL)])
        for name, meaning in entries.items():
            sheet.append([name, Styled(meaning, wrap=True)])
