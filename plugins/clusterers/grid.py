"""What the clusterers share: the limit on problems, the split into jobs, and notes."""

from collections.abc import Iterator, Sequence

import numpy as np

from framework import Partition, Points, UsageError


def check_size(name: str, problems: int) -> None:
    """Refuse more problems than a method that holds all pairwise distances can take."""
    if problems > Points.limit:
        raise UsageError(
            f"{name} clusters at most {Points.limit:,} problems, not {problems:,}; use fewer, or "
            "'clusterers=[sklearn]' clusterers.sklearn.estimator=MiniBatchKMeans"
        )


def deal(ks: Sequence[int], most: int) -> Iterator[tuple[int, ...]]:
    """The ks in hands of at most `most`, dealt in turn so that the hands take about as long."""
    hands = -(-len(ks) // most)
    return (tuple(ks[first::hands]) for first in range(hands))


def partition(params: str, k: int, labels: np.ndarray, cause: str) -> Partition:
    """The labels numbered from 0, with a note of the `cause` if they are not k clusters."""
    found, labels = np.unique(labels, return_inverse=True)
    note = "" if len(found) == k else f"gave {len(found)} of {k} clusters: {cause}"
    return Partition(params=params, k=k, labels=labels, note=note)
