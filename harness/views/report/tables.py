"""A comparison as a table: in the terminal, Markdown, LaTeX, CSV and JSON."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from harness.console import plain
from harness.spreadsheet_text import guarded
from harness.views.report.comparison import Comparison, Entrant, Result

if TYPE_CHECKING:
    from rich.console import Console

FORMAT = 1
LEGEND = (
    "In brackets: change from the baseline. †: p < 0.05 by paired bootstrap. Bold: the best of the runs "
    "that are complete and did not use gold."
)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "†": r"$^\dagger$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


class Entry(NamedTuple):
    text: str
    bold: bool = False


class ScoreTable(NamedTuple):
    caption: str
    header: list[str]
    lines: list[list[Entry]]


def row_name(comparison: Comparison, row: Entrant) -> str:
    marks = row.run.summary.marks
    if row is comparison.baseline and len(comparison.rows) > 1:
        marks = ["baseline", *marks]
    return row.label + (f" [{', '.join(marks)}]" if marks else "")


def score_text(result: Result | None) -> str:
    if result is None:
        return ""
    change = "" if result.change is None else f" ({result.change:+.2f})"
    return f"{result.mean:.2f}{'†' if result.significant else ''}{change}"


def _score_table(comparison: Comparison, caption: str, keys: Sequence[str]) -> ScoreTable:
    lines = [
        [Entry(row_name(comparison, row))]
        + [Entry(score_text(row.results.get(key)), comparison.is_best(row, key)) for key in keys]
        for row in comparison.rows
    ]
    names = [key.removeprefix(f"{caption}/").removesuffix("/f1").replace("/", " ") for key in keys]
    return ScoreTable(f"{caption} F1".strip() if keys[0].endswith("/f1") else caption, ["run", *names], lines)


def _test_table(comparison: Comparison) -> ScoreTable:
    def line(row: Entrant) -> list[Entry]:
        result = row.results[comparison.headline]
        texts = [f"{result.low:.2f} to {result.high:.2f}", "", "", ""]
        if result.p is not None:
            texts[1:] = (
                f"{result.change_low:+.2f} to {result.change_high:+.2f}",
                f"{result.p:.4f}",
                f"{result.p_holm:.4f}",
            )
        score = Entry(score_text(result), comparison.is_best(row, comparison.headline))
        return [Entry(row_name(comparison, row)), score, *map(Entry, texts)]

    lines = [line(row) for row in comparison.rows if comparison.headline in row.results]
    return ScoreTable(
        comparison.headline, ["run", "score", "95% interval", "of the change", "p", "p, Holm"], lines
    )


def score_tables(comparison: Comparison, cells_only: bool = False) -> list[ScoreTable]:
    """One per gold table, as in TableMBR's table 1, then the tests of the headline score."""
    by_table: dict[str, list[str]] = {}
    for key in comparison.main_keys:
        table, *measure = key.rsplit("/", 3)
        if not cells_only or len(measure) < 3 or measure[0] == "cell":
            by_table.setdefault(table if len(measure) == 3 else "", []).append(key)
    return [*(_score_table(comparison, *entry) for entry in by_table.items()), _test_table(comparison)]


def print_comparison(comparison: Comparison, out: "Console") -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    out.print(plain(f"\n{comparison.title}"), style="bold")
    for shown in score_tables(comparison, cells_only=out.width < 150):
        table = Table(title=Text(plain(shown.caption)), title_justify="left", box=box.SIMPLE_HEAD)
        for name in shown.header:
            table.add_column(Text(plain(name)), overflow="fold")
        for line in shown.lines:
            table.add_row(*(Text(plain(entry.text), "bold" if entry.bold else "") for entry in line))
        out.print(table)
    for text in [LEGEND, *comparison.notes]:
        out.print(plain(text))


def _markdown(comparison: Comparison) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(plain(text).split()))

    yield f"## {escaped(comparison.title)}\n"
    for shown in score_tables(comparison):
        yield f"{escaped(shown.caption)}\n\n| {' | '.join(map(escaped, shown.header))} |"
        yield "|---|" + "--:|" * (len(shown.header) - 1)
        for line in shown.lines:
            yield f"| {' | '.join(f'**{escaped(e.text)}**' if e.bold else escaped(e.text) for e in line)} |"
        yield ""
    yield " ".join([LEGEND, *comparison.notes]) + "\n"


def _latex(comparison: Comparison) -> Iterator[str]:
    def escaped(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in " ".join(plain(text).split()))

    for shown in score_tables(comparison):
        yield "\\begin{table*}\n\\centering\\small"
        yield f"\\begin{{tabular}}{{l{'r' * (len(shown.header) - 1)}}}\n\\hline"
        yield " & ".join(map(escaped, shown.header)) + " \\\\\n\\hline"
        for line in shown.lines:
            yield (
                " & ".join(f"\\textbf{{{escaped(e.text)}}}" if e.bold else escaped(e.text) for e in line)
                + " \\\\"
            )
        caption = " ".join([f"{comparison.title}: {shown.caption}.", LEGEND, *comparison.notes])
        yield f"\\hline\n\\end{{tabular}}\n\\caption{{{escaped(caption)}}}\n\\end{{table*}}\n"


def _as_data(comparison: Comparison) -> dict[str, Any]:
    runs = [
        {
            "label": row.label,
            "folder": str(row.run.folder),
            "baseline": row is comparison.baseline,
            "marks": row.run.summary.marks,
            "errors": row.errors,
            "scores": {
                key: result._asdict() | {"best": comparison.is_best(row, key)}
                for key, result in row.results.items()
            },
        }
        for row in comparison.rows
    ]
    return {
        "signature": comparison.baseline.run.summary.signature,
        "examples": len(comparison.baseline.positions),
        "headline": comparison.headline,
        "notes": comparison.notes,
        "runs": runs,
    }


def write_tables(comparisons: Sequence[Comparison], folder: Path) -> None:
    for suffix, lines in (("md", _markdown), ("tex", _latex)):
        text = "\n".join(line for comparison in comparisons for line in lines(comparison))
        (folder / f"comparison.{suffix}").write_text(text, "utf-8")
    data = list(map(_as_data, comparisons))
    (folder / "comparison.json").write_text(json.dumps({"format": FORMAT, "comparisons": data}, indent=1))
    with (folder / "comparison.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["comparison", "run", "baseline", "marks", "score", *Result._fields, "best"])
        for number, comparison in enumerate(data, 1):
            for run in comparison["runs"]:
                start = [number, guarded(run["label"]), run["baseline"], ", ".join(run["marks"])]
                writer.writerows(
                    [*start, guarded(key), *result.values()] for key, result in run["scores"].items()
                )
