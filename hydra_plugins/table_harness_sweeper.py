"""Hydra takes a sweeper only from this namespace, and imports it at each start. The work is elsewhere."""

from collections.abc import Mapping
from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class TableHarnessSweeper(Sweeper):
    def __init__(
        self, params: Mapping[str, str] | None, max_batch_size: int | None, pick_on: str | None
    ) -> None:
        self._presets = [f"{key}={value}" for key, value in (params or {}).items()]
        self._max_batch_size, self._pick_on = max_batch_size, pick_on

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        from harness.commands.composing import Composer

        self.config, self._composer = config, Composer(hydra_context.config_loader.get_search_path())
        self.hydra_context = HydraContext(self._composer, hydra_context.callbacks)
        self.launcher = Plugins.instance().instantiate_launcher(self.hydra_context, task_function, config)

    def sweep(self, arguments: list[str]) -> Any:
        from harness.commands.sweep import Launch

        assert self.config and self.launcher
        launch = Launch(self.config, self._composer, self.launcher, self._max_batch_size)
        return launch.sweep([*self._presets, *arguments], self._pick_on)
