"""One character for each digit, sign and space that Unicode has several of."""

import re
import unicodedata

from strategies.reading.marks import INVISIBLE

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_WIDE_MARK = re.compile("(?<=[０-９])[，．](?=[０-９])")
_GROUP_MARK = re.compile("(?<=[0-9])[\u2009\u202f’\u066c](?=[0-9])")
_LOOK_ALIKES = {
    " ": "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000",
    "-": "\u2010\u2011\u2012\u2013\ufe63\uff0d",
    ".": "\u066b",
    "%": "％\u066a",
    "+": "＋",
    "/": "／",
    ":": "：",
    "(": "（",
    ")": "）",
    "$": "＄",
    "£": "￡",
    "¥": "￥",
    "₩": "￦",
}
_USUAL = {other: usual for usual, others in _LOOK_ALIKES.items() for other in others}
_UNUSUAL = re.compile(f"[{''.join(_USUAL)}]")


def folded(text: str) -> str:
    """With ASCII digits and signs, and ' for a mark that can only group digits. No character moves."""
    if text.isascii():
        return text
    text = _WIDE_MARK.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _OTHER_DIGIT.sub(lambda found: str(int(found[0])), text)
    return _UNUSUAL.sub(lambda found: _USUAL[found[0]], _GROUP_MARK.sub("'", text))


def visible(text: str) -> str:
    """Without direction marks and zero-width spaces."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def tidied(value: str) -> str:
    """Folded, composed and visible: ready to be parsed."""
    return unicodedata.normalize("NFC", folded(visible(value))).strip()
