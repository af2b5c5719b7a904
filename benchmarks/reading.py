"""How fast responses are read: python -m benchmarks.reading"""

import json
import tempfile
import time
from pathlib import Path

from benchmarks.pools import grown, write_replay
from benchmarks.timing import report
from strategies.reading import read_grids

TABLE = "| a | b |\n|---|---|\n| c | 1 |\n"
# Each is a start, a piece that is repeated, and an end.
HOSTILE = {
    "unclosed JSON string": ('{"a": "', '\\"', ""),
    "unclosed single quotes": ("{'a': '", "\\'", ""),
    "unclosed curly quotes": ("{“a”: ", "“x ", "}"),
    "opening brackets": ("", "[", ""),
    "braces in prose": ("", "x {a: [] ", ""),
    "small broken objects": ("", '{"a": 1 "b"}\n', ""),
    "one broken object": ('{"a": ', "1:", "x y}"),
    "broken rows": ("[", '{"a": "b" c},', "]"),
    "quotes in a broken object": ('{"a": ', '"x" y ', "}"),
    "JSON Lines": ("", '{"a": "b"}\n', ""),
    "strings that hold JSON": ("{", '"a": "[{b: 1 c}]", ', '"b": 1}'),
    "backslashes": (TABLE + "| d | ", "\\", " |"),
    "spelt line breaks": ("| a | b |\\n", "\\n", "x"),
    "asterisks": (TABLE + "| d | ", "*a", " |"),
    "backticks": (TABLE, "| `", " |"),
    "spaces": ("a:", " ", "| b"),
    "pipes": ("", "|", "x"),
    "rules in a line": ("| a ", "| |---", "x"),
    "small tables": ("", TABLE + "\nText\n", ""),
    "one table, continued": ("", TABLE + "\nContinued\n", ""),
    "unclosed rows": (TABLE, "| a\nb\n", "c |"),
    "block quotes": ("", "> ", TABLE),
    "control tokens": ("x", "<|end|>", "x"),
    "thinking marks": ("", "<|channel|>final", ""),
    "unclosed tags": ("<table><tr><td>", "<a ", "</table>"),
    "unclosed attributes": ("<table><tr><td>", '<a b="c>', "</table>"),
    "odd attributes": ("<table><tr><td><a ", "b= '' ", "></table>"),
    "unclosed comments": ("<table><tr><td>", "<!--", "</table>"),
    "unclosed tables": ("", "<table>", ""),
    "LaTeX braces": ("\\begin{tabular}", "{", "\\end{tabular}"),
    "LaTeX comments": ("\\begin{tabular}{l}", "\\\\%&", "\\end{tabular}"),
    "LaTeX macros": ("\\begin{tabular}{l}", "\\a{b} & \\c \\\\", "\\end{tabular}"),
    "YAML nesting": ("```yaml\n", "- ", ""),
    "YAML aliases": ("```yaml\n- &a [b, c]\n", "- *a\n", ""),
    "CSV quotes": ("a,b\n", '"c,d\n', ""),
    "commas": ("", "a, b.\n", ""),
    "names and values": ("", "a: b\n", ""),
    "one long value": ("a: b\n", " c\n", ""),
    "a long title": ("", "the a ", "\n" + TABLE + "the a " * 1000 + "\n" + TABLE),
}


def cpu_seconds(responses, *arguments):
    start = time.process_time()
    for response in responses:
        read_grids(response, *arguments)
    return time.process_time() - start


def hostile(size):
    """Time that grows in step with the input takes ten times as long on ten times as much."""
    ways = [("matrix",), ("record",), ("matrix", (), {"T": ["a", "b"]})]
    for name, (start, piece, end) in HOSTILE.items():
        texts = [start + piece * (length // len(piece)) + end for length in (10, size // 10, size)]
        _, short, long = (max(cpu_seconds([text], *way) for way in ways) for text in texts)
        report(name, f"{long:.3f} s for {size // 1000} kB", detail=f"{long / short:.1f} times a tenth of it")


def replay():
    with tempfile.TemporaryDirectory() as folder:
        write_replay(grown(32, 728), Path(folder))
        lines = Path(folder, "responses.jsonl").read_text().splitlines()
    responses = [json.loads(line)["response"] for line in lines]
    report("728 × 32 responses", f"{cpu_seconds(responses, 'matrix', ('none', 'null', 'n/a')):.2f} s")


def reading():
    hostile(98_000)
    hostile(990_000)  # a tenth of this is not in the cache of rows
    replay()
