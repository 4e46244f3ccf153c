import pytest

import framework


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`framework.run` in a folder of its own, on one process unless told otherwise."""
    monkeypatch.chdir(tmp_path)

    def run(experiment, *overrides, **suite):
        return framework.run(f"+experiment={experiment}", "workers=1", *overrides, **suite)

    return run


@pytest.fixture
def supply():
    def supply(name, path, budget=None, **options):
        suite = framework.component("suites", name, path=path, **options)
        return suite.supply(framework.Settings(budget=budget))

    return supply


@pytest.fixture(scope="session")
def formats(shared_data):
    return shared_data / "formats"
