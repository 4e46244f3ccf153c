"""The result folder: how a run's files get there without harming others, and how they load."""

import contextlib
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import pandas as pd

from .errors import UsageError
from .tables import read_csv

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
REPORT = "report.html"


@attrs.frozen(eq=False, repr=False)
class Result:
    """A finished run. `tables` is keyed like "clustering/best"."""

    folder: Path
    manifest: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def findings(self) -> list[str]:
        return self.manifest["findings"]

    def __repr__(self) -> str:
        return f"Result({str(self.folder)!r}, tables={list(self.tables)})"


def _read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's manifest, if it has one of ours."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError, ValueError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(manifest, dict) and {"format_version", "files"} <= manifest.keys():
            return manifest
    return None


def _write_manifest(folder: Path, staging: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **manifest}, indent=1, ensure_ascii=False)
    (staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
    (staging / MANIFEST).replace(folder / MANIFEST)


def load(folder: str | Path) -> Result:
    """The result that a run left in `folder`."""
    folder = Path(folder).expanduser()
    manifest = _read_manifest(folder)
    if manifest is None or "tables" not in manifest:
        raise UsageError(f"{folder} holds no finished run")
    if manifest["format_version"] > FORMAT_VERSION:
        raise UsageError(f"{folder} was written by a newer release; upgrade to read it")
    tables = {
        name: read_csv(folder / f"{name}.csv", types) for name, types in manifest["tables"].items()
    }
    return Result(folder, manifest, tables)


def _earlier_files(folder: Path) -> set[str]:
    manifest = _read_manifest(folder)
    if manifest is None:
        return set()
    root = folder.resolve()
    inside = {name for name in manifest["files"] if (root / name).resolve().is_relative_to(root)}
    return {MANIFEST, *inside}


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse to overwrite any file that an earlier run did not write."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"out={folder} is a file, not a folder")
    earlier = _earlier_files(folder)
    for name in (MANIFEST, *names):
        if (folder / name).exists() and name not in earlier:
            raise UsageError(
                f"{folder / name} would be overwritten; move it or choose another out="
            )


@contextlib.contextmanager
def replacing(folder: Path, manifest: dict[str, Any]) -> Iterator[Path]:
    """Yield a folder to write into; its files and `manifest` then replace an earlier run's."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as name:
        staging = Path(name)
        yield staging
        files = sorted(f.relative_to(staging).as_posix() for f in staging.rglob("*") if f.is_file())
        check_free(folder, files)
        earlier = _earlier_files(folder) - {MANIFEST}
        # Should the move be cut short, this marks the run unfinished and lists what is ours.
        _write_manifest(folder, staging, {"files": sorted({*earlier, *files})})
        for file in earlier:
            (folder / file).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                (folder / file).parent.rmdir()
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(folder / file)
        _write_manifest(folder, staging, {**manifest, "files": files})
