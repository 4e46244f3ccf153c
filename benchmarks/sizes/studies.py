"""The behaviour, multi-view, selection and recommendation studies.

Runs are short and views come from files, so that most of the time is the analyses' own.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from . import Case, numbers

SHORT_RUNS = "suite.dim=3 runs=4 generations=15 population=8"


def tables(size: int, folder: Path, widths: tuple[int, ...], optimizers: int = 0) -> str:
    """Noisy views of one hidden structure in 30 groups, and results that follow it."""
    rng = np.random.default_rng(0)
    groups = np.arange(size) % 30
    hidden = rng.normal(size=(30, 6))[groups] + rng.normal(size=(size, 6))

    def columns(count: int, prefix: str) -> pd.DataFrame:
        signal = np.tanh(hidden @ rng.normal(size=(6, count)) / 3)
        return pd.DataFrame(signal + rng.normal(size=signal.shape) / 5).add_prefix(prefix)

    names = pd.DataFrame({"problem": [f"p{row}" for row in range(size)], "group": groups})
    results = columns(optimizers, "algo_")
    for width in widths:
        table = pd.concat([names, columns(width, "x"), results], axis="columns")
        table.round(5).to_csv(folder / f"view{width}.csv", index=False)
    return f"suite=table suite.path={folder} suite.maximize=false"


CASES = [
    Case(
        "+experiment=behaviour",
        "problems in 3 dimensions, short runs",
        (18, 48, 480),
        lambda size, _: (
            f"+experiment=behaviour {SHORT_RUNS} suite.functions=[1,4,9,12,17,22] "
            f"suite.instances={numbers(size // 6)} representations=[rqa,ela] analyses=[behaviour]"
        ),
    ),
    Case(
        "+experiment=novelty",
        "confirming problems, short runs",
        (24, 96, 960),
        lambda size, _: (
            f"+experiment=novelty {SHORT_RUNS} optimizers=[de_portfolio] "
            "optimizers.de_portfolio.configurations=[de2] optimizers.de_portfolio.population=8 "
            f"suite.instances={numbers(size // 24)} analyses=[novelty] "
            f"analyses.novelty.confirming={size}"
        ),
    ),
    Case(
        "bias",
        "short runs in 8 dimensions",
        (50, 500, 5000),
        lambda size, _: (
            "optimizers=[sga,random_search] generations=15 population=8 analyses=[bias] "
            f"analyses.bias.dim=8 analyses.bias.runs={size}"
        ),
    ),
    Case(
        "+experiment=multiview",
        "problems in 3 views, no consensus",
        (200, 2000, 20_000),
        lambda size, folder: (
            f"+experiment=multiview {tables(size, folder, (9, 35, 120))} clusterers=[]"
        ),
    ),
    Case(
        "+experiment=selection",
        "problems in 2 views, 7 optimisers",
        (60, 300, 3000),
        lambda size, folder: f"+experiment=selection {tables(size, folder, (9, 35), 7)}",
    ),
    Case(
        "+experiment=recommend",
        "points in 10 dimensions",
        (50, 200, 2000),
        lambda size, _: f"+experiment=recommend suite.dim=10 design.size={size}",
    ),
    Case(
        "+experiment=reference",
        "evaluations in 3 dimensions",
        (10, 50, 500),
        lambda size, _: (
            f"+experiment=reference analyses.reference.dims=[3] analyses.reference.longest={size}"
        ),
    ),
]
