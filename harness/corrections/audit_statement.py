"""What an audit says of a run. The workbook, the page, the terminal and the Python API all show this."""

from collections.abc import Sequence
from math import ceil, floor
from typing import Literal

from msgspec import Struct

FEWEST = 5
"""Documents, below which there are no figures overall, and a column's come with a remark."""
MARGINS = (0.10, 0.05, 0.02, 0.01)
"""Those that every statement has a forecast for."""


class Share(Struct, frozen=True):
    """`count` of the `of` cells in the audited documents, and the 95% interval for all documents."""

    count: int
    of: int
    share: float
    low: float
    high: float

    @property
    def rounded(self) -> tuple[float, float]:
        """The interval to a tenth of a point, outwards."""
        return floor(self.low * 1000 + 1e-9) / 1000, ceil(self.high * 1000 - 1e-9) / 1000

    @property
    def in_words(self) -> str:
        share = "under 0.1%" if 0 < self.share < 0.001 else f"{self.share:.1%}"
        return share if self.low == self.high else "{} ({:.1%} to {:.1%})".format(share, *self.rounded)


class Line(Struct, frozen=True):
    """One column or, with no table and no column, all of them. A share is None where nothing is known."""

    table: str
    column: str
    wrong: Share | None
    """Of the cells that the method filled, those that the check does not bear out."""
    missed: Share | None
    """Of the cells that should be filled, those for which the method gave nothing."""
    remark: str = ""

    @property
    def title(self) -> str:
        return f"{self.table}: {self.column}" if self.table else "All columns"


class Forecast(Struct, frozen=True):
    """How many more documents to audit, until both ends of an overall interval lie within the margin."""

    margin: float
    wrong: int | None
    missed: int | None

    @property
    def title(self) -> str:
        return f"±{self.margin * 100:g} {'point' if self.margin == 0.01 else 'points'}"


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
    still_wrong: float | None = None
    """The most of the filled cells that can be wrong after the corrections, if the overall interval holds."""


NO_AUDIT = Statement(
    state="none",
    headline="There has been no audit, so nothing is known of this sheet's accuracy.",
    notes=(
        "To make one, run `python -m harness review` on this folder, choose Audit, and check the documents "
        "that it draws at random.",
        "Documents that were picked by risk or by hand are no fair sample, and give no figure.",
    ),
)
