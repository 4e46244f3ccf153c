"""What a run knows. Each part is computed when it is first asked for."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import joblib

from . import partitions, sampling, views
from .cache import Arrays, Cache, default_cache
from .engine import Engine, Job
from .errors import UsageError
from .settings import Settings

if TYPE_CHECKING:
    from .contracts import Clusterer, Representation, Suite
    from .data import Problem, Samples
    from .runs import Performance, Runs


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Study:
    """A suite with the components that look at it, each under the name that labels its results."""

    suite: Suite
    representations: Mapping[str, Representation] = attrs.field(factory=dict)
    clusterers: Mapping[str, Clusterer] = attrs.field(factory=dict)
    optimizers: Mapping[str, Any] = attrs.field(factory=dict)
    settings: Settings = attrs.field(factory=Settings)
    engine: Engine = attrs.field()

    @engine.default
    def _new_engine(self) -> Engine:
        folder = (self.settings.cache or default_cache()).expanduser()
        return Engine(Cache(folder), self.settings.workers or joblib.cpu_count())

    def derive(self, **changes: Any) -> Study:
        """A study on the same cache with other components or settings, such as `design=`."""
        options = {
            name: changes.pop(name) for name in attrs.fields_dict(Settings) if name in changes
        }
        derived = attrs.evolve(self, settings=attrs.evolve(self.settings, **options), **changes)
        if "suite" not in changes:
            vars(derived)["problems"] = self.problems
        return derived

    def compute(
        self, label: str, function: Callable[..., Arrays], jobs: Iterable[Job]
    ) -> Iterator[Arrays]:
        """Each `function(*job)`, in order: cached, in parallel, on one thread each.

        `function` stands at the top level of a module and returns named arrays; one named
        `evaluations` is added to the run's count. The key covers its code and its arguments,
        which are plain values, arrays, paths and attrs objects.
        """
        return self.engine.compute(label, function, jobs)

    def require(self, *needs: str) -> None:
        """Refuse now what would fail after long work: "views", "partitions" or "performance"."""
        if "partitions" in needs:
            if not self.clusterers:
                raise UsageError("this needs a clusterer, such as 'clusterers=[kmeans]'")
            self.settings.k.values(len(self.problems))
        if "views" in needs or "partitions" in needs:
            if not self.representations:
                raise UsageError("this needs a representation, such as 'representations=[ela]'")
            views.check(self)
        if "performance" in needs:
            from . import runs

            runs.check(self)

    @functools.cached_property
    def problems(self) -> Sequence[Problem]:
        problems = tuple(self.suite.problems())
        if not problems:
            raise UsageError("the suite has no problems")
        [(commonest, count)] = collections.Counter(each.id for each in problems).most_common(1)
        if count > 1:
            raise UsageError(f"the suite has {count} problems with the id {commonest!r}")
        return problems

    @property
    def samples(self) -> Iterator[tuple[Sequence[Problem], Samples]]:
        """The suite on the design, read from the cache one chunk of problems at a time."""
        return sampling.sample(self)

    @functools.cached_property
    def runs(self) -> Runs:
        from . import runs

        return runs.plan(self)

    @functools.cached_property
    def performance(self) -> Performance:
        from . import runs

        return runs.performance(self)

    @functools.cached_property
    def views(self) -> Mapping[str, views.View]:
        return views.make(self)

    @functools.cached_property
    def partitions(self) -> Mapping[str, partitions.Search]:
        return partitions.search(self)
