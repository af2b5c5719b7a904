"""What an audit says of a run. The workbook, the page, the terminal and the Python API all show this."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

MARGINS = (0.10, 0.05, 0.02, 0.01)
"""Those that every statement has a forecast for."""


class Share(Struct, frozen=True):
    """`count` of the `of` cells in the audited documents, and the 95% interval for all documents."""

    count: int
    of: int
    share: float
    low: float
    high: float


class Line(Struct, frozen=True):
    """One column or, with no table and no column, all of them. A share is None where nothing is known."""

    table: str
    column: str
    wrong: Share | None
    """Of the cells that the method filled, those that the check does not bear out."""
    missed: Share | None
    """Of the cells that should be filled, those for which the method gave nothing."""
    remark: str = ""


class Forecast(Struct, frozen=True):
    """How many more documents to audit, until both ends of an overall interval lie within the margin."""

    margin: float
    wrong: int | None
    missed: int | None


class Statement(Struct, frozen=True, kw_only=True):
    state: Literal["none", "provisional", "finished"]
    """Provisional while a drawn document is still to check."""
    headline: str
    notes: Sequence[str] = ()
    """What the figures are of, and what they leave out. Show them wherever the figures are."""
    documents: int = 0
    """How many the sample was drawn from."""
    drawn: int = 0
    checked: int = 0
    """Of those drawn."""
    counted: int = 0
    """Those that the figures rest on: up to the first that is still to check."""
    seed: int | None = None
    overall: Line | None = None
    columns: Sequence[Line] = ()
    forecasts: Sequence[Forecast] = ()


NO_AUDIT = Statement(
    state="none",
    headline="There has been no audit, so nothing is known of this sheet's accuracy.",
    notes=(
        "To make one, run `python -m harness review` on this folder, choose Audit, and check the documents "
        "that it draws at random.",
        "Documents that were picked by risk or by hand are no fair sample, and give no figure.",
    ),
)
