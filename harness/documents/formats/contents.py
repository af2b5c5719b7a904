"""What a reader finds in a file, and how much there may be."""

from msgspec import Struct

from metrics.errors import require

MAX_PAGES = 5_000
MAX_PIXELS = 150_000_000
MAX_UNPACKED = 500_000_000
MAX_MARKUP = 100_000_000
"""Bytes of HTML or XML, whose tree takes many times as much memory."""
SCAN_SIDE = 2_000
"""The pixels that OCR gets along a page's longer side: about 180 dpi."""


class Page(Struct):
    text: str = ""
    is_scan: bool = False
    """Then `text` is at most a stamp, and OCR must read the rest."""
    problem: str | None = None
    """Why some or all of it is missing."""
    has_picture: bool = False
    """A large one beside its text. OCR reads that too, but it need not hold any words."""


class Attachment(Struct):
    name: str
    content: bytes | None
    """None if it cannot be taken out."""
    is_inline: bool = False
    """A picture within the text, which needs no heading and need not hold any words."""


class Contents(Struct):
    pages: list[Page]
    attachments: list[Attachment] = []
    problem: str | None = None
    """What is missing, apart from pages."""


class Picture(Struct):
    jpeg: bytes
    pages: int
    """How many its file has."""


Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a page's picture."""


class Letters(Struct):
    """Of a page, each with its box."""

    text: str = ""
    boxes: list[Box] = []
    has_scan: bool = False
    """Whether OCR may find others."""


def require_pages(count: int) -> None:
    require(count <= MAX_PAGES, f"it has more than the limit of {MAX_PAGES:,} pages")


def require_pixels(width: int, height: int) -> None:
    require(width * height <= MAX_PIXELS, f"it has more than the limit of {MAX_PIXELS:,} pixels")


def require_markup(size: int) -> None:
    require(size <= MAX_MARKUP, f"its markup is larger than the limit of {MAX_MARKUP // 10**6} MB")
