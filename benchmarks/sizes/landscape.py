"""Each clusterer, and the analyses and experiments of the landscape study."""

from pathlib import Path

import numpy as np
import pandas as pd

from . import Case, numbers

PROBLEMS = (200, 1000, 10_000)
CLUSTERERS = ("agglomerative", "kmeans", "spectral", "gmm", "birch", "sklearn")


def tables(problems: int, folder: Path, views: int, width: int) -> str:
    """A suite whose views and five algorithms' results are noisy images of 24 groups."""
    rng = np.random.default_rng(0)
    groups = rng.integers(24, size=problems)
    hidden = rng.normal(size=(24, 8))[groups] + 0.6 * rng.normal(size=(problems, 8))

    def write(name: str, columns: int, **labels: list[str]) -> None:
        values = np.tanh(hidden @ rng.normal(size=(8, columns)) / 4)
        frame = pd.DataFrame(rng.normal(values, 0.05)).add_prefix("column")
        frame.assign(**labels).to_csv(folder / "tables" / f"{name}.csv", index_label="problem")

    (folder / "tables").mkdir()
    for view in range(views):
        write(f"view{view}", width, group=[f"g{group}" for group in groups])
    write("results", 5)
    results = f"suite.performance={folder}/tables/results.csv suite.maximize=false"
    return f"+experiment=clustering k.max=100 suite=table suite.path={folder}/tables {results}"


def on_tables(name: str, views: int, width: int, overrides: str) -> Case:
    return Case(
        name,
        f"problems, {views} x {width} features",
        PROBLEMS,
        lambda size, folder: f"{tables(size, folder, views, width)} {overrides}",
    )


CASES = [
    *(on_tables(name, 1, 30, f"clusterers=[{name}]") for name in CLUSTERERS),
    on_tables("agreement", 3, 30, "clusterers=[birch] analyses=[agreement]"),
    on_tables("alignment", 3, 30, "clusterers=[birch] analyses=[alignment]"),
    on_tables("embedding", 1, 120, "clusterers=[] analyses=[embedding]"),
    Case(
        "+experiment=clustering",
        "problems in 4 dimensions",
        (24, 240, 2400),
        lambda size, _: (
            f"+experiment=clustering suite=bbob suite.dim=4 suite.instances={numbers(size // 24)}"
        ),
    ),
    Case(
        "+experiment=quick",
        "problems",
        (18, 72, 720),
        lambda size, _: (
            f"+experiment=quick suite.functions=[2,9,17] suite.instances={numbers(size // 18)}"
        ),
    ),
]
