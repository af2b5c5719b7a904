"""A job whose workbook a user edits, with openpyxl or in LibreOffice."""

import json
import subprocess
import warnings
from contextlib import contextmanager
from html import escape
from pathlib import Path

import openpyxl

import harness
from harness.corrections.ledger import Ledger
from tests.support.helpers import csv_lines, recorded

BOOK = Path("out/tables.xlsx")
SCHEMA = """\
tables:
  Invoice:
    columns:
      {Number: text, Date: date, Total: money, Rate: percent, Paid: boolean, Tags: {type: text, many: true}}
  Lines:
    key: Item
    columns: {Quantity: integer, Amount: number}
"""
ITEMS = ["Taxi", "Desk", "Lamp", "Chair", "Lunch"]


def invoice(number):
    """Its text, and what a model makes of it."""
    head = {
        "Number": f"00{number}",
        "Date": f"2024-03-{20 - number}",
        "Total": f"${(7 * number) % 10 or 5}1.50",
    }
    head |= {"Rate": "7.5%", "Paid": "yes", "Tags": ["urgent", "north"]}
    lines = [
        {
            "Item": ITEMS[(number + at) % 5],
            "Quantity": str(at + 1),
            "Amount": str(100 * number + 10 * at + 15),
        }
        for at in range(3)
    ]
    text = "\n".join([*(f"{k}: {v}" for k, v in head.items()), *(" ".join(line.values()) for line in lines)])
    return text, {"Invoice": [head], "Lines": lines}


class Job:
    def __init__(self, documents=None, schema=SCHEMA):
        self.documents, self.schema = documents or [invoice(number) for number in range(4)], schema
        self.run()

    def run(self, *overrides):
        """Returns what the user is told."""
        answers = [(text, [json.dumps(answer)]) for text, answer in self.documents]
        with warnings.catch_warnings(record=True, action="always") as caught:
            self.result = harness.run([*recorded(answers, self.schema), *overrides], output="out")
        return "\n".join(str(warning.message) for warning in caught)

    def lines(self, table, document, width=3):
        return [line[1 : 1 + width] for line in csv_lines(self.result, table) if line[0] == str(document)]


def changes():
    """What is recorded, in short."""
    return [
        (action.document, change.kind, change.column, *change.new)
        for action in Ledger(BOOK.parent).actions()
        for change in action.changes
    ]


class Grid:
    """A sheet, by document and column."""

    def __init__(self, sheet):
        self.sheet = sheet

    def column(self, name):
        return [cell.value for cell in self.sheet[1]].index(name) + 1

    def row(self, document, at=0):
        column = self.column("id")
        return [row[0].row for row in self.sheet.iter_rows() if row[column - 1].value == str(document)][at]

    def cell(self, document, name, at=0):
        return self.sheet.cell(self.row(document, at), self.column(name))

    def set(self, document, at=0, **values):
        for cell, value in [(self.cell(document, name, at), value) for name, value in values.items()]:
            cell.value = value

    def add(self, **values):
        self.sheet.append([values.get(cell.value) for cell in self.sheet[1]])

    def copy(self, document, at=0, **values):
        header = [cell.value for cell in self.sheet[1]]
        self.add(
            **dict(zip(header, (c.value for c in self.sheet[self.row(document, at)]), strict=True)) | values
        )

    def remove(self, document, at=0):
        self.sheet.delete_rows(self.row(document, at))

    def sort(self, name, only=None, reverse=True):
        """`only` names the columns that move."""
        moving = [self.column(own) - 1 for own in only] if only else range(self.sheet.max_column)
        rows, key = list(self.sheet.iter_rows(min_row=2)), self.column(name) - 1
        order = sorted(rows, key=lambda row: row[key].value, reverse=reverse)
        for row, cells in zip(
            rows, [[(c.value, c.number_format) for c in row] for row in order], strict=True
        ):
            for at in moving:
                row[at].value, row[at].number_format = cells[at]


@contextmanager
def edited(path=BOOK, save_as=BOOK):
    book = openpyxl.load_workbook(path)
    yield {sheet.title: Grid(sheet) for sheet in book} | {"book": book}
    book.save(save_as)


_MACRO = """\
Sub Main
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  book = StarDesktop.loadComponentFromURL("{url}", "_blank", 0, hidden())
  {steps}
  book.store()
  book.close(True)
End Sub

Function Cell(book, sheet, address)
  Cell = book.Sheets.getByName(sheet).getCellRangeByName(address)
End Function

Sub SortFalling(book, sheet, column)
  Dim keys(0) As New com.sun.star.table.TableSortField
  Dim how(2) As New com.sun.star.beans.PropertyValue
  keys(0).Field = column : keys(0).IsAscending = False
  how(0).Name = "SortFields" : how(0).Value = keys()
  how(1).Name = "ContainsHeader" : how(1).Value = True
  how(2).Name = "BindFormatsToContent" : how(2).Value = True
  cursor = book.Sheets.getByName(sheet).createCursor()
  cursor.gotoEndOfUsedArea(True)
  cursor.sort(how())
End Sub
"""
_OFFICE = "http://openoffice.org/2000"
_PROFILE = {
    "registrymodifications.xcu": '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
    '<item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted" oor:op="fuse">'
    "<value>true</value></prop></item></oor:items>",
    "basic/script.xlc": f'<library:libraries xmlns:library="{_OFFICE}/library">'
    '<library:library library:name="Standard" library:link="false"/></library:libraries>',
    "basic/Standard/script.xlb": f'<library:library xmlns:library="{_OFFICE}/library" '
    'library:name="Standard"><library:element library:name="Steps"/></library:library>',
}


def in_libreoffice(path, steps, timeout=120):
    """Opens the file, runs some lines of Basic on `book`, and saves it."""
    profile = Path("profile").absolute()
    module = (
        f'<script:module xmlns:script="{_OFFICE}/script" script:name="Steps" script:language="StarBasic">'
    )
    module += f"{escape(_MACRO.format(url=path.absolute().as_uri(), steps=steps))}</script:module>"
    (profile / "user/basic/Standard").mkdir(parents=True, exist_ok=True)
    for name, content in (_PROFILE | {"basic/Standard/Steps.xba": module}).items():
        (profile / "user" / name).write_text(content, "utf-8")
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    subprocess.run(["soffice", *options, "macro:///Standard.Steps.Main"], check=True, timeout=timeout)
