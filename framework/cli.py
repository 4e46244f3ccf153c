"""The command line: Hydra composes, and bad input ends in one line."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from . import schema
from .errors import UsageError
from .execution import execute
from .helptext import help_text
from .overrides import explained, quoted
from .plan import build_plan
from .results import REPORT

INTERRUPTED = 130


@contextlib.contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError) as error:
        if os.environ.get("FRAMEWORK_TRACEBACK"):
            raise
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("\nStopped. Finished work is cached: the same command resumes.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def _job(config: DictConfig) -> None:
    # Exiting from in here keeps Hydra from adding lines of its own to the message.
    with _one_line_errors():
        job = HydraConfig.get()
        if job.mode == RunMode.MULTIRUN:
            config.out = Path(job.runtime.output_dir)
        folder, headline = execute(build_plan(config, list(job.overrides.task)))
        print(f"{headline}\nReport: {(folder / REPORT).absolute()}")


def main() -> None:
    with _one_line_errors():
        if len(sys.argv) == 1 or {"-h", "--help"} & set(sys.argv):
            print(help_text())
            return
        sweeping = bool({"-m", "--multirun"} & set(sys.argv))
        sys.argv[1:] = [quoted(argument, sweeping) for argument in sys.argv[1:]]
        schema.install()
        # Without this Hydra prints its errors itself, over several lines.
        os.environ["HYDRA_FULL_ERROR"] = "1"
        with explained(sys.argv[1:]):
            hydra.main(f"pkg://{schema.CONFIG_PACKAGE}", "config", version_base="1.3")(_job)()
