"""`python -m benchmarks.sizes [NAME...]` times groups of cases, or single ones, at each size."""

import argparse
import contextlib
import importlib
import io
import os
import pkgutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import framework

from ..timing import cpu_seconds
from . import Case

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextlib.contextmanager
def _overrides(case: Case, size: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        given = case.command(size, Path(folder)).split()
        yield [*given, "workers=1", f"cache={folder}/cache", f"out={folder}/out"]


def by_command(case: Case, size: int) -> tuple[float, float]:
    """CPU seconds and peak gigabytes of a new process."""
    with _overrides(case, size) as overrides, tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-m", "framework", *overrides]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | ONE_THREAD)
        _, status, used = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{case.name} failed at {size:,} {case.unit}:\n{log.read()}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6


def _call(overrides: list[str]) -> float:
    with contextlib.redirect_stderr(io.StringIO()):
        return cpu_seconds(partial(framework.run, *overrides))


def by_python(case: Case) -> list[float]:
    """CPU seconds at each size, after a first call that imports and compiles."""
    seconds = []
    # In a process of its own: a command's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as python:
        for size in (case.sizes[0], *case.sizes):
            with _overrides(case, size) as overrides:
                seconds.append(python.submit(_call, overrides).result())
    return seconds[1:]


def row(case: Case) -> str:
    calls = by_python(case)
    commands, peaks = zip(*(by_command(case, size) for size in case.sizes), strict=True)
    sizes = " / ".join(f"{size:,}" for size in case.sizes)
    seconds = [" / ".join(f"{each:.1f}" for each in column) for column in (commands, calls)]
    return f"| {case.name} | {sizes} {case.unit} | {' | '.join(seconds)} | {max(peaks):.1f} |"


def main() -> None:
    groups: dict[str, list[Case]] = {
        module.name: importlib.import_module(f"{__package__}.{module.name}").CASES
        for module in pkgutil.iter_modules([str(Path(__file__).parent)])
        if not module.name.startswith("_")
    }
    choices = {case.name: [case] for cases in groups.values() for case in cases} | groups
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizes")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(choices))
    names = parser.parse_args().names or list(groups)
    if unknown := [name for name in names if name not in choices]:
        parser.error(f"no group or case is called {unknown[0]!r}")
    print("| job | sizes | command, s | Python, s | peak, GB |\n|---|---|---|---|---|")
    for name in names:
        for case in choices[name]:
            print(row(case), flush=True)


if __name__ == "__main__":
    main()
