"""report.html: one file that works offline."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from harness.views.report.browser import browser_data
from harness.views.report.comparison import Comparison
from harness.views.report.curves import curves
from harness.views.report.tables import LEGEND, row_name

_ERRORS = {
    "right": "Right",
    "wrong_value": "Wrong value",
    "renamed_header": "Renamed header",
    "invented_cell": "Invented cell",
    "missing_row": "In a missing row",
    "missing_cell": "Missing cell",
}


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("assets"))
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("report.html")


def write_page(comparisons: Sequence[Comparison], path: Path) -> None:
    plotly = ""
    if any(len(comparison.rows) > 1 for comparison in comparisons):
        from plotly.offline import get_plotlyjs

        plotly = get_plotlyjs()
    # Without "<", nothing in the data can end its script element.
    data = msgspec.json.encode(list(map(_data, comparisons))).decode().replace("<", "\\u003c")
    assets = {
        name: Markup(Path(__file__).with_name("assets").joinpath(f"report.{name}").read_text("utf-8"))
        for name in ("css", "js")
    }
    page = _template().render(
        comparisons=comparisons,
        errors=_ERRORS,
        row_name=row_name,
        legend=LEGEND,
        data=Markup(data),
        plotly=Markup(plotly),
        **assets,
    )
    path.write_text(page, "utf-8")


def _data(comparison: Comparison) -> dict[str, Any]:
    summaries = [row.run.summary for row in comparison.rows]
    totals = [summary.usage.new + summary.usage.reused for summary in summaries]
    efforts: dict[str, list[Any]] = {
        "USD per example": [total.cost for total in totals],
        "output tokens per example": [total.tokens for total in totals],
        "samples per example": [summary.counts["samples"] for summary in summaries],
    }
    effort = next((name for name, values in efforts.items() if all(values)), "samples per example")
    runs = [
        {
            "name": row_name(comparison, row),
            "selector": summary.settings["selector"],
            "ceiling": summary.uses_gold,
            "effort": spent / summary.examples,
            "results": row.results,
            "best": [key for key in row.results if comparison.is_best(row, key)],
        }
        for row, summary, spent in zip(comparison.rows, summaries, efforts[effort], strict=True)
    ]
    return {
        "runs": runs,
        "baseline": comparison.rows.index(comparison.baseline),
        "headline": comparison.headline,
        "mainKeys": comparison.main_keys,
        "curves": curves(comparison),
        "effort": effort,
        **browser_data(comparison),
    }
