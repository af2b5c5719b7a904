"""A run of 10,000 invoices with its workbook, and taking up edits from that.

`python -m benchmarks.workbook PYTHONPATH` instead compares whole runs with another version's, whose code and
libraries are on that path. The schemas use only what the first release had.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.timing import harness, report, timed
from tests.support import bills

DOCUMENTS = 10_000
HEAD = """\
tables:
  Invoice:
    columns: {Number: text, Supplier: text, Date: date, Tax rate: number, Total: number}
"""
LINES = """\
  Lines:
    key: Item
    columns: {Quantity: integer, Amount: number}
"""
INPUTS = {"one row, n=4": (False, 4), "with their lines, n=8": (True, 8)}
_SUPPLIERS = ["Tern Freight", "Lark & Finch", "Heron Tools", "Plover Print", "Swift Catering"]


def _invoice(rng, number, with_lines, n):
    lines = bills.bill(rng, rng.randint(2, 5))
    head = {
        "Number": f"INV-{number:05}",
        "Supplier": rng.choice(_SUPPLIERS),
        "Date": f"{rng.randint(13, 28)} March {rng.randint(2020, 2026)}",
        "Tax rate": f"{rng.choice([5, 7.5, 20])}%",
        "Total": f"${sum(int(line[2]) for line in lines)}.{rng.randrange(100):02}",
    }
    text = [f"{name}: {value}" for name, value in head.items()]
    text += [f"{item} {quantity} ${amount}.00" for item, quantity, amount in lines]

    def response():
        answer = {"Invoice": [head | ({"Total": f"${rng.randrange(900)}"} if rng.random() < 0.1 else {})]}
        if with_lines:
            answer |= json.loads(bills.response(bills.misread(rng, lines)))
        return json.dumps(answer)

    return "\n".join(text), [response() for _ in range(n)]


def _write_input(folder, with_lines, n, documents=DOCUMENTS):
    rng = random.Random(0)
    folder.mkdir()
    with (folder / "texts.jsonl").open("w") as texts, (folder / "responses.jsonl").open("w") as samples:
        for number in range(documents):
            text, responses = _invoice(rng, number, with_lines, n)
            print(json.dumps({"id": f"{number}.pdf", "text": text}), file=texts)
            for response in responses:
                print(json.dumps({"id": f"{number}.pdf", "response": response}), file=samples)
    (folder / "schema.yaml").write_text(HEAD + LINES if with_lines else HEAD)
    return [
        *("dataset=files", f"dataset.path={folder}/texts.jsonl", "selector=consensus"),
        *(
            "generator=replay",
            f"generator.path={folder}/responses.jsonl",
            f"generator.schema={folder}/schema.yaml",
        ),
    ]


def workbook():
    import openpyxl

    from harness.runs.folder import WORKBOOK, Run
    from harness.views.workbook.export import export_tables
    from harness.views.workbook.taking_up import take_up
    from strategies.tables.schema_file import load_schema

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data, book = _write_input(folder / "data", False, 4), folder / "run" / WORKBOOK
        bare, _ = harness(folder / "bare", *data, "export=false")
        whole, megabytes = harness(folder / "run", *data)
        detail = f"{whole:.1f} s and {megabytes:.0f} MB, against {bare:.1f} s"
        report(
            f"{DOCUMENTS:,} invoices with the workbook", f"{whole / bare:.2f}× the run without", "", detail
        )

        schema = load_schema(folder / "data" / "schema.yaml")
        ours, _ = timed(lambda: export_tables(Run(folder / "bare"), schema))
        sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(book, read_only=True)]
        theirs, _ = timed(lambda: _with_openpyxl(sheets, folder / "plain.xlsx"))
        detail = f"{ours:.1f} s on one core; openpyxl takes {theirs:.1f} s for the values alone"
        report("Writing that workbook and its CSV files", f"{theirs / ours:.1f}× openpyxl", "", detail)

        unchanged, _ = timed(lambda: take_up(book.parent))
        _replace(book, b"Heron Tools", b"Heron Tools Ltd")
        seconds, notices = timed(lambda: take_up(book.parent))
        detail = (
            f"{seconds:.1f} s for {notices[0].rpartition('xlsx: ')[2]} Unchanged: {1000 * unchanged:.0f} ms"
        )
        report("Taking up edits from it", f"{seconds / whole:.2f} of the run", "", detail)


def _with_openpyxl(sheets, path):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)


def _replace(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))


def _whole_run(code, folder, data):
    """Seconds by the clock, and of the processors."""
    command = [sys.executable, "-P", "-m", "harness", *data, "logger=none", f"hydra.run.dir={folder}"]
    environment, before = os.environ | {"PYTHONPATH": code}, resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, _ = timed(lambda: subprocess.run(command, env=environment, check=True, capture_output=True))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def against(other):
    for title, (with_lines, n) in INPUTS.items():
        with tempfile.TemporaryDirectory() as name:
            data = _write_input(Path(name, "data"), with_lines, n)
            theirs = _whole_run(other, Path(name, "theirs"), data)
            ours = _whole_run(str(Path(__file__).resolve().parents[1]), Path(name, "ours"), data)
        detail = (
            f"{ours[0]:.1f} s against {theirs[0]:.1f} s; processor time {ours[1]:.1f} s and {theirs[1]:.1f} s"
        )
        report(f"{DOCUMENTS:,} invoices, {title}", f"{ours[0] / theirs[0]:.2f} of the time", "≤ 0.5", detail)


if __name__ == "__main__":
    against(sys.argv[1])
