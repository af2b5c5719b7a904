"""Compose each job of a sweep once, though both planning and the launcher ask for it."""

from copy import deepcopy
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

_MOST_KEPT = 256  # each takes about 0.2 MB


class Composer(ConfigLoaderImpl):
    def __init__(self, search_path: ConfigSearchPath) -> None:
        super().__init__(search_path)
        self._planned: dict[tuple[str, ...], DictConfig] = {}

    def plan(self, master_config: DictConfig, overrides: list[str]) -> DictConfig:
        config = super().load_sweep_config(master_config, overrides)
        HydraConfig.instance().set_config(deepcopy(config))  # for ${hydra:...}; it makes its config read-only
        if len(self._planned) < _MOST_KEPT:
            self._planned[tuple(overrides)] = config
        return config

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        """The launcher changes what it gets, so that is handed out once."""
        planned = self._planned.pop(tuple(sweep_overrides), None)
        return planned or super().load_sweep_config(master_config, sweep_overrides)

    def __getstate__(self) -> dict[str, Any]:
        """A launcher sends a copy with each job, which need not carry all the others."""
        return vars(self) | {"_planned": {}}
