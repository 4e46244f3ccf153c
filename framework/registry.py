"""The components that installed plugins offer."""

import collections
import functools
import importlib.metadata
import inspect
from typing import Any

import attrs
import pluggy

from . import hookspecs
from .errors import UsageError

KINDS = ("suites", "representations", "clusterers", "optimizers", "analyses")


@attrs.frozen
class Offer:
    cls: type
    package: str

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.cls) or "").partition("\n")[0]


@attrs.define
class Registry:
    """`failures` names the plugins that could not be loaded; the others still work."""

    offers: dict[str, dict[str, Offer]] = attrs.field(factory=lambda: collections.defaultdict(dict))
    config_packages: list[str] = attrs.field(factory=list)
    failures: list[str] = attrs.field(factory=list)

    def add(self, kind: str, package: str, name: str, cls: type) -> None:
        if rival := self.offers[kind].get(name):
            raise UsageError(f"both {rival.package} and {package} offer {name!r} among the {kind}")
        if not attrs.has(cls):
            raise TypeError(f"{name} is not an attrs class")
        self.offers[kind][name] = Offer(cls, package)

    def add_plugin(self, plugin: object, package: str) -> None:
        # A manager for each plugin tells us who offered what.
        manager = pluggy.PluginManager("framework")
        manager.add_hookspecs(hookspecs)
        manager.register(plugin)
        manager.check_pending()
        for kind in KINDS:
            register = functools.partial(self.add, kind, package)
            getattr(manager.hook, f"register_{kind}")(register=register)
        manager.hook.register_configs(register=self.config_packages.append)

    def unknown(self, kind: str, name: str, choices: list[str]) -> UsageError:
        failed = "".join(f"; {failure}" for failure in self.failures)
        return UsageError(
            f"{name!r} is not among the {kind}; choose from: {', '.join(sorted(choices))}{failed}"
        )

    def find(self, kind: str, name: str) -> type:
        if kind not in KINDS:
            raise UsageError(
                f"{kind!r} is not a kind of component; choose from: {', '.join(KINDS)}"
            )
        if name not in self.offers[kind]:
            raise self.unknown(kind, name, list(self.offers[kind]))
        return self.offers[kind][name].cls

    def name_of(self, kind: str, cls: type) -> str:
        return next(name for name, offer in self.offers[kind].items() if offer.cls is cls)


@functools.cache
def registry() -> Registry:
    """Loaded once in each process that asks."""
    found = Registry()
    for entry in sorted(importlib.metadata.entry_points(group="framework"), key=lambda e: e.value):
        package = entry.dist.name if entry.dist else entry.module
        try:
            found.add_plugin(entry.load(), package)
        except UsageError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}".partition("\n")[0]
            found.failures.append(f"plugin {entry.name} of {package} failed to load ({cause})")
    return found


def unknown_option(owner: str, option: str, choices: list[str]) -> UsageError:
    valid = f"choose from: {', '.join(choices)}" if choices else "it has none"
    return UsageError(f"{owner} has no option {option!r}; {valid}")


def component(kind: str, name: str, /, **options: Any) -> Any:
    """A configured component, such as `component("clusterers", "kmeans", starts=[5])`."""
    cls = registry().find(kind, name)
    fields = attrs.fields_dict(cls)
    for option in options:
        if option not in fields:
            raise unknown_option(name, option, list(fields))
    return cls(**options)
