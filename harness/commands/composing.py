"""Compose each job of a sweep once, though both planning and the launcher ask for it."""

from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.config_search_path import ConfigSearchPath
from omegaconf import DictConfig, OmegaConf

_MOST_KEPT = 256  # each takes about 0.3 MB


class Composer(ConfigLoaderImpl):
    def __init__(self, search_path: ConfigSearchPath) -> None:
        super().__init__(search_path)
        self._planned: dict[tuple[str, ...], DictConfig] = {}

    def plan(self, master_config: DictConfig, overrides: list[str]) -> DictConfig:
        config = super().load_sweep_config(master_config, overrides)
        if len(self._planned) < _MOST_KEPT:
            self._planned[tuple(overrides)] = config
        return config

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        """The launcher changes what it gets, so that is handed out once."""
        planned = self._planned.pop(tuple(sweep_overrides), None)
        if planned is None:
            return super().load_sweep_config(master_config, sweep_overrides)
        OmegaConf.copy_cache(master_config, planned)  # the time in the sweep's folder was fixed since
        return planned

    def __getstate__(self) -> dict[str, Any]:
        """A launcher sends a copy with each job, which need not carry all the others."""
        return vars(self) | {"_planned": {}}
