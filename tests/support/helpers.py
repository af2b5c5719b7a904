import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl

from metrics.table import Table
from tests.support import warm

ROOT = Path(__file__).resolve().parents[2]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def matrix(text, name=""):
    """From rows such as ",Wins; Hawks,46"."""
    return Table.matrix([[cell.strip() for cell in line.split(",")] for line in text.split(";")], name)


def command(*arguments):
    return [sys.executable, "-m", "harness", *map(str, arguments)]


def cli(*arguments, expect=0, **options):
    """Any option of `subprocess.run` starts a new interpreter."""
    if options or not warm.is_usable():
        pipes = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command(*arguments), timeout=warm.TIMEOUT, **pipes, **options)
    else:
        done = warm.run(list(map(str, arguments)))
    assert done.returncode == expect, done.stdout[-2000:] + done.stderr[-4000:]
    assert "Traceback" not in done.stderr, done.stderr
    return done


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def documents(count, path="documents.jsonl"):
    write_lines(path, ({"id": number, "text": f"Log {number}: the Kestrel."} for number in range(count)))
    return ["dataset=files", f"dataset.path={path}", "generator=direct", "export=false"]


def replayed(shared, name, responses=None):
    path = responses or shared / "responses" / f"{name.split('_')[0]}.jsonl"
    return [f"dataset={name}", f"dataset.path={shared / name}", "generator=replay", f"generator.path={path}"]


def files_holding(text, folder="."):
    return [path for path in Path(folder).rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def random_table(rng, kind="matrix"):
    words = ["Hawks", "Atlanta Hawks", "Points", "Total points", "12", "21", "1 2", "é"]
    if kind == "record":
        return Table.record((rng.choice(words), rng.choice([*words, ""])) for _ in range(rng.randrange(5)))
    columns = rng.sample(words, rng.randrange(4))
    body = [
        [rng.choice(words), *(rng.choice([*words, ""]) for _ in columns)] for _ in range(rng.randrange(4))
    ]
    return Table.matrix([["", *columns], *body])


def write_line_dataset(folder, kind, count=60):
    """Invented examples in Wu et al.'s format, with three splits."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for split in ("test", "valid", "train"):
        texts, golds = [], []
        for number in range(count):
            texts.append(f"Report {number} of the {split} set.")
            rows = [f"| row{split}{number} | value{split}{number} |"]
            golds.append(
                " <NEWLINE> ".join(rows if kind == "record" else ["Team:", "|  | Wins |", *rows, "Player:"])
            )
        Path(folder, f"{split}.text").write_text("\n".join(texts) + "\n")
        Path(folder, f"{split}.data").write_text("\n".join(golds) + "\n")
    return folder


EVENTS = "Team,Goals,Shots,Fouls,Yellow Cards,Red Cards,Corner Kicks,Free Kicks,Offsides"


def write_livesum(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    table = f"{EVENTS}<NEWLINE>Away Team,1,2,0,0,0,0,0,0<NEWLINE>Home Team,0,1,1,0,0,0,0,0"
    for split, ids in (("test", [7, 8]), ("train", [1, 2, 3])):
        records = [
            {"id": number, "text": f"Match {number}: the away side scores.", "table": table} for number in ids
        ]
        Path(folder, f"{split}.json").write_text(json.dumps(records))
    return folder


def cases(name):
    """The model-labelled examples in tests/cases, by name."""
    lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return {case["name"]: case for case in map(json.loads, lines)}


def recorded(answers, schema=None):
    """The overrides that replay some responses, from each document's text and its responses."""
    write_lines("documents.jsonl", ({"id": at, "text": text} for at, (text, _) in enumerate(answers)))
    samples = (
        {"id": at} | (sample if isinstance(sample, dict) else {"response": sample})
        for at, (_, responses) in enumerate(answers)
        for sample in responses
    )
    write_lines("responses.jsonl", samples)
    overrides = [
        "dataset=files",
        "dataset.path=documents.jsonl",
        "generator=replay",
        "generator.path=responses.jsonl",
    ]
    if schema:
        Path("columns.yaml").write_text(schema, "utf-8")
        overrides.append("generator.schema=columns.yaml")
    return overrides


def csv_lines(run, table):
    """An exported table's lines below the header."""
    with (run.folder / "tables" / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


def sheet_rows(run, name):
    header, *body = openpyxl.load_workbook(run.folder / "tables.xlsx")[name].iter_rows(values_only=True)
    return [dict(zip(header, line, strict=True)) for line in body]


def heed_ctrl_c():
    """For a child process: one that is started in the background inherits an ignored SIGINT or SIGHUP."""
    for stop in (signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.SIG_DFL)
