"""Lines of "name: value": a record, or rows of a schema's tables."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from strategies.reading.parts import Data, Part
from strategies.reading.pipe_cells import without_emphasis
from strategies.reading.titles import read_title
from strategies.reading.wanted import Wanted, loose
from strategies.reading.words import is_field_label, is_sentence

_BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,3}[.)])\s++")
_FIELD = re.compile(
    r"(\*\*|__|)([^:：|]{1,80}?)(?:\1 ?(?::(?=\s|$)|(?<=[^\W\d]):(?=\w)|：)|[:：]\1(?<=[*_]))(.*)"
)
_NOT_VALUES = ("#", "```", "~~~", "---")


class Field(NamedTuple):
    name: str
    value: str
    marked: bool
    """Set off by a bullet or in bold."""

    @property
    def is_talk(self) -> bool:
        return not is_field_label(self.name) and (not self.value or is_sentence(self.value))

    def is_named(self, wanted: Wanted) -> bool:
        return wanted.has_name(self.name) or is_field_label(self.name)


def read_field(line: str) -> Field | None:
    bullet = _BULLET.match(line)
    found = _FIELD.fullmatch(line[bullet.end() if bullet else 0 :].strip())
    if not found or found[2].startswith("#"):
        return None
    if found[2].casefold() in ("answer", "output") and (inner := _FIELD.fullmatch(found[3].strip())):
        found = inner
    name = without_emphasis(found[2].strip()).strip("\"'*")
    return Field(name, without_emphasis(found[3].strip()), bool(bullet or found[1]))


def reads_as_prose(lines: Sequence[str], wanted: Wanted) -> bool:
    """Whether these are remarks with a colon in them, such as reasons for a refusal."""
    fields = [field for field in map(read_field, lines) if field and field.value]
    if any(wanted.has_field(field.name) for field in fields):
        return False
    plain = [field for field in fields if field.is_named(wanted) and not is_sentence(field.value)]
    said = [field for field in fields if not field.is_talk]
    has_list = any(_BULLET.match(line) for line in lines)
    return not plain or (len(said) == 1 and not plain[0].marked and not has_list)


def field_parts(lines: Sequence[str], wanted: Wanted) -> Iterator[Part]:
    number, title = 0, ""
    while number < len(lines):
        end, pairs = _read_run(lines, number, wanted)
        run, number = lines[number:end], end
        if wanted.schema and any(wanted.has_field(name) for name, _ in pairs):
            yield Data(_schema_tables(pairs, title, wanted), doubtful=True)
        elif wanted.kind == "record" and pairs and not reads_as_prose(list(filter(None, run)), wanted):
            yield Data([{name: value} for name, value in pairs])
        else:
            if number < len(lines) and _heads_fields(run[-1], lines[number]):
                run = [*run[:-1], _BULLET.sub("", run[-1], count=1)]
            title = read_title(run[0].strip()).name or title
            yield from run


def _read_run(lines: Sequence[str], start: int, wanted: Wanted) -> tuple[int, list[tuple[str, str]]]:
    """The pairs from `start` on, and the line after the last of them."""
    entries: list[tuple[str, list[str]]] = []
    end = start + 1
    for number in range(start, len(lines)):
        line, following = lines[number], lines[number + 1] if number + 1 < len(lines) else ""
        field = read_field(line)
        if field and _is_pair(field, following, wanted, bool(entries) and bool(lines[number - 1].strip())):
            entries.append((field.name, [field.value]))
        elif not entries or line.startswith(_NOT_VALUES) or (field and not _BULLET.match(line)):
            break
        elif not line.strip():
            continue
        elif _heads_fields(line, following):
            break
        elif bullet := _BULLET.match(line):
            name, values = entries[-1]
            if not any(values):
                entries.pop()
            entries.append((name, [without_emphasis(line[bullet.end() :].strip())]))
        elif lines[number - 1].strip() and _goes_on(line, following, entries[-1][1]):
            entries[-1][1].append(line.strip())
        else:
            break
        end = number + 1
    pairs = [(name, " ".join(values).strip()) for name, values in entries]
    return end, [(name, "" if value.casefold() in wanted.missing else value) for name, value in pairs]


def _heads_fields(line: str, following: str) -> bool:
    """Whether a list item is the title of the fields that are indented below it."""
    is_deeper = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
    return is_deeper and bool(_BULLET.match(line)) and read_field(following) is not None


def _is_pair(field: Field, following: str, wanted: Wanted, within: bool) -> bool:
    if not field.value:
        # Above further fields, a name alone is their title, unless it is itself one among others.
        below = read_field(following)
        if below and not wanted.has_field(field.name):
            return within and not following.startswith(" ") and below.marked == field.marked
        return field.is_named(wanted) and (within or bool(below) or bool(_BULLET.match(following)))
    if field.is_named(wanted):
        return within or not field.value.startswith(('{"', "[{"))
    return within and (field.marked or not field.is_talk)


def _goes_on(line: str, following: str, values: list[str]) -> bool:
    """Whether a line without a name is more of the value above it."""
    if line.startswith("**"):
        return False
    return line[0] in " \t" or not any(values) or read_field(following) is not None


def _schema_tables(pairs: list[tuple[str, str]], title: str, wanted: Wanted) -> dict[str, object]:
    """Each field goes to its table. If it comes again it opens a row, unless it comes twice running."""
    tables: dict[str, list[dict[str, list[str]]]] = {}
    table, previous = wanted.table(title), ""
    for name, value in pairs:
        owners = wanted.tables_with([name])
        if owners and table not in owners:
            table = owners[0]
        if table is None:
            continue
        rows = tables.setdefault(table, [{}])
        is_list = name == previous and len(wanted.schema[table]) > 1
        if loose(name) in map(loose, rows[-1]) and not is_list:
            rows.append({})
        if owners:
            rows[-1].setdefault(name, []).append(value)
        previous = name
    return dict(tables)
