"""How the time of each experiment and component grows with its input."""

from collections.abc import Callable
from pathlib import Path

import attrs


@attrs.frozen
class Case:
    """One command at a small size, the usual size and ten times that.

    `command` gives the overrides for a size, and may write the files that they name into a folder.
    """

    name: str
    unit: str
    sizes: tuple[int, ...]
    command: Callable[[int, Path], str]


def numbers(count: int) -> str:
    """`[1,2,...,count]`, as `suite.instances=` takes it."""
    return f"[{','.join(str(number) for number in range(1, count + 1))}]"
