"""Each optimiser, alone in a run, and their comparison."""

from pathlib import Path

from . import Case, numbers

JAYA = Path(__file__).parents[2] / "examples" / "jaya.py"
ALONE = "+experiment=performance suite.dim=7 suite.instances=[6]"
OPTIONS = {
    "pygmo": "optimizers.pygmo.algorithm=sade",
    "python": f"optimizers.python.target={JAYA}:jaya",
}


def _alone(name: str, usual: int) -> Case:
    """A size is a number of runs on the 24 functions together, of 50 generations each."""
    command = f"{ALONE} optimizers=[{name}] {OPTIONS.get(name, '')}"
    sizes = (24, 24 * usual, 240 * usual)
    return Case(
        f"optimizers=[{name}]",
        "runs in 7 dimensions",
        sizes,
        lambda n, _: f"{command} runs={n // 24}",
    )


CASES = [
    *(_alone(name, 3) for name in ("pso", "gwo", "sga", "cmaes", "pygmo", "python", "bobyqa")),
    _alone("random_search", 30),
    _alone("de_portfolio", 3),
    _alone("pso_portfolio", 3),
    Case(
        "+experiment=performance",
        "problems in 7 dimensions, 2 runs",
        (24, 48, 480),
        lambda size, _: (
            f"+experiment=performance suite.dim=7 suite.instances={numbers(size // 24)} runs=2"
        ),
    ),
]
