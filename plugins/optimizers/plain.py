"""A user's own function that owns its loop."""

import functools
import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from framework import UsageError, fingerprint, first_line, some
from framework.runs import Run

from .options import RunOptions

OFFERED: dict[str, Callable[[Run], Any]] = {
    "lower": lambda run: run.lower,
    "upper": lambda run: run.upper,
    "bounds": lambda run: list(zip(run.lower.tolist(), run.upper.tolist(), strict=True)),
    "dim": lambda run: run.dim,
    "population": lambda run: run.population,
    "generations": lambda run: run.generations,
    "budget": lambda run: run.budget,
    "start": lambda run: run.start,
    "seed": lambda run: run.seed,
    "rng": lambda run: np.random.default_rng(run.seed),
}


@functools.cache
def _load(file: Path, name: str, contents: str) -> Callable[..., Any]:
    """Like a script, the file may import its neighbours."""
    spec = importlib.util.spec_from_file_location(f"optimizer_{contents}", file)
    assert spec is not None and spec.loader is not None
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise UsageError(f"{file} could not be imported ({first_line(error)})") from error
    if not inspect.isfunction(function := getattr(module, name, None)):
        defined = [name for name, _ in inspect.getmembers(module, inspect.isfunction)]
        raise UsageError(f"{file} has no function {name!r}; it has: {some(defined, 8) or 'none'}")
    return function


def _offered_to(function: Callable[..., Any], options: dict[str, Any]) -> tuple[str, ...]:
    """The offered arguments that the function names after its first, the objective."""
    signature = inspect.signature(function)
    names = list(signature.parameters)[1:]
    wanted = tuple(name for name in names if name in OFFERED and name not in options)
    try:
        signature.bind(None, **dict.fromkeys(wanted), **options)
    except TypeError as error:
        raise UsageError(
            f"{function.__name__}{signature} cannot be called: {error}. It gets the objective, "
            f"then by name any of {', '.join(OFFERED)}, and its options"
        ) from error
    return wanted


@attrs.frozen(kw_only=True)
class Loaded:
    """`contents` and `code` key the cache by the file and by the neighbours that it imports."""

    file: Path
    name: str
    contents: str
    code: str
    wanted: tuple[str, ...]
    options: dict[str, Any]

    def solve(self, run: Run) -> None:
        def objective(x: Any) -> float | np.ndarray:
            return run.evaluate(x) if np.ndim(x) == 2 else run(x)

        arguments = {name: OFFERED[name](run) for name in self.wanted}
        _load(self.file, self.name, self.contents)(objective, **arguments, **self.options)


def _absolute(target: str) -> str:
    """So that workers, and a repeat of the run from another folder, find the file."""
    file, _, name = target.rpartition(":")
    if not file.endswith(".py") or not name:
        raise UsageError(f"target must read file.py:function, not {target!r}")
    return f"{Path(file).expanduser().absolute()}:{name}"


@attrs.frozen(kw_only=True)
class Python(RunOptions):
    """A plain function that owns its loop: `target=file.py:name`, with its own `options`."""

    target: str = attrs.field(converter=_absolute)
    options: dict[str, Any] = attrs.field(default={}, converter=dict, hash=False)

    def bind(self) -> Loaded:
        location, _, name = self.target.rpartition(":")
        file = Path(location)
        contents = fingerprint(file)
        function = _load(file, name, contents)
        return Loaded(
            file=file,
            name=name,
            contents=contents,
            code=fingerprint(function),
            wanted=_offered_to(function, self.options),
            options=self.options,
        )
