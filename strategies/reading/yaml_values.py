"""YAML, as the same values that JSON gives. Every scalar stays text: `no` and `007` are what was written."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from strategies.reading.fields import field_parts, read_field, reads_as_prose
from strategies.reading.grid import MAX_CHARACTERS, Unreadable
from strategies.reading.json_spans import MAX_DEPTH, as_object
from strategies.reading.parts import Broken, Data, Part
from strategies.reading.wanted import Wanted

_NULLS = ("", "~", "null", "Null", "NULL")
_NUMBER_SIGN = re.compile(r"[ \t]++#\w.*")
_STRUCTURE = re.compile(r"""^ ++(?:- )?[^\s:][^:\n]*+:(?: |$)|^ *+- \{|: ["'\[{|>]""", re.MULTILINE)


def fenced_yaml_part(text: str, wanted: Wanted) -> Data | Broken:
    if part := _parse(text, wanted):
        return part
    # "Title: Dune: Part Two" is no YAML, but plain enough.
    first, *others = field_parts(text.strip().split("\n"), wanted)
    return first if isinstance(first, Data) and not others and "\n " not in text else Broken()


def _parse(text: str, wanted: Wanted) -> Data | Broken | None:
    """None if the text is no YAML."""
    import yaml

    builder = _Builder(text, wanted.missing)
    try:
        events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        documents = [builder.value(event, events, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError:
        return None
    except Unreadable:
        return Broken()
    documents = [document for document in documents if document is not None]
    if not documents:
        return None
    return Data(documents[0] if len(documents) == 1 else documents)


def bare_yaml_parts(lines: Sequence[str], wanted: Wanted) -> Iterator[Part]:
    """Without a fence, only nesting or quoting tells YAML from "name: value" lines."""
    number = 0
    while number < len(lines):
        end = number + 1
        if _is_entry(lines[number], wanted):
            while end < len(lines) and (lines[end][:1] in " -" or _is_entry(lines[end], wanted, within=True)):
                end += 1
        run, number = lines[number:end], end
        text = "\n".join(run)
        if len(run) > 1 and "**" not in text and _STRUCTURE.search(text) and not reads_as_prose(run, wanted):
            part = _parse(text, wanted)
            if part is not None:
                yield part
                continue
        yield from run


def _is_entry(line: str, wanted: Wanted, within: bool = False) -> bool:
    field = read_field(line.replace("{", "", 1) if line.startswith("- {") else line)
    return field is not None and (field.is_named(wanted) or (within and not field.is_talk))


class _Builder:
    def __init__(self, text: str, missing: frozenset[str]) -> None:
        self._text = text
        self._missing = missing
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def value(self, event: Any, events: Iterator[Any], depth: int, is_key: bool = False) -> Any:
        import yaml

        size_before = self._size
        self._deepest = max(self._deepest, depth)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Unreadable
            value, size, deepest = self._anchors[event.anchor]
            self._grow(size, depth + deepest)
            return value
        self._grow(10, depth)
        if event.tag and not event.tag.startswith("tag:"):
            raise Unreadable  # "!important" was a value
        if isinstance(event, yaml.ScalarEvent):
            self._grow(len(event.value), depth)
            value = event.value if is_key or event.style else self._plain(event)
        else:
            value = self._collection(events, depth, isinstance(event, yaml.MappingStartEvent))
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        return value

    def _grow(self, size: int, depth: int) -> None:
        """An alias counts as all that it stands for."""
        self._size += size
        self._deepest = max(self._deepest, depth)
        if self._size > 2 * MAX_CHARACTERS or depth > MAX_DEPTH:
            raise Unreadable

    def _plain(self, event: Any) -> str | None:
        text: str = event.value
        if number := _NUMBER_SIGN.match(self._text, event.end_mark.index):
            text = (text + number[0]).strip()  # "Order #12" has no comment
        return None if text in _NULLS or text.casefold() in self._missing else text

    def _collection(self, events: Iterator[Any], depth: int, is_mapping: bool) -> Any:
        import yaml

        items: list[Any] = []
        for event in events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            items.append(self.value(event, events, depth + 1, is_mapping and len(items) % 2 == 0))
        if not is_mapping:
            return items
        if not all(isinstance(key, str) for key in items[::2]):
            raise Unreadable
        return as_object(list(zip(items[::2], items[1::2], strict=True)))
