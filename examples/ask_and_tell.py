"""CMA-ES from the `cmaes` package as an optimiser, compared with random search.

Run it with `python examples/ask_and_tell.py`.
"""

import attrs
import numpy as np

import framework


@attrs.frozen(kw_only=True)
class Cma:
    """CMA-ES from the cmaes package, begun at the best of the start population."""

    sigma: float = 0.2

    def solve(self, run):
        from cmaes import CMA

        cma = CMA(
            mean=run.start[run.evaluate(run.start).argmin()],
            sigma=self.sigma * (run.upper - run.lower).mean(),
            bounds=np.column_stack([run.lower, run.upper]),
            population_size=run.population,
            seed=run.seed,
        )
        for _ in range(run.generations):
            X = [cma.ask() for _ in range(run.population)]
            cma.tell(list(zip(X, run.evaluate(X), strict=True)))


@framework.hookimpl
def register_optimizers(register):
    register("cma", Cma)


if __name__ == "__main__":
    study = framework.Study(
        suite=framework.component("suites", "bbob", dim=5, functions=[1, 8], instances=[1]),
        optimizers={"cma": Cma(), "random": framework.component("optimizers", "random_search")},
        settings=framework.Settings(runs=3, workers=1),
    )
    print(study.performance.optimizers, np.median(study.performance.precision, axis=2), sep="\n")
