"""`rqa` against pyunicorn and AccRQA, on as many plots of the same size.

Neither peer has line measures for cross plots, so each makes recurrence plots of single
individuals instead. They are timed on some of the 191 plots, and the time is scaled up. AccRQA
reads one series only, so a delay embedding gives its states the same dimension. It gets all
thresholds and lengths at once.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import framework
from framework.runs import Trajectories

from .timing import Ratio, cpu_seconds

CASES = [("pso", 2), ("gwo", 2), ("sga", 2), ("random_search", 2), ("pso", 10)]
FUNCTIONS = (1, 8, 15, 21)
PLOTS = 191
TIMED_INDIVIDUALS = 6
SHARES = np.arange(5, 31, 5) / 100
LENGTHS = np.array([2, 4, 8, 16], dtype=np.int32)
TARGET = 20


def record(optimizer: str, dim: int) -> Trajectories:
    """Ten runs of 20 individuals for 50 generations on a few functions."""
    with tempfile.TemporaryDirectory() as cache:
        study = framework.Study(
            suite=framework.component(
                "suites", "bbob", dim=dim, functions=FUNCTIONS, instances=[1]
            ),
            optimizers={optimizer: framework.component("optimizers", optimizer)},
            settings=framework.Settings(cache=Path(cache), workers=1),
        )
        [chunk] = study.runs.trajectories(optimizer)
    return chunk[optimizer]


def run_pyunicorn(paths: list[np.ndarray]) -> None:
    from pyunicorn.timeseries import RecurrencePlot

    for path in paths:
        for radius in SHARES * 10 * np.sqrt(path.shape[1]):
            plot = RecurrencePlot(path, metric="euclidean", threshold=radius, silence_level=2)
            plot.recurrence_rate()
            plot.max_diaglength()
            for length in LENGTHS:
                plot.determinism(length)
                plot.diag_entropy(length)
                plot.laminarity(length)
                plot.trapping_time(length)


def run_accrqa(paths: list[np.ndarray]) -> None:
    import accrqa

    one = np.ones(1, dtype=np.int32)
    options = {
        "distance_type": accrqa.accrqaDistance("euclidean"),
        "comp_platform": accrqa.accrqaCompPlatform("cpu"),
        "tidy_data": False,
    }
    for path in paths:
        dim = path.shape[1]
        series = np.append(path[:, 0], path[: dim - 1, 0])
        for measures in (accrqa.DET, accrqa.LAM):
            measures(series, one, one * dim, LENGTHS, SHARES * 10 * np.sqrt(dim), **options)


def measure() -> list[Ratio]:
    rqa, ratios = framework.component("representations", "rqa"), []
    for optimizer, dim in CASES:
        runs = record(optimizer, dim)
        ours = cpu_seconds(partial(rqa.describe, runs), repeats=3) / len(FUNCTIONS)
        paths = [X[:, 1:, k].reshape(-1, dim) for X in runs.X for k in range(TIMED_INDIVIDUALS)]
        for peer, run in (("pyunicorn", run_pyunicorn), ("AccRQA", run_accrqa)):
            run(paths[:1])
            theirs = cpu_seconds(partial(run, paths), repeats=2) * PLOTS / len(paths)
            job = f"rqa, 288 features of {optimizer} in {dim} dimensions"
            ratios.append(Ratio(job=job, peer=peer, ours=ours, theirs=theirs, target=TARGET))
    return ratios
