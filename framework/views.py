"""Views: tables with one row for each problem, made by the study's representations."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import pandas as pd

from . import describing, sampling
from .preparation import Preparation
from .wording import counted, some

if TYPE_CHECKING:
    from .data import Features, Problem
    from .study import Study


@attrs.frozen(eq=False, slots=False)
class View:
    """`frame` is indexed by problem id. `notes` are sentences on how its values came about."""

    name: str
    frame: pd.DataFrame
    scaling: str
    notes: Sequence[str] = ()

    @functools.cached_property
    def preparation(self) -> Preparation:
        return Preparation.fit(self.frame, self.scaling, self.name)

    @functools.cached_property
    def scaled(self) -> np.ndarray:
        """Finite and scaled, as clusterers and maps take it."""
        return self.preparation.transform(self.frame)


def assemble(
    study: Study,
    name: str,
    chunks: Iterable[tuple[Sequence[Problem], Features]],
    notes: Sequence[str] = (),
) -> View:
    """Join chunks of features into a view, and word their reasons."""
    frames = []
    reasons: dict[str, list[str]] = collections.defaultdict(list)
    for problems, features in chunks:
        ids = pd.Index([problem.id for problem in problems], name="problem")
        frames.append(pd.DataFrame(features.values, index=ids, columns=list(features.names)))
        for reason, rows in features.reasons.items():
            reasons[reason] += [problems[row].id for row in rows]
    explained = [
        f"{name}, {counted(len(ids), 'problem')} ({some(ids)}): {reason}."
        for reason, ids in reasons.items()
    ]
    return View(name, pd.concat(frames), study.settings.scaling, [*notes, *explained])


def _needs_runs(representation: Any) -> bool:
    return getattr(representation, "needs", "samples") == "runs"


def _sampled(study: Study, representation: Any) -> Study:
    design = getattr(representation, "design", None)
    return study.derive(design=design) if design else study


def _reader(study: Study, representation: Any, X: np.ndarray) -> Any:
    return describing.bind(representation, X, study.settings.design, study.settings.device)


def check(study: Study) -> None:
    """Refuse views that cannot be made, such as a network without weights for the design."""
    for representation in study.representations.values():
        if _needs_runs(representation):
            study.require("performance")
            continue
        design = _sampled(study, representation).settings.design
        for box in dict.fromkeys((problem.lower, problem.upper) for problem in study.problems):
            describing.bind(representation, design.points(*box), design, study.settings.device)


def _from_samples(study: Study, name: str, representation: Any) -> View:
    chunks = list(sampling.sample(study))
    jobs = [(_reader(study, representation, samples.X), samples) for _, samples in chunks]
    readers = [reader for reader, _ in jobs]
    for reader in readers:
        study.engine.record_inputs(reader)
    results = map(describing.unpack, study.compute(name, describing.describe_job, jobs))
    notes = dict.fromkeys(f"{name}: {each.note}" for each in readers if getattr(each, "note", ""))
    return assemble(
        study, name, zip((problems for problems, _ in chunks), results, strict=True), list(notes)
    )


def make(study: Study) -> dict[str, View]:
    """Every view, by name."""
    views: list[View] = []
    for name, representation in study.representations.items():
        if _needs_runs(representation):
            from .runs import views_from_runs

            views += views_from_runs(study, name, representation)
        else:
            views.append(_from_samples(_sampled(study, representation), name, representation))
    return {view.name: view for view in views}
