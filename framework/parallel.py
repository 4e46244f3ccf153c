"""The one seam through which work runs in parallel."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import joblib
import threadpoolctl

T = TypeVar("T")


@contextlib.contextmanager
def single_thread() -> Iterator[None]:
    """Hold numeric libraries to one thread, so that rounding does not depend on `workers`."""
    # Only pools that are already loaded can be limited; this loads SciPy's BLAS and OpenMP.
    import sklearn  # noqa: F401

    with contextlib.ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        restore.enter_context(threadpoolctl.threadpool_limits(1))
        yield


def _call(function: Callable[..., T], tag: str, job: tuple[Any, ...]) -> tuple[str, T]:
    with single_thread():
        return tag, function(*job)


def run_jobs(
    function: Callable[..., T], jobs: Iterable[tuple[str, tuple[Any, ...]]], workers: int
) -> Iterator[tuple[str, T]]:
    """Yield `(tag, function(*job))` for each `(tag, job)`, as they finish."""
    # loky is named because inside a sweep's worker the default would be threads.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
        pool = joblib.Parallel(n_jobs=workers, batch_size=1, return_as="generator_unordered")
    yield from pool(joblib.delayed(_call)(function, tag, job) for tag, job in jobs)
