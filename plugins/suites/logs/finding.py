"""Finds the logs in a folder or an archive."""

import contextlib
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from framework import UsageError

from .data_files import Logged
from .info_index import read_info
from .json_index import read_json

ARCHIVES = (".zip", ".tgz", ".tar.gz", ".tar")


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


def logged_runs(path: Path, positions: bool) -> tuple[list[Logged], list[Path]]:
    """Every run under `path`, and the files that hold them."""
    if not path.exists():
        raise UsageError(f"no such file or folder: {path}")
    runs: list[Logged] = []
    with _unpacked(path) as root:
        for file in filter(_is_index, sorted(root.rglob("*")) if root.is_dir() else [root]):
            is_json = file.suffix.lower() == ".json"
            runs += read_json(file, positions) if is_json else read_info(file)
    if not runs:
        raise UsageError(f"{path} holds no log of IOHprofiler (.json, .info) or COCO")
    files = dict.fromkeys(file for run in runs for file in run.files)
    return runs, list(files) if root == path else [path]
