"""The job that sweeps one clusterer over one view and scores every partition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .errors import UsageError
from .geometry import Points

if TYPE_CHECKING:
    from .contracts import Clusterer

NO_K = 0


def sweep_job(
    clusterer: Clusterer, values: np.ndarray, ks: Sequence[int], seed: int
) -> dict[str, np.ndarray]:
    points = Points(values)
    partitions = list(clusterer.sweep(points, ks, seed))
    labels = np.full((len(partitions), len(values)), -1, dtype=np.int32)
    silhouettes = np.full(len(partitions), np.nan)
    for row, partition in enumerate(partitions):
        if partition.labels is None:
            continue
        if np.shape(partition.labels) != (len(values),):
            raise UsageError(
                f"{type(clusterer).__name__}.sweep gave labels of shape "
                f"{np.shape(partition.labels)}, not ({len(values)},)"
            )
        labels[row] = _numbered_by_size(np.asarray(partition.labels))
        silhouettes[row] = points.silhouette(labels[row])
    return {
        "params": np.array([partition.params for partition in partitions], dtype=str),
        "k": np.array([partition.k or NO_K for partition in partitions]),
        "note": np.array([partition.note for partition in partitions], dtype=str),
        "labels": labels,
        "silhouette": silhouettes,
    }


def _numbered_by_size(labels: np.ndarray) -> np.ndarray:
    """Cluster 0 is the largest, so equal partitions get equal labels. Noise stays -1."""
    clustered = labels >= 0
    _, first, inverse, sizes = np.unique(
        labels[clustered], return_index=True, return_inverse=True, return_counts=True
    )
    numbered = np.full(len(labels), -1)
    numbered[clustered] = np.argsort(np.lexsort((first, -sizes)))[inverse]
    return numbered
