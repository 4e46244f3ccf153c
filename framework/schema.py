"""Makes the registry's components known to Hydra as config groups."""

import functools
from typing import Any

import attrs
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from .registry import KINDS, registry
from .settings import Settings

CONFIG_PACKAGE = "framework.conf"
LISTED_KINDS = KINDS[1:]
"""The kinds of which a run takes a list; it takes one suite."""


class PluginConfigs(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for package in registry().config_packages:
            search_path.append(provider=package, path=f"pkg://{package}")


def _overridable(node: Any) -> Any:
    """OmegaConf makes the node of a frozen class read-only, which would refuse overrides."""
    if isinstance(node, DictConfig):
        OmegaConf.set_readonly(node, None)
        for _, child in node.items_ex(resolve=False):
            _overridable(child)
    return node


@functools.cache
def install() -> None:
    """Store every component's schema, and add plugins' YAML to the search path."""
    store = ConfigStore.instance()
    settings = OmegaConf.structured(Settings)
    # An untyped root leaves room for the components beside the settings.
    root = {name: settings[name] for name in attrs.fields_dict(Settings)}
    store.store(name="settings", node=_overridable(OmegaConf.create(root)))
    for kind in KINDS:
        for name, offer in registry().offers[kind].items():
            group, package = (
                (kind, f"{kind}.{name}") if kind in LISTED_KINDS else ("suite", "suite")
            )
            node = _overridable(OmegaConf.structured(offer.cls))
            store.store(group=group, name=name, node=node, package=package)
    Plugins.instance().register(PluginConfigs)
