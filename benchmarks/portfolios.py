"""The DE and PSO portfolios on affine problems, against pymoo and against ioh alone."""

import tempfile
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from framework import Settings, Study, component

from .timing import Ratio, cpu_seconds

GENERATIONS = 49
# Every function is in some blend. pymoo, whose time is its own overhead, gets every sixth blend.
SUITE = component("suites", "affine", instances=[1], alphas=[0.5])
PROBLEMS = SUITE.problems()[::12]
PYMOO_PROBLEMS = PROBLEMS[::6]


@attrs.frozen
class Subset:
    def problems(self) -> Any:
        return PROBLEMS

    def evaluate(self, problems: Any, X: np.ndarray) -> np.ndarray:
        return SUITE.evaluate(problems, X)


def _study(name: str, cache: str) -> Study:
    settings = Settings(runs=1, generations=GENERATIONS, workers=1, cache=Path(cache))
    return Study(
        suite=Subset(), optimizers={name: component("optimizers", name)}, settings=settings
    )


def _ours(name: str) -> None:
    """The whole path, from an empty cache to the table of results."""
    with tempfile.TemporaryDirectory() as cache:
        _ = _study(name, cache).performance


def _ioh_calls(name: str) -> list[tuple[Any, np.ndarray]]:
    """Both functions of each blend, with the very points of our runs in one batch."""
    import ioh

    calls = []
    with tempfile.TemporaryDirectory() as cache:
        for chunk in _study(name, cache).runs.trajectories(name):
            members = list(chunk.values())
            for row, problem in enumerate(members[0].problems):
                X = np.concatenate([each.X[row].reshape(-1, problem.dim) for each in members])
                first, second = (
                    ioh.get_problem(problem.metadata[role], 1, problem.dim)  # type: ignore[arg-type]
                    for role in ("first", "second")
                )
                calls += [(first, X), (second, X - first.optimum.x + second.optimum.x)]
    return calls


def _pymoo_algorithms(name: str) -> list[Any]:
    from pymoo.algorithms.soo.nonconvex.de import DE
    from pymoo.algorithms.soo.nonconvex.pso import PSO

    configurations = component("optimizers", name).built_in.values()
    if name == "de_portfolio":
        return [DE(variant=f"DE/{each.variant}", F=each.F, CR=each.CR) for each in configurations]
    return [
        PSO(
            w=each.w, c1=each.c1, c2=each.c2, adaptive=each.adaptive, initial_velocity=each.velocity
        )
        for each in configurations
    ]


def _pymoo(name: str) -> None:
    """pymoo evaluates each generation in one batch, through the same suite."""
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Blend(Problem):
        def _evaluate(self, X: np.ndarray, out: dict[str, Any], **_: Any) -> None:
            out["F"] = SUITE.evaluate([self.data["problem"]], X)[0]

    for problem in PYMOO_PROBLEMS:
        blend = Blend(n_var=problem.dim, xl=problem.lower[0], xu=problem.upper[0], problem=problem)
        for algorithm in _pymoo_algorithms(name):
            minimize(blend, algorithm, ("n_gen", GENERATIONS + 1), seed=0)


def _ratios(name: str) -> list[Ratio]:
    # These also compile our kernels and import pymoo, outside the timings.
    calls, _ = _ioh_calls(name), _pymoo_algorithms(name)
    ours = cpu_seconds(lambda: _ours(name), repeats=3)
    bare = cpu_seconds(lambda: [function(X) for function, X in calls], repeats=3)
    pymoo = cpu_seconds(lambda: _pymoo(name)) * len(PROBLEMS) / len(PYMOO_PROBLEMS)
    job = f"{name}, {sum(len(X) for _, X in calls) // 2:,} evaluations"
    scaled = f"pymoo, scaled from {len(PYMOO_PROBLEMS)} of the {len(PROBLEMS)} problems"
    return [
        Ratio(job=job, peer=scaled, ours=ours, theirs=pymoo, target=25),
        Ratio(job=job, peer="ioh alone, no optimiser", ours=ours, theirs=bare, target=1 / 1.5),
    ]


def measure() -> list[Ratio]:
    return [*_ratios("de_portfolio"), *_ratios("pso_portfolio")]
