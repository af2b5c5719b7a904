"""PDF, through PDFium."""

import mmap
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from harness.documents.formats import READERS
from harness.documents.formats.contents import (
    SCAN_SIDE,
    Attachment,
    Contents,
    Page,
    require_pages,
    require_pixels,
)
from harness.documents.formats.pdf_fields import filled_in
from harness.documents.formats.pdf_lines import page_text
from metrics.errors import InputError, require

if TYPE_CHECKING:
    from PIL import Image

_STAMP = 500
"""The most characters that headers, footers and stamps put on a scan."""
_PICTURED = 0.2
"""The share of a page that pictures cover on a scan."""
_DRAWN = 100
"""So many shapes on a page with little text may be letters that were turned into outlines."""
_LARGE = 216
"""Three inches in points. A picture that is so wide and half as high may be a pasted table."""
_CAPTION = 50
"""A picture with more characters upon it is a background, or a scan that has been read."""
_WIDE_IMAGE = re.compile(rb"/Width\s+(\d{4}|[3-9]\d\d|\d+\s+\d+\s+R)")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_BROKEN_WORD = re.compile(r"\ufffe(\w*)")


def read(path: Path) -> Contents:
    with closing(opened(path)) as pdf:
        require_pages(len(pdf))
        has_pictures = _may_have_pictures(path)
        pages = [read_page(pdf, index, has_pictures) for index in range(len(pdf))]
        attached = [pdf.get_attachment(index) for index in range(pdf.count_attachments())]
        documents = [
            Attachment(file.get_name(), bytes(file.get_data()))
            for file in attached
            if Path(file.get_name()).suffix.lower() in READERS
        ]
        is_dynamic = pdf.get_formtype() == raw.FORMTYPE_XFA_FULL
    _mend_words(pages)
    problem = "it is an XFA form, whose fields cannot be read: print it to a new PDF"
    return Contents(pages, documents, problem if is_dynamic else None)


def picture(path: Path, page: int) -> "Image.Image":
    """Without the text that `read` gave, which is exact and must not come twice."""
    with closing(opened(path)) as pdf:
        shown = pdf[page]
        own = _own_text(shown)
        require_drawable(shown)
        for shape in shown.get_objects([raw.FPDF_PAGEOBJ_TEXT]) if own else ():
            raw.FPDFPageObj_SetIsActive(shape, False)
        drawn = shown.render(SCAN_SIDE / max(shown.get_size()), may_draw_forms=False, draw_annots=not own)
        return drawn.to_pil().convert("RGB")


def require_drawable(page: pdfium.PdfPage) -> None:
    for image in _pictures(page):
        require_pixels(*image.get_px_size())
        require(_decodes(image), "its picture is damaged")


def _decodes(image: pdfium.PdfImage) -> bool:
    """One that does not would pass for a blank page."""
    try:
        image.get_bitmap().close()
    except pdfium.PdfiumError:
        return False
    return True


def opened(path: Path) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise InputError(
            "it is locked with a password" if is_locked else "it is damaged, or no PDF"
        ) from error
    pdf.init_forms()
    return pdf


def _may_have_pictures(path: Path) -> bool:
    """A look at each page's objects would double the time, and an image's width is never compressed."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return bool(_WIDE_IMAGE.search(content))


def read_page(pdf: pdfium.PdfDocument, index: int, has_pictures: bool) -> Page:
    try:
        with closing(pdf[index]) as page:
            text = _own_text(page)
            if len(text) < _STAMP and _shows_more(page, bool(text)):
                return Page(text, is_scan=True)
            return Page(text, has_picture=has_pictures and _has_large_picture(page))
    except pdfium.PdfiumError:
        return Page(problem="it is damaged")


def _own_text(page: pdfium.PdfPage) -> str:
    """None of it, if the fonts do not say which letters they draw."""
    text = page_text(page.get_textpage(), list(filled_in(page)))
    return "" if 4 * len(_UNMAPPED.findall(text)) > len(text) else text


def _shows_more(page: pdfium.PdfPage, has_text: bool) -> bool:
    if not has_text:
        return raw.FPDFPage_CountObjects(page) + raw.FPDFPage_GetAnnotCount(page) > 0
    pictured, drawn = 0.0, 0
    for shape in page.get_objects():
        if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _bounds(shape)
            pictured += (right - left) * (top - bottom)
        elif shape.type == raw.FPDF_PAGEOBJ_PATH:
            drawn += raw.FPDFPath_CountSegments(shape) > 10  # rules and boxes have fewer
        elif raw.FPDFTextObj_GetTextRenderMode(shape) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False  # the scanner has done the OCR
    return pictured >= _PICTURED * page.get_width() * page.get_height() or drawn >= _DRAWN


def _has_large_picture(page: pdfium.PdfPage) -> bool:
    for picture in _pictures(page):
        left, bottom, right, top = bounds = _bounds(picture)
        short, long = sorted((right - left, top - bottom))
        if min(long, 2 * short) >= _LARGE and len(page.get_textpage().get_text_bounded(*bounds)) <= _CAPTION:
            return True
    return False


def _pictures(page: pdfium.PdfPage) -> Iterator[pdfium.PdfObject]:
    """Most pages have none, and their thousands of letters are quicker passed over without a wrapper."""
    shapes = (raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
    if not {raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM}.isdisjoint(map(raw.FPDFPageObj_GetType, shapes)):
        yield from page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])


def _bounds(picture: pdfium.PdfObject) -> tuple[float, float, float, float]:
    """On the page. Each group that it lies in moves and scales it."""
    matrix, group = picture.get_matrix(), picture.container
    while group is not None:
        matrix, group = matrix.multiply(group.get_matrix()), group.container
    return matrix.on_rect(0, 0, 1, 1)


def _mend_words(pages: list[Page]) -> None:
    """PDFium marks a hyphen at a line's end. It goes if the document has the word without it."""
    broken = [page for page in pages if "\ufffe" in page.text]
    words = {word.strip(".,;:()") for word in set(" ".join(p.text for p in pages if broken).lower().split())}

    def mended(match: re.Match[str]) -> str:
        start = re.split(r"\W", match.string[max(0, match.start() - 40) : match.start()])[-1]
        return match[1] if (start + match[1]).lower() in words else f"-{match[1]}"

    for page in broken:
        page.text = _BROKEN_WORD.sub(mended, page.text)
