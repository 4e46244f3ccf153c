"""Evaluated points from users' tables."""

import collections
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from framework import (
    NO_GROUP,
    Problem,
    Register,
    Samples,
    Settings,
    Sheet,
    Supply,
    UsageError,
    column_names,
    counted,
    expanded,
    hookimpl,
    read_table,
    some,
    table_files,
)

from . import functions as bbob
from .boxes import Box, bound
from .files import rows_by_label

LEAST_POINTS = 5
MOST_NAMED = 100
ADVICE = "leave it out with suite.ignore=, or name it in suite.problem= if it tells problems apart"


@attrs.frozen(kw_only=True, eq=False)
class Found:
    """One problem of one file."""

    name: str
    file: str
    group: str
    sample: Samples
    metadata: dict[str, Any]


def averaged(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct point with the mean of its values, in order of first appearance."""
    _, first, which, counts = np.unique(
        X, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(X):
        return X, y
    which = which.ravel()
    # Summing differences keeps equal values equal, and halving them keeps huge ones finite.
    half = np.bincount(which, (y / 2 - y[first][which] / 2) / counts[which])
    order = np.argsort(first)
    return X[first[order]], (y[first] + half + half)[order]


def _counts_rows(sheet: Sheet, name: str, parts: Sequence[np.ndarray]) -> bool:
    """Whether the column goes up by one in each row, in the file or in every problem."""
    cells = sheet.columns[name]
    if re.fullmatch(r"[xXyY]_?\d*", name) or len(cells) < LEAST_POINTS:
        return False
    if not all(re.fullmatch(r"\d+(\.0)?", cell) for cell in cells):
        return False
    values = sheet.numbers(name)
    return any(
        all((np.diff(values[rows]) == 1).all() for rows in split)
        for split in ([np.arange(len(values))], parts)
    )


def _labels(sheet: Sheet, free: Sequence[str], parts: Sequence[np.ndarray]) -> list[str]:
    """The index and id columns, which are no variables."""
    labels = [name for name in free if sheet.is_label(name)]
    for name in labels:
        cells = np.array(sheet.columns[name], dtype=object)
        repeats = any(1 < len(set(cells[rows])) < len(rows) for rows in parts)
        if repeats and (name not in sheet.unnamed or not all(map(str.isdigit, cells))):
            raise UsageError(
                f"{sheet.path}: column {name!r} looks like an id, but its values repeat; {ADVICE}, "
                "or list all variables in suite.variables="
            )
        if name in sheet.unnamed and any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", c) for c in cells):
            raise UsageError(f"{sheet.path}: {name} has no name, and is no index; give it a name")
    rest = [name for name in free if name not in labels]
    return labels + [name for name in rest if len(rest) > 2 and _counts_rows(sheet, name, parts)]


@attrs.frozen(kw_only=True)
class SampleTables:
    """Your evaluated points: one table or a folder of them (CSV, TSV, xlsx, Parquet).

    `problem` names the columns that tell problems apart, and `objective` the one to minimise. All
    others are variables, unless `variables` or `ignore` lists some. Bounds default to the range.
    """

    path: Path = attrs.field(converter=expanded)
    objective: str | None = None
    maximize: bool = False
    problem: Any = attrs.field(default=(), converter=column_names)
    group: str | None = None
    variables: Any = attrs.field(default=(), converter=column_names)
    ignore: Any = attrs.field(default=(), converter=column_names)
    lower: Any = attrs.field(default=None, converter=bound)
    upper: Any = attrs.field(default=None, converter=bound)

    def supply(self, settings: Settings) -> Supply:
        files = table_files(self.path)
        found: list[Found] = []
        notes: list[str] = []
        skipped: list[str] = []
        choices = collections.defaultdict(list)
        for stem, file in files.items():
            try:
                sheet = read_table(file)
                choice, problems = self._read(stem, sheet, skipped)
            except UsageError as error:
                skipped.append(str(error))
                continue
            found += problems
            notes += sheet.notes
            choices[choice].append(file.name)
        if not found:
            raise UsageError(skipped[0])
        names = collections.Counter(each.name for each in found)
        ids = [each.name if names[each.name] == 1 else f"{each.file}/{each.name}" for each in found]
        notes += [f"{some(named)}: {choice}." for choice, named in choices.items()]
        notes += self._accounts(ids, found)
        notes += [f"Skipped: {reason}." for reason in skipped[:MOST_NAMED]]
        if len(skipped) > MOST_NAMED:
            notes.append(f"{len(skipped) - MOST_NAMED:,} more were skipped.")
        listed = [
            Problem(
                id=name,
                group=each.group,
                metadata=each.metadata,
                **bbob.box(each.sample.X.shape[1]),
            )
            for name, each in zip(ids, found, strict=True)
        ]
        return Supply(
            problems=listed,
            samples={name: each.sample for name, each in zip(ids, found, strict=True)},
            notes=notes,
            files=list(files.values()),
        )

    def _accounts(self, ids: Sequence[str], found: Sequence[Found]) -> Iterator[str]:
        source = "their bounds" if self.lower or self.upper else "their range in each problem"
        yield f"Variables were mapped from {source} to [-5, 5]."
        counts = pd.DataFrame([each.metadata for each in found], index=ids)
        counts["merged"] = counts["rows"] - counts["failed"] - counts["points"]

        def where(column: str) -> str:
            concerned = list(counts.index[counts[column] > 0])
            return f" in {counted(len(concerned), 'problem')} ({some(concerned)})" * (len(ids) > 1)

        if failed := int(counts["failed"].sum()):
            yield (
                f"Left out as failed (empty, NaN or infinite): {counted(failed, 'evaluation')} of "
                f"{counts['rows'].sum():,}{where('failed')}."
            )
        if counts["merged"].any():
            yield (
                f"Replicated points were averaged{where('merged')}: "
                f"{counts['rows'].sum() - failed:,} rows became {counts['points'].sum():,} points."
            )

    def _columns(
        self, sheet: Sheet, taken: Sequence[str | None], parts: Sequence[np.ndarray]
    ) -> tuple[str, list[str], str]:
        """The objective, the variables, and the choice in words."""
        objective = sheet.need(self.objective) if self.objective else None
        variables = [sheet.need(name) for name in self.variables]
        taken = [*taken, objective, *variables, *map(sheet.need, self.ignore)]
        # An empty column, such as one for remarks, is no objective, unless it is called y.
        free = [
            name
            for name, cells in sheet.columns.items()
            if name not in taken and (any(cells) or name == sheet.find("y"))
        ]
        if variables:
            labels = [name for name in free if sheet.is_label(name)]
        else:
            labels = _labels(sheet, free, parts)
        free = [name for name in free if name not in labels]
        why = ""
        if objective is None and free:
            called_y = sheet.find("y") in free
            objective = sheet.need("y") if called_y else free[-1]
            if not called_y or objective != free[-1]:
                rule = "by its name" if called_y else "the last column"
                why = f" ({rule}; suite.objective= names another)"
        variables = variables or [name for name in free if name != objective]
        if objective is None or not variables or objective in variables:
            listed = some([repr(name) for name in sheet.columns], 8)
            raise UsageError(f"{sheet.path} needs variables and an objective, and has {listed}")
        choice = (
            f"{'maximising' if self.maximize else 'minimising'} {objective!r}{why} over "
            f"{some([repr(name) for name in variables], 12)}"
        )
        if labels:
            choice += f"; left out as an index or id: {some([repr(n) for n in labels], 6)}"
            choice += " (to keep one, list the variables in suite.variables=)"
        return objective, variables, choice

    def _read(self, stem: str, sheet: Sheet, skipped: list[str]) -> tuple[str, list[Found]]:
        keys = [sheet.need(name) for name in self.problem] or column_names(sheet.find("problem"))
        group = sheet.need(self.group) if self.group else sheet.find("group")
        parts = rows_by_label(sheet.labels(*keys) if keys else [stem] * len(sheet.lines))
        objective, variables, choice = self._columns(sheet, [*keys, group], list(parts.values()))
        X = sheet.matrix(variables, ADVICE)
        y = sheet.numbers(objective, "leave a failed evaluation's cell empty, or write NaN")
        group = group or (keys[0] if len(keys) > 1 else None)
        groups = sheet.labels(group, default=NO_GROUP) if group else [NO_GROUP] * len(y)
        described = {key: sheet.labels(key) for key in keys if len(keys) > 1}
        found = []
        for name, rows in parts.items():
            try:
                sample, counts = self._sample(X[rows], y[rows], variables, objective)
            except UsageError as error:
                skipped.append(f"{sheet.path}{f', problem {name}' * bool(keys)}: {error}")
                continue
            own = {k: v[rows[0]] for k, v in described.items() if k not in ("problem", "group")}
            found.append(
                Found(
                    name=name,
                    file=stem,
                    group=groups[rows[0]],
                    sample=sample,
                    metadata=own | counts,
                )
            )
        return choice, found

    def _sample(
        self, X: np.ndarray, y: np.ndarray, variables: Sequence[str], objective: str
    ) -> tuple[Samples, dict[str, int]]:
        # A problem of fewer dimensions leaves the other columns empty.
        used = np.flatnonzero(~np.isnan(X).all(axis=0)).tolist()
        good = np.isfinite(y) & np.isfinite(X[:, used]).all(axis=1) & bool(len(used))
        points, values = X[good][:, used], -y[good] if self.maximize else y[good]
        if good.any():
            box = Box.around(points, [variables[at] for at in used], self.lower, self.upper)
            points, values = averaged(box.standardised(points), values)
        if len(points) < (least := max(LEAST_POINTS, len(used) + 2)):
            raise UsageError(
                f"too few points: column {objective!r} has a value at "
                f"{counted(len(points), 'distinct point')}, and {least} are needed for "
                f"{counted(len(used), 'variable')}"
            )
        counts = {"rows": len(y), "failed": int((~good).sum()), "points": len(points)}
        return Samples(np.ascontiguousarray(points), values[None]), counts


@hookimpl
def register_suites(register: Register) -> None:
    register("samples", SampleTables)
