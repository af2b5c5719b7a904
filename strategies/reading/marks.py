"""What models and servers put around an answer: thinking, tags, control tokens and quoting."""

import json
import re
from itertools import groupby

_THINKING_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_THINKING_STARTS = re.compile(r"<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)

_TAG = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|analysis|scratchpad)"
_THINKING = [
    (f"<{_TAG}>", f"</{_TAG}>"),
    (r"\[THINK\]", r"\[/THINK\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|channel\|>analysis", r"<\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)?"),
    (r"<\|(?:begin_of_thought|start_thinking)\|>", r"<\|(?:end_of_thought|end_thinking)\|>"),
    (r"\AThinking\.\.\.\n(?=[\s\S]*done thinking)", r"\n\.\.\.done thinking\."),
    # gpt-oss, once decoding has stripped its special tokens
    (r"\A(?-i:analysis(?=[A-Z]))", "assistantfinal"),
]
_STARTS = re.compile("|".join(start for start, _ in _THINKING), re.IGNORECASE)
_ENDS = re.compile("|".join(end for _, end in _THINKING), re.IGNORECASE)

_TOKEN = (
    r"<[|｜][\w▁]{3,40}[|｜]>|</?(?:final_?)?(?:answer|output|response|result|solution|tool_call)>"
    r"|</s>|<(?:eos|bos|pad|start_of_turn|end_of_turn|turn\|)>|\[/?(?:INST|ANSWER|END)\]"
)
# Inside a line these could be a cell's own text.
_AT_LINE_ENDS = re.compile(
    rf"^(?:[ \t]*+(?:{_TOKEN})(?:(?:assistant|model)(?=<|$))?)++|(?:(?:{_TOKEN})[ \t]*+){{1,8}}$"
    r"|(?<=\|) ?<\|\w{3,40}\|>",
    re.IGNORECASE | re.MULTILINE,
)
_BRACKETED = re.compile(r"\[/?[A-Za-z]{3,6}\]")
INVISIBLE = "\ufeff\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_QUOTE = re.compile(r"(?: {0,3}>(?: |$|(?=[|>])))++")
_QUOTED_LINE = re.compile(r"\n {0,3}>")


def without_thinking(response: str) -> str | None:
    """What follows the last thinking block; None if that block never ends.

    Chains put the result in their prompts, so knowing more marks would orphan stored samples.
    """
    if "<" not in response:
        return response
    answer = _THINKING_ENDS.split(response)[-1]
    return None if _THINKING_STARTS.search(answer) else answer


def bare_answer(response: str) -> str | None:
    """The answer without any model's marks; None if the thinking never ends."""
    text = response.replace("\r\n", "\n").replace("\r", "\n") if "\r" in response else response
    if not text.isascii():
        text = "\n".join(line.strip(INVISIBLE) for line in text.encode(errors="replace").decode().split("\n"))
    if _may_have_marks(text):
        *earlier, text = _ENDS.split(text)
        if _STARTS.search(text):
            return None
        if earlier and not text.strip() and (start := _STARTS.search(earlier[-1])):
            text = earlier[-1][: start.start()]  # the reasons came after the answer
        text = _AT_LINE_ENDS.sub(_in_place_of_marks, text)
    if ">" in text and _QUOTED_LINE.search("\n" + text):
        text = _without_block_quotes(text)
    return _unquoted(text) if text.startswith('"') else text


def _may_have_marks(text: str) -> bool:
    """Much faster than looking for the marks themselves."""
    if "<" in text and text.count("<") > text.count("<NEWLINE>"):
        return True
    if "[" in text and _BRACKETED.search(text):
        return True
    return "◁" in text or text.startswith(("analysis", "Thinking...")) or "assistantfinal" in text


def _in_place_of_marks(marks: re.Match[str]) -> str:
    return "\nFinal answer:\n" if "<answer>" in marks[0] or "<final_answer>" in marks[0] else "\n"


def _without_block_quotes(text: str) -> str:
    lines: list[str] = []
    for quoted, run in groupby(text.split("\n"), lambda line: bool(_QUOTE.match(line))):
        # Below a row without outer pipes, "> 5" is a cell.
        in_table = bool(lines) and "|" in lines[-1] and not lines[-1].lstrip().startswith("|")
        if quoted and not in_table:
            lines += [_QUOTE.split(line, maxsplit=1)[1] for line in run]
        else:
            lines += run
    return "\n".join(lines)


def _unquoted(text: str) -> str:
    """The content of an answer that is one JSON string."""
    try:
        return str(json.loads(text, strict=False)).encode(errors="replace").decode()
    except ValueError:
        return text
