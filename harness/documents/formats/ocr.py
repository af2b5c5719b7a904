"""The text in a picture, through RapidOCR and the models in its wheel."""

import math
import os
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from harness.documents.formats.contents import SCAN_SIDE, Box, Letters, Page
from harness.documents.formats.layout import Piece, in_reading_order
from metrics.errors import require

_LEGIBLE, _SURE = 0.6, 0.9
"""Confidences: below the first a line is left out, and below the second a page may be upside down."""
_TOLERATED = 0.1
"""The share of illegible text that stamps and signatures account for."""
_BLANK = 0.002
"""The share of ink that dust and punched holes account for."""
_TALL = 1.5
"""RapidOCR reads a box downwards if it is so much higher than wide."""
_PLAIN = {ord("–"): ord("-")} | {0xFF01 + at: ord("!") + at for at in range(94)}
"""OCR cannot tell these from their look-alikes: the en dash, and the wide forms of ASCII."""


class _Found(NamedTuple):
    text: str
    confidence: float
    corners: Any
    """As complex numbers, clockwise from the top left."""

    @property
    def direction(self) -> complex:
        across, down = self.corners[1] - self.corners[0], self.corners[3] - self.corners[0]
        return down if abs(down) >= _TALL * abs(across) else across


def read(picture: Image.Image) -> Page:
    if _ink(picture) == 0:
        return Page()
    found, _ = _either_way_up(picture)
    legible = [line for line in found if line.confidence >= _LEGIBLE]
    if not legible:
        return Page(problem="OCR found no text in its picture" if found or _ink(picture) > _BLANK else None)
    is_whole = _length(legible) >= (1 - _TOLERATED) * _length(found) and _confidence(found) >= _SURE
    text = "\n".join(in_reading_order(_upright(legible)))
    return Page(text, problem=None if is_whole else "some of it is illegible")


def letters(picture: Image.Image) -> Letters:
    """OCR places only lines, so a line's letters share its length evenly."""
    found, is_turned = _either_way_up(picture)
    legible = [line for line in found if line.confidence >= _LEGIBLE]
    boxes: list[Box] = []
    for line in legible:
        step = line.direction / max(1, len(line.text))
        breadth = line.corners[2] - line.corners[0] - line.direction
        first = line.corners[0] + np.array([0, step, breadth, step + breadth])
        for at in range(len(line.text)):
            corners = first + at * step
            shares = np.array([corners.real / picture.width, corners.imag / picture.height])
            shares = 1 - shares if is_turned else shares
            boxes.append((*shares.min(axis=1).tolist(), *shares.max(axis=1).tolist()))
    return Letters("".join(line.text for line in legible), boxes)


def _either_way_up(picture: Image.Image) -> tuple[list[_Found], bool]:
    """And whether the picture was turned for it."""
    found = _find(picture)
    turned = _find(picture.rotate(180)) if found and _confidence(found) < _SURE else []
    return (turned, True) if _confidence(turned) > _confidence(found) else (found, False)


@cache
def _engine() -> Any:
    require(find_spec("rapidocr") and find_spec("onnxruntime"), "OCR is not installed; see docs/install.md")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on by default, and read at import
    from rapidocr import RapidOCR

    models = files("rapidocr") / "models"  # by their paths, so that nothing is ever downloaded
    settings = {
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
        "Det.limit_type": "max",
        "Det.limit_side_len": SCAN_SIDE,
        "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
        "Global.max_side_len": 4 * SCAN_SIDE,
        "Global.use_cls": False,  # it turns single lines over by mistake
        "Global.text_score": 0,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    }
    return RapidOCR(params=settings)


def _find(picture: Image.Image) -> list[_Found]:
    result = _engine()(picture)
    if not getattr(result, "txts", None):
        return []
    return [
        _Found(text.translate(_PLAIN).strip(), confidence, box[:, 0] + 1j * box[:, 1])
        for text, confidence, box in zip(result.txts, result.scores, result.boxes, strict=True)
    ]


def _upright(found: list[_Found]) -> list[Piece]:
    """Turned so that lines are level, whether the page is askew or on its side."""
    longest = sorted(found, key=lambda line: -len(line.text))[: math.ceil(len(found) / 3)]
    turn = np.exp(-1j * median(np.angle(line.direction) for line in longest))
    turned = ((line.text, line.corners * turn) for line in found)
    return [Piece(text, at.real.min(), at.real.max(), at.imag.mean(), np.ptp(at.imag)) for text, at in turned]


def _length(found: list[_Found]) -> float:
    return sum(abs(line.direction) for line in found)


def _confidence(found: list[_Found]) -> float:
    return sum(line.confidence * abs(line.direction) for line in found) / (_length(found) or 1)


def _ink(picture: Image.Image) -> float:
    grey = np.asarray(picture.convert("L"), dtype=np.int16)
    return float(np.mean(np.abs(grey - np.median(grey[::8, ::8])) > 24))
