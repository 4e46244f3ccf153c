"""Parses the logs of IOHprofiler (JSON and legacy) and COCO."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from framework import UsageError, counted, read_text

SECOND_OBJECTIVE = re.compile(r"(raw_)?(f|y|obj|objective)_?2", re.IGNORECASE)
SETTING = re.compile(r"""(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,]*))""")
ENTRY = re.compile(r"(\d+):([\d.eE+]+)\|\S+")
# COCO and the legacy format keep the best value so far here.
BEST_SO_FAR = 2


@attrs.frozen(kw_only=True, eq=False)
class Logged:
    """One run. `maximize` and `optimum` are None where the log does not tell.

    `values` are current ones if `X` holds the positions, and may be the best so far otherwise.
    """

    files: Sequence[Path]
    optimizer: str
    suite: str
    function: str
    name: str
    instance: int
    dim: int
    maximize: bool | None
    length: int
    times: np.ndarray
    values: np.ndarray
    X: np.ndarray | None = None
    optimum: float | None = None


@attrs.define
class Block:
    """One run's lines of a data file, by line number."""

    file: Path
    header: str
    rows: dict[int, str] = attrs.field(factory=dict)

    def columns(self, wanted: Sequence[int]) -> np.ndarray:
        values = np.empty((len(self.rows), len(wanted)))
        for row, (number, line) in enumerate(self.rows.items()):
            cells = line.split()
            try:
                values[row] = [float(cells[at]) for at in wanted]
            except (ValueError, IndexError) as error:
                raise UsageError(f"{self.file}, line {number} is not a row of numbers") from error
        if (np.diff(values[:, 0]) < 0).any() or not np.isfinite(values[:, 0]).all():
            number = list(self.rows)[np.argmin(np.diff(values[:, 0], prepend=0))]
            raise UsageError(f"{self.file}, line {number}: the count of evaluations goes back")
        return values


def _multi_objective(file: Path) -> UsageError:
    return UsageError(f"{file} is a multi-objective log; only single-objective logs can be read")


def _is_cut(line: str, previous: str) -> bool:
    """Whether a last line without a line end stops within a number: they have fixed formats."""
    cell, above = line.split()[-1], previous.split()[-1]
    return "." in above and len(cell.partition(".")[2]) < len(above.partition(".")[2])


def _blocks(file: Path) -> list[Block]:
    lines = read_text(file).split("\n")
    blocks: list[Block] = []
    width, previous = 0, ""
    for number, line in enumerate(lines, 1):
        if not (line := line.strip()):
            continue
        unended = number == len(lines)
        if line[0] in '%"' or line[0].isalpha():
            cut = unended
            blocks.append(Block(file, line))
            width = len(line.split()) if line[0].isalpha() else 0
        elif not blocks:
            raise UsageError(f"{file}, line {number}: a header should come first")
        else:
            cells = len(line.split())
            # COCO leaves out the position in some rows.
            least = 5 if blocks[-1].header[0] == "%" and not unended else width
            cut = cells < least or (unended and bool(previous) and _is_cut(line, previous))
            blocks[-1].rows[number], width, previous = line, width or cells, line
        if cut:
            raise UsageError(f"{file}, line {number} is cut off; remove the unfinished run")
    return blocks


def _paired(index: Path, path: str, runs: Sequence[Any]) -> list[Block]:
    file = index.parent / path.replace("\\", "/")
    if not file.is_file():
        raise UsageError(f"{index} names {file}, which does not exist")
    blocks = _blocks(file)
    if len(blocks) != len(runs):
        raise UsageError(
            f"{file} holds {counted(len(blocks), 'run')} where {index.name} lists {len(runs)}; "
            "the log is unfinished or cut off"
        )
    for number, block in enumerate(blocks, 1):
        if not block.rows:
            raise UsageError(f"{file}: run {number} has no rows; the log is unfinished or cut off")
    return blocks


def _json_runs(file: Path, log: dict[str, Any], positions: bool) -> Iterator[Logged]:
    for scenario in log["scenarios"]:
        dim, runs = int(scenario["dimension"]), scenario["runs"]
        for run, block in zip(runs, _paired(file, scenario["path"], runs), strict=True):
            names = block.header.split()
            if any(map(SECOND_OBJECTIVE.fullmatch, names)):
                raise _multi_objective(file)
            if absent := {"evaluations", "raw_y"} - set(names):
                raise UsageError(f"{block.file} has no column {min(absent)!r}")
            coordinates = [f"x{at}" for at in range(dim)]
            located = positions and set(coordinates) <= set(names)
            wanted = ["evaluations", "raw_y", *coordinates * located]
            table = block.columns([names.index(name) for name in wanted])
            times, values = table[:, 0], table[:, 1]
            # The data file has ten decimals, and the summary all digits.
            best = run.get("best", {})
            if isinstance(exact := best.get("y"), float):
                values[(times == best.get("evals")) & (abs(values - exact) < 1e-9)] = exact
            if best.get("evals", 0) > times[-1]:
                raise UsageError(f"{block.file} is cut off after line {max(block.rows)}")
            yield Logged(
                files=(file, block.file),
                optimizer=str(log["algorithm"]["name"]).strip(),
                suite=str(log.get("suite", "")).strip(),
                function=str(log["function_id"]).removesuffix(".0"),
                name=str(log.get("function_name", "")).strip(),
                instance=int(run["instance"]),
                dim=dim,
                maximize=log["maximization"] in (True, "true"),
                length=int(max(run["evals"], times[-1])),
                times=times,
                values=values,
                X=table[:, 2:] if located else None,
            )


def read_json(file: Path, positions: bool) -> list[Logged]:
    try:
        # ioh writes these two as C++ prints them.
        text = re.sub(r"(?<=[\[ ])(-?inf|-?nan)(?=[,\]}])", "null", read_text(file))
        return list(_json_runs(file, json.loads(text), positions))
    except json.JSONDecodeError as error:
        raise UsageError(f"{file}, line {error.lineno} is cut off or not JSON") from error
    except KeyError as error:
        raise UsageError(f"{file} lacks the entry {error}") from error
    except UsageError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"{file} is not a log of IOHprofiler ({error})") from error


def _companions(blocks: Sequence[Block], ending: str) -> list[Block | None]:
    """The same runs in the file beside, which is logged at other times."""
    file = blocks[0].file.with_suffix(ending)
    others = _blocks(file) if file.is_file() else []
    return list(others) if len(others) == len(blocks) else [None] * len(blocks)


def _info_runs(
    file: Path, settings: dict[str, str], path: str, entries: Sequence[re.Match[str]]
) -> Iterator[Logged]:
    blocks = _paired(file, path, entries)
    coco = blocks[0].header.startswith("%")
    for entry, block, other in zip(entries, blocks, _companions(blocks, ".tdat"), strict=True):
        parts = [each for each in (block, other) if each and each.rows]
        if not coco and "best-so-far" not in block.header:
            raise UsageError(f"{block.file} has no best-so-far column")
        table = np.concatenate([each.columns([0, BEST_SO_FAR]) for each in parts])
        times, values = table[np.argsort(table[:, 0], kind="stable")].T
        direction = {"T": True, "F": False}.get(settings.get("maximization", "")[:1].upper())
        if direction is None and (coco or values[-1] != values[0]):
            direction = not coco and bool(values[-1] > values[0])
        optimum = re.search(r"Fopt \(([-+\d.eE]+)\)", block.header)
        yield Logged(
            files=(file, *(each.file for each in parts)),
            optimizer=settings.get("algId") or file.absolute().parent.name,
            suite=settings.get("suite", "bbob" if coco else ""),
            function=settings["funcId"],
            name=settings.get("funcName", ""),
            instance=int(entry[1]),
            dim=int(settings["DIM"]),
            maximize=direction,
            length=int(max(float(entry[2]), times[-1])),
            times=times,
            values=values,
            optimum=float(optimum[1]) if optimum else None,
        )


def read_info(file: Path) -> list[Logged]:
    """Blocks of settings, a comment, and a data file with its runs."""
    text = read_text(file)
    if "_hyp" in file.stem or re.search(r"biobj|indicator\s*=", text):
        raise _multi_objective(file)
    runs: list[Logged] = []
    settings: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if re.search(r"\bfuncId\s*=", line):
            settings = {key: "".join(value).strip() for key, *value in SETTING.findall(line)}
            if not settings.get("DIM", "").isdigit():
                raise UsageError(f"{file}, line {number} is cut off, or gives no DIM")
            continue
        path, *cells = (cell.strip() for cell in line.rstrip(",").split(","))
        entries = [match for cell in cells if (match := ENTRY.fullmatch(cell))]
        if not (settings and entries and len(entries) == len(cells)):
            raise UsageError(f"{file}, line {number} is cut off, or does not list runs")
        runs += _info_runs(file, settings, path, entries)
    if not runs:
        raise UsageError(f"{file} lists no run; the log is unfinished or cut off")
    return runs
