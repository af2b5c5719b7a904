"""What an accuracy statement says in words: what it is of, and all that limits it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from harness.corrections.audit_remaining import Remaining
from harness.corrections.audit_statement import FEWEST, Statement
from harness.runs.folder import CORRECTIONS

_NAMED = 5
_FAR_LARGER = 3
_MEANING = (
    "The shares are of the method's present answers, before any correction. Corrections only lower them.",
    "Wrong: of the cells that the method filled, those that the check does not bear out. Missed: of the "
    "cells that are due, those for which it gave nothing. A row's name and each member of a list are cells. "
    "A row under another's name or parent is wrong throughout, and the right one is missed.",
    "The intervals allow for errors that cluster in documents. They take the checks to be right, and the "
    "method not to have been adjusted to the audited documents. About one in twenty misses the truth, so the "
    "best-looking of many columns is likely to be a little worse than it looks.",
    "The numbers of further checks are cautious guesses, the more so from a small sample. Draw in rounds.",
)


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    unchecked: Sequence[str]
    added: int
    """Documents of the run that no draw has covered."""
    gone: int
    """Drawn documents that the run no longer has."""
    unseen_columns: Sequence[str]
    left_empty: Sequence[str]
    """Documents that the method failed on, and whose checks have no cell."""
    respelt: int
    is_complete: bool
    remaining: Remaining | None
    unseen_size: float


def headline(statement: Statement, facts: Circumstances) -> str:
    progress = f"{statement.checked:,} of the {statement.drawn:,} drawn documents are checked"
    if (overall := statement.overall) is None:
        if not statement.drawn:
            return "No figures: none of the drawn documents is in this run. Draw again."
        return f"No figures yet: {progress}, and figures need the first {min(FEWEST, statement.documents)}."
    wrong = (
        f"{overall.wrong.in_words} of the filled cells are wrong" if overall.wrong else "no cell is filled"
    )
    missed = f"{overall.missed.in_words} of the due cells are missed" if overall.missed else "none is due"
    if statement.counted == statement.documents:
        basis = f"In all {statement.documents:,} documents"
    else:
        basis = (
            f"From a random {statement.counted:,} of {statement.documents:,} documents, with 95% intervals"
        )
    sentences = [f"{basis}: before corrections, {wrong}, and {missed}."]
    if (left := facts.remaining) and left.mended:
        sentences.append(_after_corrections(left))
    if facts.unchecked:
        sentences.insert(0, f"Provisional: {progress}.")
    if facts.added:
        sentences.append(f"This leaves out the {facts.added:,} added since the draw.")
    if facts.gone:
        sentences.append(f"Of the documents ever drawn, {facts.gone:,} left the run.")
    if facts.unseen_columns:
        sentences.append(f"This leaves out {_some(facts.unseen_columns)}.")
    return " ".join(sentences)


def _after_corrections(left: Remaining) -> str:
    mended = f"Corrections have put right {left.mended:,} of the wrong cells"
    if left.at_most is None:
        return f"{mended}, no fewer than the interval allows in all: the sample was too good. Draw more."
    if not left.at_most:
        return f"{mended}, and every filled cell is checked."
    return f"{mended}, so by this audit at most {ceil(left.at_most * 1000) / 1000:.1%} are wrong now."


def notes(statement: Statement, facts: Circumstances) -> Iterator[str]:
    if facts.unchecked:
        yield (
            f"Still to check, in this order: {_some(facts.unchecked)}. A document counts once all those "
            "before it are checked, since skipping hard ones would flatter the figures. So would stopping "
            "when they look good: finish the draw before you rely on them."
        )
    if facts.added:
        yield f"Documents added since the draw: {facts.added:,}. Draw again to take them in."
    if facts.gone:
        yield "If drawn documents were taken out of the run for their errors, the figures are too good."
    if facts.unseen_columns:
        yield f"Check the audited documents again, for what is new: {_some(facts.unseen_columns)}."
    if (overall := statement.overall) is None:
        return
    if facts.left_empty:
        yield (
            f"The method failed on {_some(facts.left_empty)}, and the check added no cell. Whatever is "
            "stated there is missed, but not counted."
        )
    if facts.unseen_size >= _FAR_LARGER:
        yield (
            "The upper limits are high because some documents outside the sample are far larger than those "
            "in it, and one of them could be wrong throughout."
        )
    if not facts.is_complete:
        yield "The run is incomplete, so its answers and these figures will change."
    if statement.counted < statement.documents and any(
        s and not s.count for s in (overall.wrong, overall.missed)
    ):
        yield "That a sample has no error does not mean that there is none: go by the interval's upper end."
    if facts.respelt and (wrong := overall.wrong):
        strictly = (wrong.count + facts.respelt) / wrong.of
        yield (
            "Cells taken as right that differ from their check only in letter case, punctuation or a "
            f"number's notation: {facts.respelt:,}. With them, {strictly:.1%} would be wrong."
        )
    yield from _MEANING
    yield f"The draw has the seed {statement.seed}, and is recorded in {CORRECTIONS}."


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
