"""The .info files in which COCO and earlier versions of IOHprofiler list their runs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from framework import UsageError, read_text

from .data_files import Block, Logged, listed_blocks, multi_objective, read_blocks

SETTING = re.compile(r"""(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,]*))""")
ENTRY = re.compile(r"(\d+):([\d.eE+]+)\|\S+")
# COCO and the legacy format keep the best value so far here.
BEST_SO_FAR = 2


def _companions(blocks: Sequence[Block], ending: str) -> list[Block | None]:
    """The same runs in the file beside, which is logged at other times."""
    file = blocks[0].file.with_suffix(ending)
    others = read_blocks(file) if file.is_file() else []
    return list(others) if len(others) == len(blocks) else [None] * len(blocks)


def _info_runs(
    file: Path, settings: dict[str, str], path: str, entries: Sequence[re.Match[str]]
) -> Iterator[Logged]:
    blocks = listed_blocks(file, path, entries)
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
        raise multi_objective(file)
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
