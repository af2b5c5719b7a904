"""Log to W&B: online when the user is logged in, else offline, and never with a prompt."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import msgspec

from harness.console import note
from harness.loggers import Log, Logger
from harness.overrides import GROUPS
from harness.runs.folder import CONFIG, PREDICTIONS, REPORT, SCORES, Run, corrections_path
from harness.runs.records import Summary
from harness.runs.settings import Settings, lookup, show
from harness.sweeps import Sweep
from metrics.statistics import headline

if TYPE_CHECKING:
    from harness.views.comparison.comparison import Comparison

MAX_EXAMPLES = 1000
_TEXT_SETTINGS = {
    *GROUPS,
    "model.name",
    "model.provider",
    "dataset.kind",
    "dataset.split",
    "scorer.align",
    "shard",
}
_NO_CONTEXT = {
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
    "disable_git": True,
    "disable_code": True,
    "save_code": False,
    "disable_job_creation": True,
    "host": "hidden",
    "program": "table-harness",
    "program_relpath": "table-harness",
    "program_abspath": "table-harness",
}


@dataclass
class WeightsAndBiases(Logger):
    project: str = "table-harness"
    entity: str | None = None
    mode: Literal["online", "offline", "disabled"] | None = None
    """None follows WANDB_MODE, and else whether the user is logged in."""
    share_content: bool | None = None
    """Texts, cells, paths and the command line. None shares them for the demo and public benchmarks."""

    _unreachable: ClassVar[bool] = False
    """Once the server has failed, the other jobs of a sweep do not wait for it."""

    def log_run(self, run: Run) -> None:
        summary = run.summary
        shares = self._shares(summary.public)
        settings = _shown(summary.settings | {"n": summary.n}, shares)

        def write(wandb: Any, target: Any) -> None:
            tables = {"examples": _example_table(wandb, run)} if shares else {}
            target.log(_figures(summary) | tables)
            if shares:
                target.summary["signature"] = summary.signature
                with tempfile.TemporaryDirectory() as scratch:
                    _attach(wandb, target, "run", _own_files(run, Path(scratch)))

        naming = _naming(_shown(summary.in_effect, shares), summary.models if shares else ())
        options = {
            "name": naming.pop("name"),
            "config": settings | naming,
            "group": summary.sweep,
            "tags": summary.marks,
        }
        self._log(run.folder, shares, write, job_type="run", **options)

    def log_sweep(self, comparisons: Sequence["Comparison"], sweep: Sweep) -> None:
        runs = [row.run for comparison in comparisons for row in comparison.rows]
        shares = all(self._shares(run.summary.public) for run in runs)

        def write(wandb: Any, target: Any) -> None:
            for number, comparison in enumerate(comparisons, 1):
                charts = _charts(wandb, comparison, shares)
                target.log(
                    {f"{name} {number}" if number > 1 else name: chart for name, chart in charts.items()}
                )
            if shares:
                _attach(
                    wandb,
                    target,
                    "comparison",
                    [
                        *([] if any(map(_is_corrected, runs)) else [sweep.folder / REPORT]),
                        *sweep.folder.glob("comparison.*"),
                        *sweep.folder.glob("figure_*.pdf"),
                    ],
                )

        self._log(sweep.folder, shares, write, job_type="summary", name=f"{sweep.id} summary", group=sweep.id)

    @contextmanager
    def log_training(self, folder: Path, settings: Settings, public: bool) -> Iterator[Log]:
        shares, target = self._shares(public), None

        def log(step: int, figures: dict[str, float]) -> None:
            if target:
                with _never_failing():
                    target.log(figures, step)

        with _never_failing():
            target = self._start(folder, shares, job_type="train", config=_shown(settings, shares))
        try:
            yield log
        finally:
            if target:
                with _never_failing():
                    _finish(target)

    def _shares(self, public: bool) -> bool:
        return public if self.share_content is None else self.share_content

    def _log(self, folder: Path, shares: bool, write: Callable[[Any, Any], None], **options: Any) -> None:
        with _never_failing():
            target = self._start(folder, shares, **options)
            try:
                write(import_module("wandb"), target)
            finally:
                _finish(target)

    def _start(self, folder: Path, shares: bool, **options: Any) -> Any:
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        os.environ.setdefault("WANDB_SILENT", "true")
        os.environ.setdefault("WANDB_INIT_TIMEOUT", "20")
        import wandb

        def start(mode: Any) -> Any:
            limits = {"finish_timeout": 120, "login_timeout": 1}
            settings = wandb.Settings(console="off", **limits, **({} if shares else _NO_CONTEXT))
            where = os.environ.get("WANDB_DIR") or folder
            return wandb.init(
                self.entity,
                self.project,
                dir=where,
                mode=mode,
                reinit="create_new",
                settings=settings,
                **options,
            )

        mode = self.mode or os.environ.get("WANDB_MODE") or "online"
        if mode == "online" and (self._unreachable or not wandb.login(prompt=False, verify=False)):
            mode = "offline"
        try:
            return start(mode)
        except wandb.Error as error:
            note(f"W&B        cannot log online; `wandb login --verify` checks the key. {_cause(error)}")
            WeightsAndBiases._unreachable = True
            return start("offline")


def _finish(target: Any) -> None:
    is_off = target.disabled
    where = target.url or f"offline; to upload, run: wandb sync {Path(target.dir).parent}"
    target.finish()
    if not is_off:
        note(f"W&B        {where}")


@contextmanager
def _never_failing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        note(f"W&B        logging failed; the results are saved. {_cause(error)}")


def _cause(error: Exception) -> str:
    message = str(error).replace(os.environ.get("WANDB_API_KEY") or "\0", "[key]")
    return f"{type(error).__name__}: {message[:200]}"


def _shown(settings: Settings, shares: bool) -> dict[str, Any]:
    """Without sharing, only numbers, switches and the names of options: any other text may be a path."""

    def harmless(key: str, value: Any) -> bool:
        if isinstance(value, str):
            return key in _TEXT_SETTINGS and not (
                key == "model.name" and ("\\" in value or Path(value).exists())
            )
        return key == "scorer.similarities" or not isinstance(value, list)

    return {key: value for key, value in settings.items() if shares or harmless(key, value)}


def _naming(settings: Settings, models: Collection[str]) -> dict[str, str]:
    """A run's name, and the two config keys by which the workspace groups runs."""
    dataset = " ".join(filter(None, [settings["dataset"], settings.get("dataset.split")]))
    model = settings.get("model.name") or "+".join(sorted(models)) or settings.get("model")
    numbers = {
        "shots": settings.get("generator.shots") or None,
        "seed": settings.get("seed") or None,
        "n": settings["n"],
        "beta": lookup(settings, "utility.beta"),
    }
    shots, seed, n, beta = ("" if value is None else f"{key}={show(value)}" for key, value in numbers.items())
    pool = " ".join(filter(None, [dataset, model, settings["generator"], shots, seed]))
    method = " ".join(filter(None, [settings["selector"], settings.get("utility"), n, beta]))
    return {"name": f"{pool} {method}", "pool": pool, "method": method}


def _charts(wandb: Any, comparison: "Comparison", shares: bool) -> dict[str, Any]:
    from harness.views.comparison.curves import curves
    from harness.views.comparison.labels import labels

    key, shown = comparison.headline, partial(_shown, shares=shares)
    names = labels([shown(row.naming_settings) for row in comparison.rows])
    columns = ["run", "marks", "score", "low", "high", "change", "change_low", "change_high", "p", "p_holm"]
    rows = [
        [name, ", ".join(row.marks), *row.results[key]][: len(columns)]
        for name, row in zip(names, comparison.rows, strict=True)
        if key in row.results
    ]
    charts = {"comparison": wandb.Table(columns=columns, data=rows)}
    for axis, found in curves(comparison, shown).items():
        # A recorded model's name may be any text.
        lines = [line for line in found if shares or line.points[-1][1].kind != "model"]
        charts[f"score by {axis}"] = wandb.plot.line_series(
            xs=[[x for x, _ in line.points] for line in lines],
            ys=[[entrant.results[key].mean for _, entrant in line.points] for line in lines],
            keys=[line.label for line in lines],
            title=f"{key if shares else 'score'} by {axis}",
            xname=axis,
        )
    return charts


def _figures(summary: Summary) -> dict[str, Any]:
    """The same keys for every dataset. `n` and `beta` are here so that charts can use them as axes."""
    usage, main = summary.usage, headline(list(summary.scores))
    figures: dict[str, Any] = {
        "score": summary.scores.get(main or ""),
        "n": summary.n,
        "beta": lookup(summary.in_effect, "utility.beta"),
        "agreement": summary.agreement,
        "mean_samples": summary.mean_samples,
        "example_count": summary.examples,
        "complete": summary.complete,
        "uses_gold": summary.uses_gold,
        "uses_labels": summary.uses_labels,
        "calls": usage.calls,
        "retries": usage.retries,
        **summary.scores,
    }
    groups: dict[str, Any] = {
        "responses": summary.counts,
        "errors": summary.errors,
        "seconds": summary.seconds,
    }
    for group, values in groups.items():
        figures |= {f"{group}/{name}": value for name, value in values.items()}
    for name, part in {"new": usage.new, "reused": usage.reused, "total": usage.new + usage.reused}.items():
        figures |= {f"samples/{name}": part.samples, f"cost/{name}": part.cost}
        figures |= {f"tokens/{name}/input": part.prompt_tokens, f"tokens/{name}/output": part.tokens}
    return {key: value for key, value in figures.items() if value is not None}


def _example_table(wandb: Any, run: Run) -> Any:
    keys = [key for key in run.scores if key.endswith(("/f1", "/accuracy")) and not key.startswith("mean/")]
    rows = [
        [
            str(example.id),
            example.text,
            "\n\n".join(map(str, example.gold or ())),
            "\n\n".join(str(found.table) for found in prediction.own.tables),
            prediction.own.status,
            *map(prediction.scores.get, keys),
        ]
        for example, prediction in islice(zip(run.examples(), run.predictions(), strict=True), MAX_EXAMPLES)
    ]
    return wandb.Table(columns=["id", "text", "gold", "prediction", "status", *keys], data=rows)


def _is_corrected(run: Run) -> bool:
    return corrections_path(run.folder).exists()


def _own_files(run: Run, scratch: Path) -> list[Path]:
    """What a user typed stays here, and so does the report that shows it."""
    files = [run.folder / name for name in (CONFIG, SCORES)]
    if not _is_corrected(run):
        return [*files, run.folder / PREDICTIONS, run.folder / REPORT]
    with (scratch / PREDICTIONS).open("wb") as file:
        file.writelines(msgspec.json.encode(prediction.own) + b"\n" for prediction in run.predictions())
    return [*files, scratch / PREDICTIONS]


def _attach(wandb: Any, target: Any, kind: str, paths: Sequence[Path]) -> None:
    artifact = wandb.Artifact(f"{kind}-files-{target.id}", type=kind)
    for path in paths:
        artifact.add_file(str(path), skip_cache=True)
    target.log_artifact(artifact)
