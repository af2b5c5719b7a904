"""From Hydra's config to plain objects. A class's signature is the schema of its settings."""

import difflib
import inspect
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import hydra
import msgspec
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, open_dict

from harness.experiment import Experiment
from harness.overrides import GROUPS, explained
from harness.runs.folder import SCHEMA
from metrics.errors import InputError

T = TypeVar("T")
_SEQ2SEQ = "strategies.generators.seq2seq.Seq2Seq"
_NOT_SETTINGS = re.compile(
    r"_target_$|^comparison\.|\.(text_)?source\.|^selector\.utility\.|^dataset\.(tally|outline)\."
)


def build_experiment(config: DictConfig, choices: Mapping[Any, Any]) -> Experiment:
    """Checks every key and value. Nothing is loaded, called or written."""
    with explained():
        resolved: Any = OmegaConf.to_container(
            OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]),
            resolve=True,
            throw_on_missing=True,
        )
    members = filter(None, resolved["model"].get("members", {}).values())
    for group in (resolved["dataset"], resolved["generator"], resolved["model"], *members):
        group.pop("suggests", None)  # read by other groups' defaults only
    _add_the_models_schema(resolved)
    return experiment_of(resolved, choices)


def _add_the_models_schema(resolved: dict[str, Any]) -> None:
    """A model that was trained with a schema has it in its folder, which YAML cannot look into."""
    generator = resolved["generator"]
    if generator.get("_target_") == _SEQ2SEQ and not generator.get("schema"):
        path = Path(str(resolved["model"].get("name")), SCHEMA).expanduser()
        generator["schema"] = str(path) if path.is_file() else None


def section_of(target: type[T], config: DictConfig, name: str) -> T:
    """Takes a section that is no part of an experiment out of the config."""
    with explained(), open_dict(config):
        values: Any = OmegaConf.to_container(config[name], resolve=True)
        del config[name]
    section: T = _call(target, values, f"{name}.")
    return section


def part_of(node: dict[str, Any], place: str) -> Any:
    """What one section's `_target_` builds."""
    return _value(node, Any, place)


def experiment_of(resolved: dict[str, Any], choices: Mapping[Any, Any]) -> Experiment:
    """From plain values, in which `${...}` is text like any other."""
    experiment: Experiment = _call(Experiment, resolved, "")
    experiment.config = resolved
    for member in experiment.model.members if experiment.generator.uses_model else ():
        member.gives_one = experiment.most_samples == 1 and not experiment.draws
    flat = {group: str(choices.get(group)) for group in GROUPS} | dict(_flatten(resolved, ""))
    if "model.beams" in flat and not experiment.model.members[0].gives_one:
        flat["model.beams"] = None  # so that a comparison shows which runs searched and which sampled
    if experiment.judge and not (resolved.get("judge") or experiment.generator.uses_model):
        flat |= _flatten(resolved["model"], "judge.")  # the run's model does nothing but judge
    used = {
        "model": experiment.generator.uses_model,
        "stopping": experiment.adaptive,
        "judge": experiment.judge is not None,
    }
    experiment.all_settings = {key: value for key, value in flat.items() if used.get(key.split(".")[0], True)}
    experiment.settings = {k: v for k, v in experiment.all_settings.items() if not _NOT_SETTINGS.search(k)}
    return experiment


def _flatten(node: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@cache
def _target(path: str) -> Any:
    return hydra.utils.instantiate({"_target_": path, "_partial_": True}).func


@cache
def _signature(target: Any) -> tuple[Mapping[str, inspect.Parameter], dict[str, Any]]:
    hints = get_type_hints(target.__init__ if inspect.isclass(target) else target)
    return inspect.signature(target).parameters, hints


def _call(target: Any, node: Mapping[str, Any], prefix: str) -> Any:
    parameters, hints = _signature(target)
    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    arguments = {}
    for key, value in node.items():
        if key not in parameters and not open_ended:
            close = difflib.get_close_matches(str(key), parameters, 1)
            raise InputError(
                f"there is no setting {prefix}{key}"
                + (f"; did you mean {prefix}{close[0]}?" if close else "")
            )
        arguments[key] = _value(value, hints.get(key, Any), f"{prefix}{key}")
    for name, parameter in parameters.items():
        if (
            parameter.default is parameter.empty
            and name not in arguments
            and parameter.kind < parameter.VAR_KEYWORD
        ):
            raise InputError(f"{prefix}{name} must be set")
    try:
        return target(**arguments)
    except InputError as error:
        message = str(error)
        starts_with_setting = re.split(r"[ :.]", message)[0] in parameters
        raise InputError(f"{prefix}{message}" if starts_with_setting else message) from error


def _value(value: Any, hint: Any, place: str) -> Any:
    if isinstance(value, dict) and "_target_" in value:
        try:
            target = _target(value["_target_"])
        except HydraException as error:
            cause = str(error.__cause__ or error).splitlines()
            raise InputError(f"{place}: cannot import {value['_target_']}: {' '.join(cause[:2])}") from error
        return _call(target, {key: item for key, item in value.items() if key != "_target_"}, f"{place}.")
    if isinstance(value, dict) and any(
        isinstance(item, dict) and "_target_" in item for item in value.values()
    ):
        return {key: item and _value(item, Any, f"{place}.{key}") for key, item in value.items()}
    if place.endswith(".missing") and isinstance(value, list):
        value = ["null" if item is None else item for item in value]  # YAML reads the marker null as None
    try:
        return msgspec.convert(value, hint)
    except (msgspec.ValidationError, TypeError) as error:
        advice = f"""; for text, quote it: "{place}='...'" """ if "Expected `str" in str(error) else ""
        raise InputError(f"{place}: {str(error).replace('`', '')}{advice}".strip()) from error
