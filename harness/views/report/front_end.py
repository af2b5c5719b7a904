"""The report and the review page, each put together as one HTML file from the same scripts and styles."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from strategies.evidence.risk import DOUBTFUL
from strategies.tables.rows import WHOLE_DOCUMENT

_REPORT = Path(__file__).with_name("assets")
_REVIEW = Path(__file__).parents[1] / "review" / "assets"
# A page's scripts are joined into one, each after those that it uses as it loads.
_SHARED_SCRIPTS = (
    *("dom", "address", "search", "recent"),
    *("states", "layout", "findings", "grid", "source", "conflicts"),
)
_REPORT_SCRIPTS = (
    *("archive", "sortable", "results", "plot", "charts", "scores", "errors"),
    *("detail", "marks", "cards", "gradings", "example"),
    *("finder", "listing", "controls", "browser", "main"),
)
_REVIEW_SCRIPTS = (
    *("server", "sheets", "edits", "worklist", "turns", "desk", "actions"),
    *("keys", "input", "editor", "dialogs", "row_form", "header", "sidebar", "audit"),
    *("card", "tables", "pictures", "original", "screen", "main"),
)


def report_page(data: Any) -> bytes:
    """It can reach no address."""
    scripts = _texts(_REPORT, _REPORT_SCRIPTS)
    return _page(scripts, (_REPORT / "report.css").read_text("utf-8"), data)


def review_page() -> bytes:
    """It holds no data, and can reach only its own server."""
    scripts = _texts(_REVIEW, _REVIEW_SCRIPTS)
    style = (_REVIEW / "review.css").read_text("utf-8")
    return _page(scripts, style, None, "connect-src 'self'", "img-src blob: data:")


def _texts(assets: Path, names: Sequence[str]) -> list[str]:
    return [(assets / "scripts" / f"{name}.js").read_text("utf-8") for name in names]


def _page(own_scripts: Sequence[str], own_style: str, data: Any, *allowed: str) -> bytes:
    start = f'"use strict";\nconst DOUBTFUL = {DOUBTFUL};\nconst WHOLE_DOCUMENT = "{WHOLE_DOCUMENT}";'
    script = "\n".join([start, *_texts(_REPORT, _SHARED_SCRIPTS), *own_scripts])
    style = (_REPORT / "shared.css").read_text("utf-8") + own_style
    own = f"script-src {_hash(script)}", f"style-src {_hash(style)}"
    page = Template((_REPORT / "page.html").read_text("utf-8")).substitute(
        policy="; ".join(("default-src 'none'", "base-uri 'none'", *own, *allowed)),
        style=style,
        script=script,
        # Without "<", nothing in the data can end its element.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )
    return page.encode()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
