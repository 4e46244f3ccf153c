"""Named arrays on disk, one atomic file for each key."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import filelock
import numpy as np
import platformdirs

Arrays = Mapping[str, np.ndarray]


def default_cache() -> Path:
    """`FRAMEWORK_CACHE`, or else the user's cache folder."""
    return Path(os.environ.get("FRAMEWORK_CACHE") or platformdirs.user_cache_dir("framework"))


@attrs.frozen
class Cache:
    """Entries are `.npz` files, whose checksums reveal damage."""

    folder: Path

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"

    def __contains__(self, key: str) -> bool:
        return self._path(key).is_file()

    def lock(self, key: str) -> filelock.BaseFileLock:
        """Held while the entry is computed. The system releases it if its holder is killed."""
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        # joblib asks for the next job from another thread than the one that stores results.
        return filelock.FileLock(path.with_suffix(".lock"), thread_local=False)

    def store(self, key: str, arrays: Arrays) -> None:
        """Write an entry. The caller holds its lock."""
        contents: dict[str, Any] = {name: np.asarray(array) for name, array in arrays.items()}
        if any(array.dtype == object for array in contents.values()):
            raise TypeError("a job must return arrays of numbers or text, not of objects")
        partial = self._path(key).with_suffix(".partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, **contents)
            partial.replace(self._path(key))
        finally:
            partial.unlink(missing_ok=True)

    def load(self, key: str) -> Arrays | None:
        """The entry, or None if it is absent or was damaged and has now been removed."""
        try:
            with self._path(key).open("rb") as file, np.load(file, allow_pickle=False) as entry:
                return dict(entry)
        except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
            self._path(key).unlink(missing_ok=True)
            return None
