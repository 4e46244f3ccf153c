"""Whole commands with two workers against one, by the clock. Both cores must be free."""

import subprocess
import sys
import tempfile
import time

from .timing import Ratio

COMMANDS = (
    "+experiment=quick",
    "+experiment=behaviour",
    "+experiment=mabbob suite.instances=[1]",
)
# These compile the kernels that the others use.
WARM_UPS = ("+experiment=quick", "+experiment=behaviour suite.functions=[1,8] generations=5")


def _seconds(command: str, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        places = [f"workers={workers}", f"cache={folder}/cache", f"out={folder}/out"]
        start = time.perf_counter()
        arguments = [sys.executable, "-m", "framework", *command.split(), *places]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def measure() -> list[Ratio]:
    for command in WARM_UPS:
        _seconds(command, 2)
    return [
        Ratio(
            job=f"`{command} workers=2`",
            peer="`workers=1`",
            ours=_seconds(command, 2),
            theirs=_seconds(command, 1),
            target=1.8,
        )
        for command in COMMANDS
    ]
