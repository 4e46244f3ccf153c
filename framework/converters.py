"""Converters for the options of components."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def column_names(value: Any) -> tuple[str, ...]:
    """For an option that names no column, one, or a list of them."""
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, list | tuple) else (str(value),)


def expanded(path: str | Path) -> Path:
    """For a path: the shell leaves the `~` of `suite.path=~/a` alone."""
    return Path(path).expanduser()


def optional_tuple(values: Iterable[Any] | None) -> tuple[Any, ...] | None:
    """For a list that may be unset."""
    return None if values is None else tuple(values)
