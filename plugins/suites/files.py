"""What the suites that read files share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def rows_by_label(labels: Sequence[str]) -> dict[str, np.ndarray]:
    """The rows of each label, in order of first appearance."""
    codes, names = pd.factorize(np.array(labels, dtype=object))
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(names, rows, strict=True))
