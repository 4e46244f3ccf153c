"""Benchmark logs of IOHprofiler and COCO, as performance, runs and BBOB problems."""

import contextlib
import math
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from framework import (
    Problem,
    Register,
    Settings,
    Supply,
    UsageError,
    counted,
    expanded,
    hookimpl,
    some,
    within,
)

from . import functions as bbob
from . import histories
from .bbob import Bbob
from .log_files import Logged, read_info, read_json

ARCHIVES = (".zip", ".tgz", ".tar.gz", ".tar")
WHAT_TO_LOG = (
    "log every evaluation with its position, as ioh.logger.Analyzer does with "
    "triggers=[ioh.logger.trigger.ALWAYS] and store_positions=True, or use suite=runs"
)


@contextlib.contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if not (path.is_file() and path.name.endswith(ARCHIVES)):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            shutil.unpack_archive(path, folder, filter=None if path.suffix == ".zip" else "data")
            yield Path(folder)
        except (shutil.ReadError, tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
            raise UsageError(f"{path} cannot be unpacked: {error}") from error
        except UsageError as error:
            raise UsageError(str(error).replace(folder, str(path))) from error


def _is_index(file: Path) -> bool:
    ending = file.suffix.lower()
    if ending not in (".json", ".info") or file.name.startswith(".") or not file.is_file():
        return False
    with file.open("rb") as opened:
        named = re.match(r"IOHprofiler_|bbobexp", file.name)
        return bool(named or re.search(rb'"function_id"|funcId|biobj', opened.read(2000)))


def _is_bbob(run: Logged) -> bool:
    """A function's number is not enough: f1 may be OneMax."""
    import ioh

    number = int(run.function) if run.function.isdigit() else 0
    if run.maximize or number not in bbob.ALL_FUNCTIONS or run.dim < 2 or run.instance < 1:
        return False
    if run.name and run.suite.lower() in ("bbob", "", "unknown_suite", "no suite"):
        return run.name == ioh.ProblemClass.BBOB.problems[number]
    if run.suite.lower() != "bbob":
        return False
    return run.optimum is None or math.isclose(
        run.optimum, bbob.instance(number, run.instance, run.dim).best_y
    )


def _problem(run: Logged, maximize: bool) -> Problem:
    known = _is_bbob(run)
    label = "" if known else run.name or re.sub(r"unknown_suite|No suite", "", run.suite)
    group = "_".join(filter(None, (f"f{run.function}", label)))
    return Problem(
        id=f"{group}_i{run.instance}_d{run.dim}",
        group=group,
        parents=(group,),
        # These logs hold the distance to the optimum's value.
        optimum=0.0 if known or run.optimum is not None else None,
        metadata={
            "function": int(run.function) if known else run.function,
            "instance": run.instance,
        }
        | ({"goal": "max"} if maximize else {}),
        **bbob.box(run.dim),
    )


def _is_whole(run: Logged) -> bool:
    return len(run.times) == run.length and (run.times == np.arange(1, run.length + 1)).all()


@attrs.frozen(kw_only=True)
class Logs:
    """IOHprofiler and COCO logs, at any depth under `path` or in an archive.

    With `population`, logs of every evaluation and its position serve as runs too. `maximize` is
    for legacy logs that do not state their direction.
    """

    path: Path = attrs.field(converter=expanded)
    population: int | None = attrs.field(default=None, validator=within(1))
    maximize: bool | None = None

    def _logged(self) -> tuple[list[Logged], list[Path]]:
        if not self.path.exists():
            raise UsageError(f"no such file or folder: {self.path}")
        runs: list[Logged] = []
        with _unpacked(self.path) as root:
            for file in filter(_is_index, sorted(root.rglob("*")) if root.is_dir() else [root]):
                is_json = file.suffix.lower() == ".json"
                runs += read_json(file, bool(self.population)) if is_json else read_info(file)
        if not runs:
            raise UsageError(f"{self.path} holds no log of IOHprofiler (.json, .info) or COCO")
        files = dict.fromkeys(file for run in runs for file in run.files)
        return runs, list(files) if root == self.path else [self.path]

    def _directions(self, runs: Sequence[Logged]) -> dict[tuple[str, ...], bool]:
        """Whether each function is maximised. A run that never improved does not tell."""
        told: dict[tuple[str, ...], set[bool]] = {}
        for run in runs:
            known = told.setdefault((run.suite, run.function, run.name), set())
            known |= {run.maximize} - {None}  # type: ignore[arg-type]
        for (_, function, _), known in told.items():
            if self.maximize is None and len(known) != 1:
                raise UsageError(
                    f"the logs of f{function} in {self.path} do not tell its direction; give "
                    "suite.maximize=true or false"
                )
            if self.maximize is not None and known == {not self.maximize}:
                raise UsageError(
                    f"the logs of f{function} in {self.path} contradict suite.maximize="
                )
        return {
            key: known.pop() if self.maximize is None else self.maximize
            for key, known in told.items()
        }

    def _history(self, run: Logged, problem: str, maximize: bool) -> histories.History:
        values = -run.values if maximize else run.values
        X = y = None
        if size := self.population:
            if run.X is None or not _is_whole(run):
                lack = "has no positions" if _is_whole(run) else "holds only some evaluations"
                raise UsageError(f"{run.files[1]} {lack}, so it is no trajectory; {WHAT_TO_LOG}")
            histories.check_states(run.length, f"one in {run.files[1]}")
            if run.length < 2 * size:
                raise UsageError(
                    f"a run in {run.files[1]} has {run.length:,} evaluations, too few for two "
                    f"generations of suite.population={size}"
                )
            whole = run.length // size * size
            X = run.X[:whole].reshape(-1, size, run.dim)
            y = np.where(np.isfinite(values), values, np.nan)[:whole].reshape(-1, size)
        return histories.History(
            optimizer=run.optimizer,
            problem=problem,
            times=run.times,
            values=values,
            length=run.length,
            X=X,
            y=y,
        )

    def supply(self, settings: Settings) -> Supply:
        runs, files = self._logged()
        runs.sort(key=lambda run: (run.dim, run.function.zfill(9), run.instance))
        directions = self._directions(runs)
        by_id: dict[str, Problem] = {}
        found, known = [], set()
        for run in runs:
            maximize = directions[run.suite, run.function, run.name]
            problem = _problem(run, maximize)
            by_id.setdefault(problem.id, problem)
            found.append(self._history(run, problem.id, maximize))
            known |= {problem.id} if _is_bbob(run) else set()
        problems = list(by_id.values())
        performance = histories.performance(problems, found, settings.budget)
        return Supply(
            problems=problems,
            evaluator=Bbob(),
            evaluable=frozenset(known),
            performance=performance,
            trajectories=histories.trajectories(problems, found),
            why_no_runs="give the population size in suite.population=, to read these logs as runs"
            if all(map(_is_whole, runs))
            else f"these logs hold only some evaluations, such as improvements; {WHAT_TO_LOG}",
            notes=[*self._accounts(runs, problems, len(known)), histories.budget_note(performance)],
            files=files,
        )

    def _accounts(
        self, runs: Sequence[Logged], problems: Sequence[Problem], known: int
    ) -> Iterator[str]:
        names = list(dict.fromkeys(run.optimizer for run in runs))
        yield (
            f"{counted(len(runs), 'run')} of {some(names, 8)} on "
            f"{counted(len(problems), 'problem')} ({known or 'none'} of BBOB)."
        )
        if maximised := dict.fromkeys(p.group for p in problems if "goal" in p.metadata):
            yield f"Maximised: {some(list(maximised), 8)}."
        if self.population and (ragged := sum(bool(r.length % self.population) for r in runs)):
            yield f"An unfinished last generation was left out of {counted(ragged, 'run')}."


@hookimpl
def register_suites(register: Register) -> None:
    register("logs", Logs)
