"""A page of a PDF or an image as `review` shows it: its picture, and where its letters stand."""

import io
from contextlib import closing
from ctypes import c_int
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from harness.documents.formats import image, pdf
from harness.documents.formats.contents import SCAN_SIDE, Box, Letters, Picture
from metrics.errors import require

_GRID = 10_000
"""PDFium places a point only in whole pixels, so it is asked about a picture with this many a side."""
_MOST_LETTERS = 100_000


def picture(reader: str, path: Path, page: int) -> Picture:
    """Always drawn anew, so that no byte of the user's file reaches the browser."""
    if reader == image.__name__:
        count = len(image.read(path).pages)
        _require_page(page, count)
        return Picture(_jpeg(image.picture(path, page)), count)
    with closing(pdf.opened(path)) as document:
        _require_page(page, len(document))
        shown = document[page]
        pdf.require_drawable(shown)
        drawn = shown.render(SCAN_SIDE / max(shown.get_size()))
        return Picture(_jpeg(drawn.to_pil()), len(document))


def printed(reader: str, path: Path, page: int) -> Letters:
    """Those that the file has as text."""
    if reader == image.__name__:
        return Letters(has_scan=True)
    with closing(pdf.opened(path)) as document:
        _require_page(page, len(document))
        read = pdf.read_page(document, page, has_pictures=True)
        shown = document[page]
        text = shown.get_textpage()
        codes = (
            raw.FPDFText_GetUnicode(text.raw, at) for at in range(min(text.count_chars(), _MOST_LETTERS))
        )
        letters = {at: chr(code) for at, code in enumerate(codes) if code < 0x110000 and chr(code).isalnum()}
        boxes = [_on_picture(shown, text.get_charbox(at, loose=True)) for at in letters]
        return Letters("".join(letters.values()), boxes, read.is_scan or read.has_picture)


def scanned(reader: str, path: Path, page: int) -> Letters:
    from harness.documents.formats import ocr

    return ocr.letters((image if reader == image.__name__ else pdf).picture(path, page))


def _require_page(page: int, count: int) -> None:
    require(0 <= page < count, "it is not one of the file's own pages")


def _jpeg(drawn: Image.Image) -> bytes:
    content = io.BytesIO()
    drawn.convert("RGB").save(content, "JPEG", quality=85)
    return content.getvalue()


def _on_picture(page: pdfium.PdfPage, bounds: Box) -> Box:
    """The page may be turned or cropped."""
    x, y, corners = c_int(), c_int(), []
    for point in (bounds[:2], bounds[2:]):
        raw.FPDF_PageToDevice(page.raw, 0, 0, _GRID, _GRID, 0, *point, x, y)
        corners.append((x.value / _GRID, y.value / _GRID))
    across, down = zip(*corners, strict=True)
    return min(across), min(down), max(across), max(down)
