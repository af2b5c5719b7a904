"""How failed checks show in a document's status and in its values' risks."""

from collections.abc import Iterable, Mapping

from strategies.selectors.checks.selected import FAILS
from strategies.tables.findings import Finding

_NAMED = 3  # checks, in a document's status
_RISK = 0.9
"""Of a value that fails a check: above that of any mere disagreement between a few samples."""


def doubts_about(failures: Mapping[str, int]) -> list[str]:
    failed = [name if count == 1 else f"{name} ({count} times)" for name, count in failures.items()]
    doubts = [f"failed check: {name}" for name in failed[:_NAMED]]
    return [*doubts, f"{len(failed) - _NAMED} more failed checks"] if len(failed) > _NAMED else doubts


def has_failed(finding: Finding) -> bool:
    return any(flag.startswith(FAILS) for flag in finding.flags)


def raise_risks(findings: Iterable[Finding]) -> None:
    """The order among those that fail stays, so the likeliest culprit of a wrong sum comes first."""
    for finding in filter(has_failed, findings):
        finding.risk = _RISK + (1 - _RISK) * (finding.risk or 0)


def forget_failures(findings: Iterable[Finding]) -> None:
    """Undoes the flags and `raise_risks`."""
    for finding in filter(has_failed, findings):
        finding.flags = tuple(flag for flag in finding.flags if not flag.startswith(FAILS))
        finding.risk = round(max(0.0, (finding.risk or 0) - _RISK) / (1 - _RISK), 12)
