"""What the suites that read files share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd


def expanded(path: str | Path) -> Path:
    """A converter for paths: the shell leaves the `~` of `suite.path=~/a` alone."""
    return Path(path).expanduser()


def rows_by_label(labels: Sequence[str]) -> dict[str, np.ndarray]:
    """The rows of each label, in order of first appearance."""
    codes, names = pd.factorize(np.array(labels, dtype=object))
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names, rows, strict=True))
