"""Which optimiser wins where, at equal evaluations."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import attrs
import numpy as np
import pandas as pd

from framework import (
    Figure,
    Register,
    Section,
    Study,
    Table,
    UsageError,
    counted,
    hookimpl,
    one_of,
    some,
    within,
)
from framework.runs import Performance

from . import measures
from . import performance_figures as figures
from .base_functions import BaseFunctions
from .measures import Levels
from .ranking import Ranking, virtual_best

MOST_FUNCTIONS_DRAWN = 48


def _runs_table(performance: Performance) -> pd.DataFrame:
    made = problem, optimizer, run = (~np.isnan(performance.best)).nonzero()
    evaluations = performance.evaluations
    return pd.DataFrame(
        {
            "problem": np.array([each.id for each in performance.problems], dtype=object)[problem],
            "optimizer": np.array(performance.optimizers, dtype=object)[optimizer],
            "run": run,
            "evaluations": np.nan if evaluations is None else evaluations[made],
            "best": performance.signs[problem] * performance.best[made],
        }
    )


def _scores_table(ids: list[str], ranking: Ranking) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([ids, ranking.optimizers], names=["problem", "optimizer"])
    columns = {"score": ranking.scores.ravel(), "rank": ranking.ranks.ravel()}
    return pd.DataFrame(columns, index).reset_index()


def _leader(summary: pd.DataFrame, tests: pd.DataFrame, ranking: Ranking) -> str:
    best = summary.iloc[0]
    functions = counted(len(ranking.functions.names), "base function")
    if (summary["mean_rank"] == best["mean_rank"]).all():
        return "all optimisers have the same mean rank."
    name = best["optimizer"]
    a, b = tests["optimizer_a"] == name, tests["optimizer_b"] == name
    beaten = tests["different"] & ((a & (tests["a_wins"] > 0.5)) | (b & (tests["a_wins"] < 0.5)))
    rivals = tests["optimizer_b"].where(a, tests["optimizer_a"])[(a | b) & ~beaten].tolist()
    shown = f"is not shown to beat {some(rivals, 5)}" if rivals else "beats every other"
    verdict = f"Tested over {functions}, it {shown}."
    if len(tests) * ranking.functions.least_p_value > ranking.alpha:
        verdict = f"With only {functions}, no test could tell these optimisers apart."
    return (
        f"{name} ranks first (mean rank {best['mean_rank']:.2f} of {len(summary)}) and wins "
        f"{best['win_share']:.0%} of the problems. {verdict}"
    )


def _choice(ranking: Ranking, gains: pd.DataFrame, label: str) -> str:
    losses = ranking.sign * ranking.scores.mean(axis=0)
    single = some(list(itertools.compress(ranking.optimizers, losses == losses.min())))
    same = gains.iloc[0]
    opening = (
        f"The single best is {single}, with a mean {label} of {same['single_best']:.3g}. The "
        f"virtual best gains {same['gain']:.3g} on it"
    )
    if len(gains) == 1:
        return f"{opening}; with one run, there is no telling how much of that is luck."
    other = gains.iloc[1]
    span = f" ({1 - ranking.alpha:.0%} interval {other['low']:.3g} to {other['high']:.3g})"
    return (
        f"{opening}, and {other['gain']:.3g}{'' if pd.isna(other['low']) else span} when both are "
        "chosen on half the runs and scored on the rest."
    )


def _by_dimension(sections: Mapping[int, Section], said: Sequence[str]) -> Section:
    """One section, whose tables gain the column `dim`."""
    tables: dict[str, list[Table]] = {}
    drawn = []
    for dim, section in sections.items():
        for item in section.items:
            if isinstance(item, Table):
                frame = item.frame.assign(dim=dim)[["dim", *item.frame.columns]]
                tables.setdefault(item.name, []).append(attrs.evolve(item, frame=frame))
            elif isinstance(item, Figure):
                drawn.append(Figure(f"{item.name}_d{dim}", item.figure, f"{dim}-D. {item.caption}"))
    joined = [
        attrs.evolve(
            same[0],
            frame=pd.concat([each.frame for each in same], ignore_index=True),
            caption=f"In each dimension. {same[0].caption.partition('. ')[2] or same[0].caption}",
        )
        for same in tables.values()
    ]
    findings = [f"{dim}-D. {text}" for dim, each in sections.items() for text in each.findings]
    notes = dict.fromkeys(note for each in sections.values() for note in each.notes)
    return Section(
        title="Performance",
        findings=[*findings, *said],
        notes=["Problems of different dimension are scored apart.", *notes],
        items=[joined[0], *drawn, *joined[1:]],
    )


@attrs.frozen(kw_only=True)
class Comparison:
    """Optimisers at equal evaluations: scores, curves, ranks, single best and virtual best."""

    needs: ClassVar[tuple[str, ...]] = ("performance",)

    measure: str = attrs.field(default="precision", validator=one_of("precision", "auc", "ert"))
    target: float | None = attrs.field(default=None, validator=within(0))
    floor: float | None = attrs.field(default=None, validator=within(1e-300))
    ceiling: float | None = attrs.field(default=None, validator=within(0, 1e300))
    alpha: float = attrs.field(default=0.05, validator=within(1e-6, 0.5))

    def __attrs_post_init__(self) -> None:
        if self.floor is not None and self.ceiling is not None:
            Levels(floor=self.floor, ceiling=self.ceiling)

    def _levels(self, performance: Performance) -> Levels:
        unit = measures.unit(performance)
        return Levels(
            **{
                name: unit * default if getattr(self, name) is None else getattr(self, name)
                for name, default in attrs.asdict(Levels()).items()
            }
        )

    def _measure(self, performance: Performance, levels: Levels) -> measures.Measure:
        if self.measure == "auc":
            return measures.area_under_curve(performance, levels.floor, levels.ceiling)
        if self.measure == "ert":
            return measures.expected_running_time(performance, levels.target)
        if performance.measure:
            return measures.as_given(performance)
        return measures.final_precision(performance, levels.floor)

    def _notes(self, performance: Performance, ranking: Ranking, levels: Levels) -> Iterator[str]:
        unknown = sum(each.optimum is None for each in performance.problems)
        if unknown and not performance.measure:
            yield (
                f"The optimum of {counted(unknown, 'problem')} is unknown, so precision is "
                "measured from an estimate: as far below the best run as the second lies above."
            )
        if left_out := len(performance.problems) - len(ranking.scores):
            yield (
                f"{counted(left_out, 'problem')} left out, as some optimiser has no run there or "
                "none found a finite value."
            )
        if self.measure == "ert":
            unsolved = ~(performance.precision <= levels.target).any(axis=2)
            yield (
                f"No run reached the target in {unsolved.mean():.0%} of the pairs of problem and "
                f"optimiser. These count as {measures.UNSOLVED_PENALTY} times the evaluations of "
                "all runs; analyses.performance.target= sets the target."
            )
        elif not performance.measure:
            yield f"A precision of {levels.floor:g} counts as solved: runs that reach it tie there."
        yield (
            "Problems that share a base function are not independent, so tests and intervals "
            "leave out one base function at a time (the jackknife)."
        )

    def _curves(
        self, performance: Performance, compared: np.ndarray, levels: Levels
    ) -> list[Table | Figure]:
        if performance.curves is None or performance.budget is None:
            return []
        progress = measures.progress(performance, compared, levels.floor, levels.ceiling)
        mean = "Convergence: the best precision so far, as a mean over problems and runs."
        ecdf = (
            f"The ECDF of running times, over all runs and {measures.TARGETS} target precisions "
            f"from {levels.ceiling:g} to {levels.floor:g}."
        )
        return [
            figures.curves(progress, "log10_precision", "convergence", "log10 precision", mean),
            figures.curves(progress, "targets_reached", "ecdf", "share of targets reached", ecdf),
            Table("curves", progress, "The points of both curves.", shown=False),
        ]

    def analyse(self, study: Study) -> Section:
        whole = study.performance
        if len(whole.budgets) < 2:
            return self._section(whole)
        parts = {
            dim: whole.on([problem for problem in whole.problems if problem.dim == dim])
            for dim in whole.budgets
        }
        sections = {dim: self._section(attrs.evolve(part, notes=())) for dim, part in parts.items()}
        return _by_dimension(sections, whole.notes)

    def _section(self, performance: Performance) -> Section:
        levels = self._levels(performance)
        solvable = np.isfinite(performance.best).any(axis=(1, 2))
        if not solvable.any():
            raise UsageError("no run found a finite value, so the optimizers cannot be compared")
        measure = self._measure(performance, levels).only(solvable)
        scores = measure.score(slice(None))
        if not (compared := ~np.isnan(scores).any(axis=1)).any():
            raise UsageError("no problem has runs of every optimizer, so they cannot be compared")
        problems = list(itertools.compress(performance.problems, compared))
        functions = BaseFunctions.of(problems)
        ranking = Ranking(
            performance.optimizers, scores[compared], measure.sign, functions, self.alpha
        )
        summary = ranking.summary()
        at = f"At {counted(performance.budget, 'evaluation')}" if performance.budget else "Overall"
        caption = (
            f"{at}, on {counted(len(problems), 'problem')}. The score is the mean {measure.label} "
            f"({'lower' if measure.sign > 0 else 'higher'} is better), with its "
            f"{1 - self.alpha:.0%} interval."
        )
        items: list[Table | Figure] = [Table("summary", summary, caption, headline=True)]
        if len(summary) == 1:
            name, score = summary.loc[0, ["optimizer", "score"]]
            findings = [f"{at}, {name} has a mean {measure.label} of {score:.3g}."]
        else:
            tests, by_function = ranking.tests(), ranking.by_function()
            gains = virtual_best(measure, performance.problems, self.alpha)
            findings = [
                f"{at} and by {measure.label}, {_leader(summary, tests, ranking)}",
                _choice(ranking, gains, measure.label),
            ]
            items.append(figures.critical_difference(summary, tests, self.alpha))
            if len(by_function) <= MOST_FUNCTIONS_DRAWN:
                items.append(figures.where(by_function[summary["optimizer"]]))
            items += [
                Table("virtual_best", gains, "The gain from choosing an optimiser by problem."),
                Table("tests", tests, "Every pair's test, with Holm's correction.", shown=False),
                Table("functions", by_function.reset_index(), "Ranks by function.", shown=False),
            ]
        by_problem = _scores_table([each.id for each in problems], ranking)
        return Section(
            title="Performance",
            findings=[*findings, *performance.notes],
            notes=list(self._notes(performance, ranking, levels)),
            items=[
                *items,
                *self._curves(performance, compared, levels),
                Table("scores", by_problem, "Each score and rank.", shown=False),
                Table("runs", _runs_table(performance), "Each run's best value.", shown=False),
            ],
        )


@hookimpl
def register_analyses(register: Register) -> None:
    register("performance", Comparison)
