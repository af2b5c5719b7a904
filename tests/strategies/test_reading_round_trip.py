"""Random tables, written in every format and wrapping, read back as the same lines."""

import csv
import html
import io
import json
import random
import re

import pytest
import yaml

from strategies.reading import read_grids

NAMES = ["Kettle", "Ann Vale", "Holt & Sons", "O'Neil", "水壶", "غلاية", "K_2", "Lift 1"]
COLUMNS = ["Qty", "Unit price", "Tax %", "No", "2024", "数量", "Town (home)", "R&D"]
VALUES = [
    *(
        "",
        "",
        "",
        "0",
        "007",
        "19.50",
        "1,200",
        "-3",
        "51%",
        "$5",
        "< 5",
        "> 9",
        "-",
        "no",
        "null",
        "~",
        "12:30",
    ),
    *("a | b", "a, b", "a; b", "a: b", '"Salt"', 'a 5" nail', "it's", "m*a*s*h", "x_y_z", "#12", "Order #12"),
    *(
        "[1]",
        "{x}",
        '{"a": 1}',
        "[]",
        "<b>",
        "&amp;",
        "C:\\new",
        "ann@x.org",
        "é",
        "“so”",
        "It rained all day.",
    ),
]
# In a record, an object inside a string is read as more attributes.
RECORD_VALUES = [value for value in VALUES if not value.startswith('{"')]


def random_lines(rng):
    header = ["Item", *rng.sample(COLUMNS, rng.randint(1, 4))]
    rows = [[rng.choice(NAMES), *rng.choices(VALUES, k=len(header) - 1)] for _ in range(rng.randint(2, 5))]
    if rng.random() < 0.3:
        rows.append(rng.choice(rows))
    return [header, *rows]


def objects(lines):
    return [dict(zip(lines[0], [cell or None for cell in row], strict=True)) for row in lines[1:]]


def piped(lines):
    return [" | ".join(re.sub(r"([\\|*_<&])", r"\\\1", cell) for cell in line) for line in lines]


def markdown(lines):
    header, *rows = (f"| {line} |" for line in piped(lines))
    return "\n".join([header, "|" + "---|" * len(lines[0]), *rows])


def borderless(lines):
    header, *rows = piped(lines)
    return "\n".join([header, " | ".join(["---"] * len(lines[0])), *rows])


def line_format(lines):
    return " <NEWLINE> ".join(f"| {line} |" for line in piped(lines))


def drawn(lines):
    rule = "+" + "-----+" * len(lines[0])
    return "\n".join([rule, *(f"| {line} |\n{rule}" for line in piped(lines))])


def continued(lines):
    return f"{markdown(lines[:2])}\n\n(continued)\n\n{markdown([lines[0], *lines[2:]])}"


def delimited(lines, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(lines)
    return text.getvalue().removesuffix("\n")


def html_table(lines):
    def row(line, tag):
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in line) + "</tr>"

    return "\n".join(["<table>", row(lines[0], "th"), *(row(line, "td") for line in lines[1:]), "</table>"])


def latex(lines):
    def escape(found):
        return {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}"}.get(found[0], "\\" + found[0])

    header, *rows = (" & ".join(re.sub(r"[\\~&%$#_{}]", escape, c) for c in line) + r" \\" for line in lines)
    body = "\n".join([r"\toprule", header, r"\midrule", *rows, r"\bottomrule"])
    return f"\\begin{{tabular}}{{{'l' * len(lines[0])}}}\n{body}\n\\end{{tabular}}"


def as_yaml(value):
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False).strip()


FORMATS = {
    "markdown": markdown,
    "borderless": borderless,
    "line format": line_format,
    "drawn": drawn,
    "continued": continued,
    "csv": delimited,
    "semicolons": lambda lines: delimited(lines, ";"),
    "tsv": lambda lines: delimited(lines, "\t"),
    "fenced csv": lambda lines: f"```csv\n{delimited(lines)}\n```",
    "html": html_table,
    "latex": latex,
    "yaml": lambda lines: as_yaml(objects(lines)),
    "fenced yaml": lambda lines: f"```yaml\n{as_yaml({'Items': objects(lines)})}\n```",
    "json": lambda lines: json.dumps({"Items": objects(lines)}, indent=2, ensure_ascii=False),
    "json lines": lambda lines: "\n".join(map(json.dumps, objects(lines))),
    "json lists": json.dumps,
    "json lines of lists": lambda lines: "\n".join(map(json.dumps, lines)),
    "columns and data": lambda lines: json.dumps({"table_id": "t", "columns": lines[0], "data": lines[1:]}),
    "by column": lambda lines: json.dumps({name: cells for name, *cells in zip(*lines, strict=True)}),
    "wrapped values": lambda lines: json.dumps(
        [{key: {"value": cell} for key, cell in row.items()} for row in objects(lines)]
    ),
    "json in a string": lambda lines: json.dumps({"Items": json.dumps(objects(lines))}),
    "markdown in a string": lambda lines: json.dumps({"table": markdown(lines)}),
}
RECORD_FORMATS = {
    "markdown": lambda pairs: markdown([["Attribut", "Wert"], *pairs]),
    "borderless": lambda pairs: borderless([["Field", "Value"], *pairs]),
    "line format": line_format,
    "csv": lambda pairs: delimited([["Attribute", "Value"], *pairs]),
    "html": lambda pairs: html_table([["Property", "Details"], *pairs]),
    "latex": lambda pairs: latex([["Attribute", "Value"], *pairs]),
    "yaml": lambda pairs: f"```yaml\n{as_yaml(dict(pairs))}\n```",
    "json": lambda pairs: json.dumps(dict(pairs)),
    "json pairs": lambda pairs: json.dumps([{"attribute": name, "value": value} for name, value in pairs]),
    "bullets": lambda pairs: "\n".join(f"- **{name}:** {value}" for name, value in pairs),
}
DRAFT = "| Product | Count |\n|---|---|\n| Kettel | 3 |"
WRAPPINGS = [
    "{}".format,
    "Sure, here is the table:\n\n{}\n\nLet me know if you need more, or less.".format,
    "### Items\n{}\n".format,
    lambda text: text if "```" in text else f"```\n{text}\n```",
    lambda text: f"<think>\n{DRAFT}\n</think><answer>{text}</answer>",
    lambda text: f"[THINK]{DRAFT}[/THINK]{text}</s>",
    lambda text: f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{text}<|return|>",
    lambda text: f"{DRAFT}\n\n## Final answer\n{text}\n<|im_end|>",
    lambda text: "\n".join(f"> {line}" for line in text.split("\n")),
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    json.dumps,
]


def read_lines(response, kind, expected=None):
    return [[list(line) for line in grid.lines] for grid in read_grids(response, kind, (), expected) or ()]


@pytest.mark.parametrize("name", FORMATS)
def test_a_matrix_reads_back(name):
    rng = random.Random(name)
    for wrap in WRAPPINGS * 6:
        lines = random_lines(rng)
        response = wrap(FORMATS[name](lines))
        assert read_lines(response, "matrix") == [lines], response
        assert read_lines(response, "matrix", {"Items": lines[0]}) == [lines], response


@pytest.mark.parametrize("name", RECORD_FORMATS)
def test_a_record_reads_back(name):
    rng = random.Random(name)
    for wrap in WRAPPINGS * 6:
        others = rng.sample([column for column in COLUMNS if column != "2024"], rng.randint(1, 4))
        pairs = [
            ["Name", rng.choice(NAMES)],
            *([attribute, rng.choice(RECORD_VALUES)] for attribute in others),
        ]
        response = wrap(RECORD_FORMATS[name](pairs))
        assert read_lines(response, "record") == [pairs], response
