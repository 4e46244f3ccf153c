"""ioh's MA-BBOB generator (Vermetten, Ye, Bäck and Doerr, "MA-BBOB: A problem generator ...")."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from framework import Problem, Register, UsageError, hookimpl, some

from . import functions as bbob

Recipe = int | tuple[tuple[float, ...], tuple[float, ...], tuple[int, ...]]
"""The generator's instance number, or an optimum with 24 weights and 24 BBOB instances."""


@functools.lru_cache(maxsize=64)
def _generated(recipe: Recipe, dim: int) -> Any:
    import ioh

    if isinstance(recipe, int):
        return ioh.problem.ManyAffine(recipe, dim)
    return ioh.problem.ManyAffine(*recipe, dim)


@functools.lru_cache(maxsize=4)
def _listed(path: Path, modified: int, dim: int) -> dict[str, Recipe]:
    """The recipes in a table, by problem id."""
    blocks = [
        [f"{prefix}{number}" for number in range(1, count + 1)]
        for prefix, count in (("xopt", dim), ("w", 24), ("iid", 24))
    ]
    try:
        table = pd.read_csv(path, dtype=str).rename(columns=lambda name: name.strip().lower())
        table = table.dropna(how="all")
        wanted = ["problem", *(name for block in blocks for name in block)]
        if missing := [name for name in wanted if name not in table]:
            raise ValueError(f"its first line, split at commas, lacks {some(missing)}")
        if gaps := [name for name in wanted if table[name].isna().any()]:
            raise ValueError(f"there are empty cells in {some(gaps)}")
        optima, weights, instances = (table[block].astype(float).to_numpy() for block in blocks)
    except ValueError as error:
        raise UsageError(f"{path}: {str(error).strip()}") from error
    if not table["problem"].is_unique:
        raise UsageError(f"{path}: a problem is listed twice")
    if (weights < 0).any() or not np.allclose(weights.sum(axis=1), 1, atol=1e-3):
        raise UsageError(f"{path}: each row's w1 to w24 must be non-negative and sum to 1")
    rows = zip(optima.tolist(), weights.tolist(), instances.astype(int).tolist(), strict=True)
    return {
        name.strip(): (tuple(optimum), tuple(weight), tuple(instance))
        for name, (optimum, weight, instance) in zip(table["problem"], rows, strict=True)
    }


@attrs.frozen(kw_only=True)
class ManyAffine:
    """Random weighted blends of several BBOB functions (MA-BBOB), grouped by the heaviest.

    `path` names a CSV table of blends to take instead of the generator's `instances`.
    """

    dim: int = attrs.field(default=10, validator=bbob.valid_dim)
    instances: tuple[int, ...] = attrs.field(
        default=tuple(range(1, 1001)), converter=tuple, validator=bbob.valid_instances
    )
    path: Path | None = attrs.field(default=None, converter=attrs.converters.optional(Path))

    def _table(self) -> dict[str, Recipe] | None:
        return _listed(self.path, self.path.stat().st_mtime_ns, self.dim) if self.path else None

    def problems(self) -> list[Problem]:
        table = self._table()
        recipes = {f"ma{number}": number for number in self.instances} if table is None else table
        return [self._problem(name, recipe) for name, recipe in recipes.items()]

    def _problem(self, name: str, recipe: Recipe) -> Problem:
        generated = _generated(recipe, self.dim)
        weights = np.array(generated.weights)
        heaviest_first = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        parents = tuple(f"f{index + 1}" for index in heaviest_first)
        return Problem(
            id=name,
            group=parents[0],
            parents=parents,
            optimum=generated.optimum.y,
            metadata={"functions": " ".join(parents)}
            | ({"instance": recipe} if isinstance(recipe, int) else {}),
            **bbob.box(self.dim),
        )

    def evaluate(self, problems: Sequence[Problem], X: np.ndarray) -> np.ndarray:
        table = self._table()
        recipes = [table[each.id] if table else int(each.metadata["instance"]) for each in problems]
        return np.array([_generated(recipe, self.dim)(X) for recipe in recipes])


@hookimpl
def register_suites(register: Register) -> None:
    register("many_affine", ManyAffine)
