"""Each suite, with the cheapest view or the comparison that its data allow."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import Case, numbers

FEATURES = "+experiment=features representations.ela.groups=[ela_distr]"
DIM, POINTS = 7, 350
VARIABLES = [f"x{number}" for number in range(1, DIM + 1)]


def _random(columns: list[str], **keys: int) -> pd.DataFrame:
    """Random numbers in `columns`, with a row for each combination of the keys' values."""
    index = pd.MultiIndex.from_product([range(count) for count in keys.values()], names=list(keys))
    return pd.DataFrame(np.random.default_rng(0).random((len(index), len(columns))), index, columns)


def _named(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]


def _python(points: int, folder: Path) -> str:
    (folder / "mine.py").write_text("def f(x):\n    return x @ x\n")
    return (
        f"{FEATURES} suite=python suite.target={folder}/mine.py:f suite.journal={folder}/journals "
        f"suite.lower=0 suite.upper=1 suite.dim={DIM} design.size={points}"
    )


def _samples(rows: int, folder: Path) -> str:
    _random([*VARIABLES, "y"], problem=rows // POINTS, point=POINTS).to_csv(folder / "t.csv")
    return f"{FEATURES} suite=samples suite.path={folder}/t.csv"


def _table(problems: int, folder: Path) -> str:
    _random(_named("feature_", 80) + _named("algo_", 8), problem=problems).to_csv(folder / "t.csv")
    return f"+experiment=performance suite=table suite.path={folder}/t.csv suite.maximize=false"


def _aslib(instances: int, folder: Path) -> str:
    import arff

    keys = {"instance_id": instances, "repetition": 1}
    tables = {
        "feature_values": _random(_named("f", 80), **keys),
        "algorithm_runs": _random(["time"], **keys, algorithm=8).assign(runstatus="ok"),
    }
    for name, table in tables.items():
        flat = table.reset_index()
        kinds = [(each, ["ok"] if each == "runstatus" else "NUMERIC") for each in flat]
        header = arff.dumps({"relation": name, "attributes": kinds})
        (folder / f"{name}.arff").write_text(header + flat.to_csv(header=False, index=False))
    (folder / "description.txt").write_text(
        "performance_measures: time\nmaximize: false\nperformance_type: runtime\n"
    )
    return f"+experiment=performance suite=aslib suite.path={folder}"


def _logs(rows: int, folder: Path) -> str:
    import ioh

    rng = np.random.default_rng(0)
    for name in "ab":
        always = [ioh.logger.trigger.ALWAYS]
        logger = ioh.logger.Analyzer(
            always, root=f"{folder}/logs", algorithm_name=name, store_positions=True
        )
        for run in range(rows // 2000):
            problem: Any = ioh.get_problem(1 + run % 24, 1 + run // 24, DIM)
            problem.attach_logger(logger)
            problem(rng.uniform(-5, 5, (1000, DIM)))
            problem.reset()
        logger.close()
    return f"+experiment=performance suite=logs suite.path={folder}/logs suite.population=20"


def _runs(rows: int, folder: Path) -> str:
    keys = {"optimizer": 2, "problem": rows // 5000, "run": 5, "generation": 25, "individual": 20}
    _random([*VARIABLES, "y"], **keys).to_csv(folder / "t.csv")
    return f"+experiment=performance suite=runs suite.path={folder}/t.csv"


def _generated(name: str, sizes: tuple[int, ...], options: str, each_instance: int = 1) -> Case:
    def command(size: int, _: Path) -> str:
        given = options.format(count=size, instances=numbers(size // each_instance))
        return f"{FEATURES} suite={name} suite.dim={DIM} {given}"

    return Case(f"suite={name}", f"problems in {DIM} dimensions", sizes, command)


INSTANCES = "suite.instances={instances}"
CASES = [
    _generated("affine", (1656, 8280, 82_800), INSTANCES, each_instance=1656),
    _generated("bbob", (24, 480, 4800), INSTANCES, each_instance=24),
    _generated("many_affine", (50, 500, 5000), INSTANCES),
    _generated("random", (100, 1000, 10_000), "suite.count={count}"),
    Case("suite=python", "evaluations", (100, 2000, 20_000), _python),
    Case("suite=samples", "rows", (3500, 70_000, 700_000), _samples),
    Case("suite=table", "problems", (200, 5000, 50_000), _table),
    Case("suite=aslib", "instances", (200, 5000, 50_000), _aslib),
    Case("suite=logs", "rows", (10_000, 100_000, 1_000_000), _logs),
    Case("suite=runs", "rows", (10_000, 100_000, 1_000_000), _runs),
]
