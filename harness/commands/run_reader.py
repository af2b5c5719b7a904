"""The generator that reads a finished run's samples as that run did."""

import shlex
import sys
from collections.abc import Collection, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra.utils import get_object

from harness.bundles import trust
from harness.config import part_of
from harness.runs.folder import SAMPLES, Run
from harness.runs.schema import schema_setting
from metrics.errors import InputError, require
from strategies.generators.base import Generator
from strategies.generators.replay import Replay

_OURS = ("strategies.generators.", "harness.bundles.")


def generator_of(run: Run, settings: dict[str, Any], allowed: Collection[str] = ()) -> Generator:
    """Ours all read alike, as does any under a schema, so only a plug-in without one is built."""
    has_schema = bool(settings.get("schema"))
    if settings["_target_"].startswith(_OURS):
        settings = settings.get("plug_in") or settings  # of a run that was rebuilt from a bundle
    if has_schema or settings["_target_"].startswith(_OURS):
        return Replay(
            path=str(run.folder / SAMPLES),
            missing=tuple("null" if marker is None else marker for marker in settings.get("missing", ())),
            merge_records=settings.get("merge_records", True),
            schema=schema_setting(run),
        )
    if refused := sorted(set(_needing_leave(settings, run.folder, allowed)).difference(allowed)):
        flags = " ".join(f"--allow={shlex.quote(target)}" for target in refused)
        raise InputError(f"reading {run.folder} would run code. Only if you trust what it names, add {flags}")
    generator: Generator = part_of(
        settings | ({"template": None} if "template" in settings else {}), "generator"
    )
    return generator


def _needing_leave(settings: dict[str, Any], folder: Path, allowed: Collection[str]) -> Iterator[str]:
    """A folder may be another's. It may name a generator of the user's, but not bring one along."""
    target, *nested = trust.plug_ins(settings)
    yield from nested
    if target not in allowed and not (_is_the_users(target, folder) and _is_a_generator(target)):
        yield target


def _is_the_users(target: str, folder: Path) -> bool:
    """Without importing it."""
    package, *_ = parts = target.split(".")
    if package in sys.stdlib_module_names or not all(p.isidentifier() and p[:2] != "__" for p in parts):
        return False
    spec = find_spec(package)
    require(spec, f"the run's generator {target} cannot be imported: start where the run was started")
    assert spec
    places = [Path(place).resolve() for place in spec.submodule_search_locations or [spec.origin or ""]]
    folder = folder.resolve()
    return not any(folder.is_relative_to(place) or place.is_relative_to(folder) for place in places)


def _is_a_generator(target: str) -> bool:
    try:
        found = get_object(target)
    except ImportError as error:
        raise InputError(f"the run's generator {target} cannot be imported: {error.__cause__}") from error
    return isinstance(found, type) and issubclass(found, Generator)
