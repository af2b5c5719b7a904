"""Time and memory against the size of one document's tables, in whole processes that write the workbook."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.timing import harness, report
from tests.support import bills

SCHEMA = "tables: {Lines: {key: Item, columns: {Quantity: number, Amount: number}}}"


def _run(text, responses, *overrides, schema=None):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "documents.jsonl").write_text(json.dumps({"id": 0, "text": text}))
        lines = (json.dumps({"id": 0, "response": response}) for response in responses)
        (folder / "responses.jsonl").write_text("\n".join(lines))
        data = [
            "dataset=files",
            f"dataset.path={folder}/documents.jsonl",
            "generator=replay",
            f"generator.path={folder}/responses.jsonl",
        ]
        if schema:
            (folder / "columns.yaml").write_text(schema)
            data.append(f"generator.schema={folder}/columns.yaml")
        return harness(folder / "run", *data, *overrides)


def _bill(lines, n, *overrides):
    rng = random.Random(0)
    responses = [bills.response(bills.misread(rng, lines)) for _ in range(n)]
    return _run(bills.text_of(lines), responses, *overrides, schema=SCHEMA)


def _wide(n):
    rng = random.Random(0)
    rows = [[f"Item {row}", *(str(rng.randrange(1000)) for _ in range(5))] for row in range(60)]

    def response():
        noisy = (
            [name, *(str(rng.randrange(1000)) if rng.random() < 0.05 else v for v in values)]
            for name, *values in rows
        )
        return "| | A | B | C | D | E |\n" + "\n".join(f"| {' | '.join(row)} |" for row in noisy)

    return _run("\n".join(map(" ".join, rows)), [response() for _ in range(n)], "selector=consensus")


def _many_tables(count):
    def response(sample):
        return "\n\n".join(
            f"### Part {sample}-{at}\n| | Size {at} | Cost {sample} |\n| Row {at} | {at} | 5 |"
            for at in range(count)
        )

    return _run("Parts.", map(response, range(16)), "selector=consensus")


def _adaptive(n):
    return _bill(
        bills.long_bill(random.Random(0), 20),
        n,
        "selector=consensus",
        "adaptive=true",
        "stopping.tolerance=0",
    )


def growth():
    def long(size):
        return bills.long_bill(random.Random(0), size)

    works = {
        "`consensus`, 300 then 3,000 rows, n=8": lambda k: _bill(long(300 * k), 8, "selector=consensus"),
        "`mbr`, the same": lambda k: _bill(long(300 * k), 8, "selector=mbr"),
        "`consensus`, 300 then 3,000 copies of a row, n=8": lambda k: _bill(
            long(1) * 300 * k, 8, "selector=consensus"
        ),
        "`consensus`, a 60 × 5 table, n=409 then 4,090": lambda k: _wide(409 * k),
        "10 then 100 differently named tables, n=16": lambda k: _many_tables(10 * k),
        "Adaptive sampling that never stops, n=100 then 1,000": lambda k: _adaptive(100 * k),
    }
    for title, work in works.items():
        (few, few_mb), (many, many_mb) = work(1), work(10)
        detail = f"{few:.1f} s and {few_mb:.0f} MB, then {many:.1f} s and {many_mb:.0f} MB"
        report(title, f"{many / few:.1f}× the time, {many_mb / few_mb:.1f}× the memory", "≤ 10×", detail)
