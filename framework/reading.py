"""The one reader of users' tables: it finds the header, and names what is not a number."""

from __future__ import annotations

import collections
import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np

from .cells import PROBED_ROWS, Row, read_rows
from .errors import UsageError
from .tables import GUARDED
from .wording import counted, some

MISSING = (
    "", "na", "n/a", "nan", "null", "none", "<na>", "?", "-", "missing",
    "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?",
)  # fmt: skip
WORDS = dict.fromkeys(MISSING, np.nan) | {"true": 1.0, "false": 0.0}
DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d*,\d+([eE][-+]?\d+)?")
DECIMAL_POINT = re.compile(r"[-+\u2212]?\d*\.\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[,.]\d{3}")
TOTAL = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
UNNAMED = re.compile(r"(Unnamed: \d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__)?")
LABEL = re.compile(
    r"#|(?i:index|idx|id|nr\.?|no\.|number|row|name|label|level_0|fid|iid|dim|dimension|function|instances?"
    r"|problem|seed|fold|rep|replicate|repetition|run|sample|trial|point|experiment|iter|iteration"
    r"|eval|evaluations?|timestamp|date|(row|run|sample|trial|exp|func)(id|no|name|number)"
    r"|(row|run|sample|trial|exp\.?|experiment|test|serial)[ _.-]?"
    r"(no\.?|nr\.?|#|name|num|number|index)"
    r"|.*[ _-]id|id[ _-].*)|No|.*[a-z]I[Dd]"
)


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _number(cell: str, comma: bool) -> float | None:
    """NaN for a missing value, and None for text."""
    if (word := WORDS.get(cell.lower())) is not None:
        return word
    try:
        plain = cell.replace("\u2212", "-").replace("_", "?")
        return float(plain.replace(",", ".") if comma else plain)
    except ValueError:
        return None


def _is_number(cell: str) -> bool:
    return _number(cell, comma=True) is not None


def _unguarded(cell: str) -> str:
    """Our own CSV files put an apostrophe before what a spreadsheet would run."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(GUARDED) else cell


@attrs.frozen(eq=False, slots=False)
class Sheet:
    """A table as text. `lines` numbers its rows in the file, and `notes` say what was passed over.

    A column without a name is called `column1`, `column2` and so on, and is among the `unnamed`.
    """

    path: Path
    columns: Mapping[str, Sequence[str]]
    lines: Sequence[int]
    separator: str = ""
    unnamed: Sequence[str] = ()
    notes: Sequence[str] = ()

    @functools.cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {_folded(name): name for name in reversed(list(self.columns))}

    def find(self, *names: str) -> str | None:
        """The first of these columns that exists, in any letter case."""
        found = (n if n in self.columns else self._by_folded_name.get(_folded(n)) for n in names)
        return next(filter(None, found), None)

    def need(self, name: str) -> str:
        """Like `find`, for a column that must exist."""
        if found := self.find(name):
            return found
        listed = some([repr(each) for each in self.columns], 12)
        raise UsageError(f"{self.path} has no column {name!r}; it has {listed}")

    def is_label(self, name: str) -> bool:
        """Whether the column's name is that of an index or an id, and not of a quantity."""
        return name in self.unnamed or bool(LABEL.fullmatch(name))

    def is_text(self, name: str) -> bool:
        """Whether the column holds words and no number."""
        cells = [cell for cell in self.columns[name][:PROBED_ROWS] if cell.lower() not in MISSING]
        return bool(cells) and not any(map(_is_number, cells))

    def error(self, row: int, name: str, complaint: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.lines[row]}, column {name!r}: {complaint}")

    def labels(self, *names: str, default: str | None = None) -> list[str]:
        """Each row's cells in these columns, joined by underscores. Empty ones need a `default`."""
        columns = []
        for name in names:
            cells = self.columns[name]
            plain = {cell: unicodedata.normalize("NFC", _unguarded(cell)) for cell in set(cells)}
            for empty in sorted(plain.keys() & {"", "-"}):
                if default is None:
                    raise self.error(cells.index(empty), name, "the cell is empty")
                plain[empty] = default
            # A spreadsheet or pandas may write the id 3 as 3.0.
            if all(re.fullmatch(r"\d+([.,]0)?", cell) for cell in plain):
                plain = {cell: re.sub(r"[.,]0", "", cell) for cell in plain}
            columns.append(map(plain.__getitem__, cells))
        return list(map("_".join, zip(*columns, strict=True)))

    def numbers(self, name: str, advice: str = "") -> np.ndarray:
        """The column, with NaN where a value is missing. `advice` follows a complaint of text."""
        cells = self.columns[name]
        joined = "".join(cells)
        if "_" not in joined:
            try:
                return np.array(cells, dtype=object).astype(np.float64)
            except ValueError:
                pass
        comma = "," in joined and self._decimal_commas
        values = [_number(cell, comma) for cell in cells]
        if None in values:
            row = values.index(None)
            complaint = f"{cells[row][:40]!r} is text, not a number{advice and '; '}{advice}"
            if DECIMAL_COMMA.fullmatch(cells[row]):
                complaint = (
                    f"the comma in {cells[row]!r} may mark decimals or thousands; "
                    "write all numbers with a decimal point and no other mark"
                )
            raise self.error(row, name, complaint)
        return np.array(values, dtype=np.float64)

    def matrix(self, names: Iterable[str], advice: str = "") -> np.ndarray:
        """The (rows, names) numbers."""
        return np.column_stack([self.numbers(name, advice) for name in names])

    @functools.cached_property
    def _decimal_commas(self) -> bool:
        """Whether commas mark decimals. In 1,234 or 1.234 only other cells can tell."""
        commas, points = (
            {
                bool(THOUSANDS.fullmatch(cell))
                for cells in self.columns.values()
                for cell in filter(pattern.fullmatch, cells)
            }
            for pattern in (DECIMAL_COMMA, DECIMAL_POINT)
        )
        if points:
            return False in points and False in commas
        return self.separator == ";" or False in commas


def _first_row(rows: list[Row]) -> int:
    """Where the table begins, below any titles."""
    body = [cells for _, cells in rows[: -PROBED_ROWS - 1 : -1]]
    width = collections.Counter(map(len, body)).most_common(1)[0][0]
    body = body[: len(body) // 2 + 1]
    used = {at for cells in body for at, cell in enumerate(cells[:width]) if cell and at}
    for position, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell]
        full = all(at < len(cells) and cells[at] for at in used)
        if not (full or (len(filled) > 1 and all(map(_is_number, filled)))):
            continue
        if position and not _is_header(cells, rows[position + 1 :]):
            # A header that leaves a column unnamed.
            above = rows[position - 1][1]
            named = [cell for cell in above if cell]
            if len(above) >= width and len(named) > 1 and not any(map(_is_number, named)):
                return position - 1
        return position
    return 0


def _is_header(first: list[str], body: list[Row]) -> bool:
    filled = [cell for cell in first if cell]
    below = [cells for _, cells in body[:PROBED_ROWS]]
    if filled == [str(number) for number in range(len(filled))]:
        # pandas names unnamed columns so.
        return not first[0] or not all(c.isdigit() for cells in below for c in cells if c)
    return not any(map(_is_number, filled)) or any(
        not _is_number(cell) and any(row[at] and _is_number(row[at]) for row in below if row[at:])
        for at, cell in enumerate(first)
    )


def read_table(path: Path) -> Sheet:
    """A CSV, TSV, xlsx or Parquet file, as people and spreadsheets save them."""
    rows, separator, notes = read_rows(path)
    if not rows:
        raise UsageError(f"{path} is empty")
    start = _first_row(rows)
    titles, (first_line, first), body = rows[:start], rows[start], rows[start + 1 :]
    headed = _is_header(first, body)
    if not headed:
        if wide := [line for line, cells in titles if sum(map(bool, cells)) > 1]:
            raise UsageError(
                f"{path}, line {wide[-1]}: the header does not name every column of line "
                f"{first_line}; give each a name, and write decimals with a point"
            )
        body = rows[start:]
        notes.append("there is no header row, so the columns are called column1, column2, ...")
    elif repeats := sum(cells == first for _, cells in body):
        body = [row for row in body if row[1] != first]
        notes.append(f"{counted(repeats, 'repeat')} of the header passed over")
    if titles:
        notes.append(f"{counted(len(titles), 'title row')} above line {first_line} passed over")
    if len(body) > 2 and TOTAL.fullmatch(last := body[-1][1][0]) and last != body[-2][1][0]:
        notes.append(f"the row {last!r} in line {body.pop()[0]} was passed over")
    if not body:
        raise UsageError(f"{path} has no rows below its header")
    width = len(first)
    needed = max(at + 1 for at, cell in enumerate(first) if cell) if headed else width
    for line, cells in body:
        if len(cells) < needed or any(cells[width:]):
            raise UsageError(
                f"{path}, line {line}: {counted(len(cells), 'cell')} ({cells[0][:30]!r}, ...) "
                f"where line {first_line} has {width}"
            )
        cells += [""] * (width - len(cells))
    names = [_unguarded(name) for name in first] if headed else [""] * width
    names[0] = names[0].removeprefix("# ")
    columns: dict[str, Sequence[str]] = {}
    unnamed = []
    by_column = zip(*(cells for _, cells in body), strict=False)
    for number, (name, column) in enumerate(zip(names, by_column, strict=False), 1):
        if UNNAMED.fullmatch(name):
            if not any(column):
                continue
            name = f"column{number}"
            unnamed += [name] * headed
        if name in columns:
            raise UsageError(f"{path} has two columns called {name!r}")
        columns[name] = column
    lines = [line for line, _ in body]
    return Sheet(path, columns, lines, separator, unnamed, [f"{path.name}: {n}." for n in notes])
