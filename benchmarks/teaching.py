"""What checks teach a user's folder: real pools under a schema, with checks that are made from gold."""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

import harness
from benchmarks.pools import real
from harness.runs.folder import CORRECTIONS
from metrics.table import Table
from strategies.tables.rows import WHOLE_DOCUMENT
from tests.support.helpers import write_lines
from tests.support.teaching import check

POOLS = {"e2e": 8, "wikibio": 3, "rotowire_corrected": 3, "entities": 10}
"""With the number of samples that are used."""
_COLUMNS = 12
_DOCUMENTS = 100


def schema_of(examples):
    """Gold's commonest columns. A record becomes a table with one row."""
    counts = Counter(
        (t.name, column or row) for own in examples for t in own.gold for row, column, _ in t.cells
    )
    columns = {}
    for (table, column), _ in counts.most_common():
        columns.setdefault(table or "Record", []).append(column)
    return {table: names[:_COLUMNS] for table, names in columns.items()}


def conformed(tables, columns, many):
    """As a model that was given the schema would answer: other columns are left out, and values untouched."""
    for table in tables:
        name = next((name for name in columns if name.lower() in table.name.lower()), "Record")
        known, rows = {column.casefold(): column for column in columns.get(name, ())}, {}
        for row, column, value in table.cells:
            if header := known.get((column or row).casefold()):
                values = rows.setdefault(row if column else WHOLE_DOCUMENT, {}).setdefault(header, [])
                values += [value] if many or not values else []
        cells = [(row, tuple((row, c, v) for c, vs in own.items() for v in vs)) for row, own in rows.items()]
        if cells:
            yield Table.of_rows(name, tuple(columns[name]), tuple(cells), "matrix")


def as_answer(tables, columns, many):
    answer = {name: [] for name in columns}
    for table in tables:
        for name, cells in table.all_rows():
            row = {} if name == WHOLE_DOCUMENT else {"Who": name}
            for _, column, value in cells:
                row[column] = [*row.get(column, ()), value] if many else value
            answer[table.name].append(row)
    return json.dumps(answer)


def users_folder(name, examples, folder, truth_of=None):
    """The overrides that run it, and each document's right tables."""
    columns, many, n = schema_of(real(name)), name == "entities", POOLS[name]
    key = {} if "Record" in columns else {"key": "Who"}
    kind = {"type": "text", "many": many}
    tables = {table: key | {"columns": dict.fromkeys(own, kind)} for table, own in columns.items()}
    (folder / "schema.json").write_text(json.dumps({"tables": tables}))
    write_lines(folder / "texts.jsonl", ({"id": at, "text": own.text} for at, own in enumerate(examples)))
    answers = (
        {"id": at, "model": sample.model, "response": as_answer(tables, columns, many)}
        for at, own in enumerate(examples)
        for sample, output in zip(own.candidates.samples[:n], own.candidates.outputs, strict=False)
        for tables in [conformed([rows.table for rows in output], columns, many)]
    )
    write_lines(folder / "answers.jsonl", answers)
    truth_of = truth_of or (lambda example: example.gold)
    truths = {at: list(conformed(truth_of(own), columns, many)) for at, own in enumerate(examples)}
    overrides = ["dataset=files", f"dataset.path={folder}/texts.jsonl", "selector=consensus", "export=false"]
    overrides += ["generator=replay", f"generator.path={folder}/answers.jsonl", f"n={n}"]
    return [*overrides, f"generator.schema={folder}/schema.json"], truths


def cell_f1(run, truths, without):
    scores = []
    for key, tables in run.tables.items():
        found, right = (
            {(t.name, *cell) for t in own for cell in t.cells} for own in (tables, truths[int(key)])
        )
        if int(key) not in without:
            scores.append(200 * len(found & right) / (len(found) + len(right)) if found or right else 100)
    return fmean(scores)


def _draws(name, checks, draws, truth_of=None):
    """For each random set of checks: whether it teaches, and the other documents' F1 before and after."""
    examples = real(name)
    examples = examples[1::2][:_DOCUMENTS] if len(examples) > 50 else examples  # the rule was set on others
    with tempfile.TemporaryDirectory() as scratch:
        overrides, truths = users_folder(name, examples, Path(scratch), truth_of)
        folder = Path(scratch, "run")
        for draw in range(draws):
            (folder / CORRECTIONS).unlink(missing_ok=True)
            untaught, chosen = (
                harness.run(overrides, output=folder),
                random.Random(draw).sample(list(truths), checks),
            )
            before = cell_f1(untaught, truths, chosen)
            check(untaught, {key: truths[key] for key in chosen})
            taught = harness.run(overrides, output=folder)
            yield taught.summary.taught, before, cell_f1(taught, truths, chosen)


def _another_sample(example):
    """A truth from which the samples differ by noise alone."""
    return [rows.table for rows in example.candidates.outputs[-1]]


def teaching(draws=10):
    print("| Pool | Checks | Runs taught | Cell F1 untaught | With teaching | Runs harmed | Worst |")
    print("|---|---|---|---|---|---|---|")
    settings = [(name, name, None) for name in POOLS]
    for title, name, truth_of in [*settings, ("e2e, noise alone", "e2e", _another_sample)]:
        for checks in (5, 10, 20):
            taught, before, after = zip(*_draws(name, checks, draws, truth_of), strict=True)
            gains = [new - old for old, new in zip(before, after, strict=True)]
            figures = f"{fmean(before):.1f} | {fmean(after):.1f} | {sum(gain < 0 for gain in gains)}"
            print(
                f"| {title} | {checks} | {sum(taught)} of {draws} | {figures} | {min(gains):+.1f} |",
                flush=True,
            )
