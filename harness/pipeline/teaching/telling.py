"""What a run says of its teaching."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from harness.pipeline.teaching.changes import TAUGHT
from harness.pipeline.teaching.labels import MOST, Material
from harness.pipeline.teaching.respelling import ROWS
from harness.pipeline.teaching.selecting import Lessons
from harness.pipeline.teaching.validation import Trial
from strategies.selectors.calibration.fitting import MIN_EXAMPLES

NOT_SUCH_A_RUN = "Nothing is learnt from checked documents in a run with draws, or one that uses gold."
_NAMED = 8


def of_material(material: Material) -> list[str]:
    count = len(material.checked)
    said = f"Checked documents to learn from: {count:,}."
    if others := ", ".join(f"{number:,} {why}" for why, number in material.passed_over.items()):
        said += f" Not counted: {others}."
    if count < MIN_EXAMPLES:
        said += f" Check {MIN_EXAMPLES - count} more, and the next run learns from them."
    return [said]


def of_trials(
    trials: Mapping[str, Trial], lessons: Lessons | None, lacking: Mapping[str, int], beta: float
) -> list[str]:
    flawless = [name for name, trial in trials.items() if min(trial.before) == min(trial.after) == 100]
    tried = {name: trial for name, trial in trials.items() if name not in flawless}
    said = [line for name, trial in tried.items() for line in _of_table(name, trial, lessons, beta)]
    if flawless:
        names = [name or "the table" for name in flawless]
        said.append(f"The checks found nothing to mend in {_some(names)}.")
    if not trials:
        said.append(
            f"No table has values in {MIN_EXAMPLES} of them, so nothing changes. Check some that have."
        )
    if lacking:
        said.append(
            f"Too new to learn about, and left as they are: {_some(list(lacking))}. "
            f"Check {max(lacking.values())} more documents, or check as many again."
        )
    return said


def _of_table(name: str, trial: Trial, lessons: Lessons | None, beta: float) -> Iterator[str]:
    title, gains = name or "The table", trial.gains
    tried = (
        f"{title}: cell F{beta:g} is {fmean(trial.before):.1f} untaught and {fmean(trial.after):.1f} taught, "
        f"cross-validated on {len(gains):,} documents ({sum(gain > 0 for gain in gains)} better, "
        f"{sum(gain < 0 for gain in gains)} worse)."
    )
    if lessons and name in lessons.columns:
        columns = ["its rows" if column == ROWS else column for column in sorted(lessons.columns[name])]
        yield f"{tried} Applied to {_some(columns) if lessons.schema else 'all of it'}."
        if learnt := lessons.in_words(name):
            yield f"Learnt: {_some(learnt, '. ')}."
    elif (more := trial.more_needed) and len(gains) + more > MOST:
        yield f"{tried} That is too little to tell from chance, so it is not applied."
    elif more:
        yield f"{tried} That may be chance, so it is not applied: about {more:,} more checks would tell."
    else:
        yield f"{tried} That is no gain, so it is not applied."


def of_changes(changed: Sequence[int], in_parts: int) -> str:
    said = f"Cells that changed: {sum(changed):,}, in {len(changed):,} documents."
    if changed:
        said += f' Each has a flag that starts with "{TAUGHT.strip()}" and says what it was.'
    if in_parts:
        said += f" Documents that were read in parts are not taught: {in_parts:,}."
    return f"{said} teach=false turns teaching off."


def _some(names: Sequence[str], between: str = ", ") -> str:
    return between.join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")
