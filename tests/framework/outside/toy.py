"""A plugin file with one job a problem, which logs its jobs and can be held in mid-run."""

import os
import time
from pathlib import Path
from typing import ClassVar

import attrs
import numpy as np

import framework

FREE_PROBLEMS = 4


@attrs.frozen(kw_only=True)
class Slopes:
    """Twelve functions of two variables."""

    def problems(self):
        box = {"lower": (-5.0, -5.0), "upper": (5.0, 5.0)}
        return [framework.Problem(id=str(n), group=str(n % 3), **box) for n in range(12)]

    def evaluate(self, problems, X):
        return np.array([np.abs(X - int(p.id) / 4).sum(axis=1) ** int(p.group) for p in problems])


@attrs.frozen(kw_only=True)
class Logged:
    """Moments of the values. Later problems wait while the file `gate` exists."""

    needs: ClassVar[str] = "objective"

    power: int = attrs.field(default=1, validator=framework.within(1))

    def describe(self, samples, objective):
        folder = Path(os.environ["TOY_FOLDER"])
        with (folder / "log").open("a") as log:
            log.write(f"{os.getpid()} {objective.problem.id}\n")
        while int(objective.problem.id) >= FREE_PROBLEMS and (folder / "gate").exists():
            time.sleep(0.02)
        y = samples.Y**self.power
        return framework.Features(["mean", "sd"], np.array([[y.mean(), y.std()]]))


@attrs.frozen(kw_only=True)
class Means:
    """Each view's mean, and the seed."""

    needs: ClassVar[tuple[str, ...]] = ("views",)

    def analyse(self, study):
        import pandas as pd

        rows = [
            (name, view.scaled.mean(), study.settings.seed) for name, view in study.views.items()
        ]
        table = pd.DataFrame(rows, columns=["view", "mean", "seed"])
        return framework.Section(
            title="Means", items=[framework.Table("all", table, "", headline=True)]
        )


@framework.hookimpl
def register_suites(register):
    register("slopes", Slopes)


@framework.hookimpl
def register_representations(register):
    register("logged", Logged)


@framework.hookimpl
def register_analyses(register):
    register("means", Means)
