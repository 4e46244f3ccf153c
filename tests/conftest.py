from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Outside reference data, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data are not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own cache or weights."""
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("FRAMEWORK_CACHE", str(home / "cache"))
    monkeypatch.setenv("FRAMEWORK_WEIGHTS", str(home / "weights"))
