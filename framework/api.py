"""The Python API: a whole run, or one representation on arrays."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from . import describing
from .data import Samples
from .errors import UsageError
from .registry import component
from .results import Result, load
from .wording import some


class FeatureWarning(UserWarning):
    """Says why some features of `features` are NaN, or which points were left out."""


def run(*overrides: str) -> Result:
    """Run as the command line would: `run("+experiment=quick", "seed=1")`."""
    from .execution import execute
    from .overrides import compose
    from .plan import build_plan

    folder, _ = execute(build_plan(compose(overrides)))
    return load(folder)


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must hold numbers only: {error}") from error


def _samples(X: Any, y: Any) -> Samples:
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and not X.index.equals(y.index):
        if not (y.index.is_unique and len(X) == len(y) and X.index.isin(y.index).all()):
            raise UsageError("X and y have different indexes, so their rows cannot be paired")
        y = y.loc[X.index]
    points, values = _numbers(X, "X"), _numbers(y, "y")
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or not points.size:
        raise UsageError(f"X must have one row for each point, not shape {points.shape}")
    if not np.isfinite(points).all():
        raise UsageError("X holds NaN or infinite values")
    Y = np.atleast_2d(values[:, 0] if values.shape == (len(points), 1) else values)
    if Y.ndim != 2 or Y.shape[1] != len(points):
        raise UsageError(
            f"X has {len(points)} points, so y must have shape ({len(points)},) or "
            f"(problems, {len(points)}), not {values.shape}"
        )
    return Samples(points, Y)


def features(name: str, X: Any, y: Any, /, *, device: str = "auto", **options: Any) -> pd.DataFrame:
    """A representation's features at the points `X`: one row, or one for each row of a 2-D `y`."""
    representation = component("representations", name, **options)
    if (needs := getattr(representation, "needs", "samples")) != "samples":
        raise UsageError(f"{name} is made from {needs}, not from a sample; use framework.run")
    samples = _samples(X, y)
    reader = describing.bind(representation, samples.X, None, device)
    described = describing.describe(reader, samples)
    for reason, rows in described.reasons.items():
        where = f" (rows {some(list(rows))})" if len(samples.Y) > 1 else ""
        warnings.warn(f"{name}{where}: {reason}", FeatureWarning, stacklevel=2)
    return pd.DataFrame(described.values, columns=list(described.names))
