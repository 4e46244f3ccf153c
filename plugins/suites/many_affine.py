"""ioh's MA-BBOB generator (Vermetten, Ye, Bäck and Doerr, "MA-BBOB: A problem generator ...")."""

import functools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from framework import Problem, Register, hookimpl

from . import functions as bbob


@functools.lru_cache(maxsize=64)
def _generated(number: int, dim: int) -> Any:
    import ioh

    return ioh.problem.ManyAffine(number, dim)


@attrs.frozen(kw_only=True)
class ManyAffine:
    """Random weighted blends of several BBOB functions (MA-BBOB), grouped by the heaviest."""

    dim: int = attrs.field(default=10, validator=bbob.valid_dim)
    instances: tuple[int, ...] = attrs.field(
        default=tuple(range(1, 1001)), converter=tuple, validator=bbob.valid_instances
    )

    def problems(self) -> list[Problem]:
        return [self._problem(number) for number in self.instances]

    def _problem(self, number: int) -> Problem:
        generated = _generated(number, self.dim)
        weights = np.array(generated.weights)
        heaviest_first = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        parents = tuple(f"f{index + 1}" for index in heaviest_first)
        return Problem(
            id=f"ma{number}",
            group=parents[0],
            parents=parents,
            optimum=generated.optimum.y,
            metadata={"instance": number, "functions": " ".join(parents)},
            **bbob.box(self.dim),
        )

    def evaluate(self, problems: Sequence[Problem], X: np.ndarray) -> np.ndarray:
        return np.array([_generated(each.metadata["instance"], each.dim)(X) for each in problems])


@hookimpl
def register_suites(register: Register) -> None:
    register("many_affine", ManyAffine)
