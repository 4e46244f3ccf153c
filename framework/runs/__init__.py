"""Runs of optimisers: their contract, and what a study learns from them."""

from .batch import FAILED, Batch, Run
from .checks import check
from .contract import LockStepOptimizer, Optimizer
from .measuring import performance
from .planning import Entrant, Runs, plan
from .results import Curves, Performance
from .trajectories import Trajectories
from .viewing import views_from_runs

__all__ = [
    "FAILED",
    "Batch",
    "Curves",
    "Entrant",
    "LockStepOptimizer",
    "Optimizer",
    "Performance",
    "Run",
    "Runs",
    "Trajectories",
    "check",
    "performance",
    "plan",
    "views_from_runs",
]
