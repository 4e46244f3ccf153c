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
    """The ks in hands of at most `most`, from the top, each hand taking half of what is left.

    Every hand pays for its own distances, so there are few; the last are short, so that workers
    finish together.
    """
    left = len(ks)
    while left:
        size = min(most, (left + 1) // 2)
        yield tuple(ks[left - size : left])
        left -= size


def partition(params: str, k: int, labels: np.ndarray, cause: str) -> Partition:
    """The labels numbered from 0, with a note of the `cause` if they are not k clusters."""
    found, labels = np.unique(labels, return_inverse=True)
    note = "" if len(found) == k else f"gave {len(found)} of {k} clusters: {cause}"
    return Partition(params=params, k=k, labels=labels, note=note)
