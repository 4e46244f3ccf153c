"""Views: tables with one row for each problem, made by the study's representations."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import pandas as pd

from . import describing
from .data import Features
from .errors import UsageError
from .keys import fingerprint
from .preparation import MOST_MISSING, Preparation
from .probing import probe_job
from .supply import evaluating
from .wording import counted, some

if TYPE_CHECKING:
    from .data import Problem
    from .study import Study

MOST_POINTS = 50_000
"""In one sample."""


@attrs.frozen(eq=False, slots=False)
class View:
    """`frame` is indexed by problem id. `notes` are sentences on how its values came about.

    A view made of others keeps them in `sources`, and its representation in `combiner`.
    """

    name: str
    frame: pd.DataFrame
    scaling: str
    notes: Sequence[str] = ()
    sources: Sequence[View] = ()
    combiner: Any = None

    @classmethod
    def combining(cls, name: str, combiner: Any, sources: Sequence[View]) -> View:
        """What a representation with `needs = "views"` makes of them. It is not scaled again."""
        ids = sources[0].frame.index
        described = ids[~ids.isin([each for view in sources for each in view.undescribed])]
        frame = _combined(combiner, sources, described if len(described) > 1 else ids)
        note = f"{name} is made of {some([view.name for view in sources], 8)}, filled and scaled."
        return cls(name, frame, "none", [note], tuple(sources), combiner)

    @functools.cached_property
    def cache_key(self) -> str:
        values = self.frame.to_numpy(dtype=np.float64)
        return fingerprint(values, self.scaling, self.sources, self.combiner)

    def fitted_on(self, rows: np.ndarray) -> np.ndarray:
        """Like `scaled`, but whatever is fitted, fusion too, learns from these rows alone."""
        return self._prepared(self.frame.index[rows]).to_numpy()

    def _prepared(self, training: pd.Index) -> pd.DataFrame:
        frame = self.frame
        if self.sources:
            frame = _combined(self.combiner, self.sources, training).loc[frame.index]
        fitted = Preparation.fit(frame.loc[training], self.scaling, self.name)
        return pd.DataFrame(fitted.transform(frame), frame.index, fitted.medians.index)

    @functools.cached_property
    def preparation(self) -> Preparation:
        return Preparation.fit(self.frame, self.scaling, self.name)

    @functools.cached_property
    def scaled(self) -> np.ndarray:
        """Finite and scaled, as clusterers and maps take it."""
        return self.preparation.transform(self.frame)

    @property
    def undescribed(self) -> pd.Index:
        """The problems that lack most of the features that the others have."""
        missing = ~np.isfinite(self.frame.to_numpy(dtype=np.float64))
        present = ~missing.all(axis=1)
        if not present.any():
            return self.frame.index
        # The fuller half sets the standard, even if most problems are unusable.
        counts = missing.sum(axis=1)
        fuller = counts <= (counts[present].min() + counts[present].max()) / 2
        usual = missing[fuller].mean(axis=0) <= MOST_MISSING
        return self.frame.index[missing[:, usual].sum(axis=1) > MOST_MISSING * usual.sum()]


def _combined(combiner: Any, sources: Sequence[View], training: pd.Index) -> pd.DataFrame:
    ids, prepared = (
        sources[0].frame.index,
        {view.name: view._prepared(training) for view in sources},
    )
    features = describing.checked(
        combiner.describe(prepared, ids.isin(training)), len(ids), combiner
    )
    return pd.DataFrame(features.values, index=ids, columns=list(features.names))


def assemble(study: Study, name: str, chunks: Iterable[tuple[Sequence[Problem], Features]]) -> View:
    """Join chunks of features into a view of all the study's problems, and word their reasons."""
    frames = []
    reasons: dict[str, list[str]] = collections.defaultdict(list)
    for problems, features in chunks:
        ids = pd.Index([problem.id for problem in problems], name="problem")
        frames.append(pd.DataFrame(features.values, index=ids, columns=list(features.names)))
        for reason, rows in features.reasons.items():
            reasons[reason] += [problems[row].id for row in rows]
    if not frames:
        raise UsageError(f"{name} has nothing to describe: no problem has 2 finite values")
    frame = pd.concat(frames)
    everyone = pd.Index([problem.id for problem in study.problems], name="problem")
    if absent := everyone.difference(frame.index, sort=False).tolist():
        reasons["there are no usable data, so there are no features"] = absent
    explained = [
        f"{name}, {counted(len(ids), 'problem')} ({some(ids)}): {reason}."
        for reason, ids in reasons.items()
    ]
    return View(name, frame.reindex(everyone), study.settings.scaling, explained)


def needs(representation: Any) -> str:
    """What it is made from: "samples", "runs", "objective", "problems" or "views"."""
    return getattr(representation, "needs", "samples")


def _sampled(study: Study, representation: Any) -> Study:
    design = getattr(representation, "design", None)
    return study.derive(design=design) if design else study


def _reader(study: Study, representation: Any, X: np.ndarray) -> Any:
    design = None if study.supply and study.supply.samples else study.settings.design
    return describing.bind(representation, X, design, study.settings.device)


def _designs(study: Study) -> Iterable[np.ndarray]:
    """The points of each sample, without evaluating any."""
    if study.supply and study.supply.samples:
        for problems, samples in study.samples:
            if len(samples.X) > MOST_POINTS:
                raise UsageError(
                    f"a sample holds at most {MOST_POINTS:,} points, and that of "
                    f"{problems[0].id} has {len(samples.X):,}; use a random subset of them"
                )
            yield samples.X
        return
    design = study.settings.design
    for box in dict.fromkeys((each.lower, each.upper) for each in evaluating(study).problems):
        if (count := design.count(len(box[0]))) > MOST_POINTS:
            raise UsageError(
                f"a sample holds at most {MOST_POINTS:,} points, not {count:,}; lower design.size="
            )
        yield design.points(*box)


def _unknown_view(name: str, wanted: str, known: Iterable[str]) -> UsageError:
    return UsageError(f"{name} cannot be made of {wanted!r}; choose from: {', '.join(known)}")


def check(study: Study) -> None:
    """Refuse views that cannot be made, such as a network without weights for the design."""
    plain = [name for name, each in study.representations.items() if needs(each) != "views"]
    plain += study.supply.views if study.supply else ()
    if not plain:
        raise UsageError("this needs a representation, such as 'representations=[ela]'")
    for name, representation in study.representations.items():
        need = needs(representation)
        if need != "views" and study.supply and (lack := study.supply.lacks(need)):
            advice = "; try 'representations=[rqa]'" if study.supply.trajectories else ""
            raise UsageError(f"the representation {name} cannot be made: {lack}{advice}")
        if study.supply and name in study.supply.views:
            raise UsageError(f"the suite has a view of its own called {name}; rename its file")
        if need == "runs":
            study.require("runs")
        elif need == "views":
            for wanted in getattr(representation, "views", ()):
                # The optimisers' part of a name such as rqa.pso is known only later.
                if wanted not in plain and wanted.partition(".")[0] not in plain:
                    raise _unknown_view(name, wanted, plain)
        elif need != "problems":
            sampled = _sampled(study, representation)
            for X in _designs(sampled):
                _reader(sampled, representation, X)


def _from_samples(study: Study, name: str, representation: Any) -> View:
    chunks = [chunk for chunk in study.samples if np.isfinite(chunk[1].Y).sum(axis=1).max() >= 2]
    jobs = [(_reader(study, representation, samples.X), samples) for _, samples in chunks]
    readers = [reader for reader, _ in jobs]
    for reader in readers:
        study.engine.record_inputs(reader)
    results = map(describing.unpack, study.compute(name, describing.describe_job, jobs))
    study.notes.extend(f"{name}: {each.note}" for each in readers if getattr(each, "note", ""))
    return assemble(study, name, zip((problems for problems, _ in chunks), results, strict=True))


def _from_objectives(study: Study, name: str, representation: Any) -> View:
    suite = evaluating(study).suite
    jobs = [
        (representation, suite, problem, attrs.evolve(samples, Y=y[None]))
        for problems, samples in study.samples
        for problem, y in zip(problems, samples.Y, strict=True)
        if np.isfinite(y).sum() >= 2
    ]
    results = map(describing.unpack, study.compute(name, probe_job, jobs))
    return assemble(study, name, zip(([job[2]] for job in jobs), results, strict=True))


def _supplied(study: Study, name: str, frame: pd.DataFrame) -> View:
    problems = [problem for problem in study.problems if problem.id in frame.index]
    values = frame.loc[[problem.id for problem in problems]].to_numpy(dtype=np.float64)
    return assemble(study, name, [(problems, Features(list(frame.columns), values))])


def _from_views(study: Study, name: str, combiner: Any, views: Sequence[View]) -> list[View]:
    known = {view.name: view for view in views}
    wanted = getattr(combiner, "views", ()) or list(known)
    if unknown := [each for each in wanted if each not in known]:
        raise _unknown_view(name, unknown[0], known)
    if len(wanted) < 2:
        study.notes.append(f"The view {name} is left out, as it needs two others or more.")
        return []
    return [View.combining(name, combiner, [known[each] for each in wanted])]


def make(study: Study) -> dict[str, View]:
    """Every view, by name: the suite's own, the representations', then those made of views."""
    own = study.supply.views if study.supply else {}
    views = [_supplied(study, name, frame) for name, frame in own.items()]
    representation: Any
    for name, representation in study.representations.items():
        need = needs(representation)
        if need == "runs":
            from .runs import views_from_runs

            views += views_from_runs(study, name, representation)
        elif need == "problems":
            views.append(
                assemble(study, name, [(study.problems, representation.describe(study.problems))])
            )
        elif need != "views":
            maker = _from_objectives if need == "objective" else _from_samples
            views.append(maker(_sampled(study, representation), name, representation))
    plain = tuple(views)
    for name, representation in study.representations.items():
        if needs(representation) == "views":
            views += _from_views(study, name, representation, plain)
    return {view.name: view for view in views}
