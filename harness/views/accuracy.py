"""An accuracy statement in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from harness.console import plain
from harness.corrections.audit_statement import Share, Statement


def print_statement(statement: Statement, out: Console) -> None:
    out.print(plain(statement.headline), style="bold yellow" if statement.state == "provisional" else "bold")
    if statement.overall:
        shares = RichTable("Column", "Wrong", "Missed", "", box=box.SIMPLE_HEAD)
        for line in (statement.overall, *statement.columns):
            shares.add_row(plain(line.title), _shown(line.wrong), _shown(line.missed), line.remark)
        out.print(shares)
    if statement.forecasts:
        more = RichTable("More documents to check, for a margin of", "Wrong", "Missed", box=box.SIMPLE_HEAD)
        for own in statement.forecasts:
            more.add_row(own.title, *("-" if n is None else f"{n:,}" for n in (own.wrong, own.missed)))
        out.print(more)
    for note in statement.notes:
        out.print(plain(note), style="dim")


def _shown(share: Share | None) -> str:
    return f"{share.count:,} of {share.of:,}: {share.in_words}" if share else "-"
