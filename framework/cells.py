"""Splits a user's file into rows of text, whatever its format."""

import collections
import csv
import gzip
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from .errors import UsageError

Row = tuple[int, list[str]]
"""A line number, and the line's cells."""

TABLE_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")
# Where two fit equally well the earlier wins, as commas may be decimal commas.
SEPARATORS = ("\t", ";", ",", "|", " ")
PROBED_ROWS = 200


def read_text(path: Path) -> str:
    """A UTF-8 file, gzipped or not, with any kind of line end."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except FileNotFoundError as error:
        raise UsageError(f"no such file or folder: {path}") from error
    except (OSError, EOFError) as error:
        raise UsageError(f"{path} cannot be read: {error}") from error


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows)
    return ((line, cells) for line, cells in stripped if any(cells))


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    source = (line.strip().removeprefix("# ") for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    return _filled((reader.line_num, cells) for cells in reader)


def _separator(lines: list[str]) -> str:
    """The one that gives most of the first rows the same number of cells."""

    def fit(separator: str) -> int:
        rows = itertools.islice(_split(lines[: 2 * PROBED_ROWS], separator), PROBED_ROWS)
        widths = collections.Counter(len(cells) for _, cells in rows if len(cells) > 1)
        return max(widths.values(), default=0)

    fits = {separator: fit(separator) for separator in SEPARATORS}
    # Names and titles hold spaces, so these only separate where nothing else does.
    fits[" "] //= 2
    return max(fits, key=fits.__getitem__)


def _text_rows(path: Path) -> tuple[list[Row], str]:
    lines = io.StringIO(read_text(path)).readlines()
    if lines and re.fullmatch(r'"?sep=."?\s*', lines[0]):
        lines[0] = "\n"
    try:
        separator = _separator(lines)
        return list(_split(lines, separator)), separator
    except csv.Error as error:
        raise UsageError(f"{path} is not a table: {error}") from error


def _sheet_rows(path: Path) -> tuple[list[Row], list[str]]:
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        rows: list[Row] = []
        for sheet in sheets:
            sheet.reset_dimensions()
            cells = (["" if v is None else str(v) for v in row] for row in sheet.values)
            rows = list(_filled(enumerate(cells, 1)))
            # A cover sheet has no two rows of several cells.
            if sum(sum(map(bool, row)) > 1 for _, row in rows) > 1:
                break
    width = max((len(row) for _, row in rows), default=0)
    notes = [f"only the sheet {sheet.title!r} was read"] if len(sheets) > 1 else []
    return [(line, row + [""] * (width - len(row))) for line, row in rows], notes


def _parquet_rows(path: Path) -> list[Row]:
    frame = pd.read_parquet(path)
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index()
    columns = [
        [str(name), *map(str, column.astype(object).where(column.notna(), ""))]
        for name, column in frame.items()
    ]
    return list(_filled(enumerate(map(list, zip(*columns, strict=True)))))


def read_rows(path: Path) -> tuple[list[Row], str, list[str]]:
    """The rows that are not blank, the separator if it is a text file, and notes."""
    ending = path.suffix.lower()
    if ending in (".xls", ".ods"):
        raise UsageError(f"{path}: {ending} files are not read; save it as .xlsx or .csv")
    if ending not in (".xlsx", ".parquet") or not path.is_file():
        return (*_text_rows(path), [])
    try:
        rows, notes = _sheet_rows(path) if ending == ".xlsx" else (_parquet_rows(path), [])
    except (ValueError, KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"{path} cannot be read as {ending}: {cause}") from error
    return rows, "", notes


def table_files(path: Path) -> dict[str, Path]:
    """The file itself, or the tables directly in a folder, by their names without the ending."""
    if not path.is_dir():
        return {Path(path.name.removesuffix(".gz")).stem: path}
    files = [
        file
        for file in sorted(path.iterdir())
        if file.name.lower().endswith(TABLE_ENDINGS) and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise UsageError(f"{path} holds no table ({', '.join(TABLE_ENDINGS)})")
    named = {Path(file.name.removesuffix(".gz")).stem: file for file in files}
    return named if len(named) == len(files) else {file.name: file for file in files}
