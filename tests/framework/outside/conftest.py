import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PATIENCE_SECONDS = 600


class Toy:
    """Runs of toy.py in one folder, and what its jobs have logged."""

    arguments = (
        f"plugins={Path(__file__).with_name('toy.py')}",
        "suite=slopes",
        "representations=[logged]",
        "analyses=[features,means]",
        "design.kind=uniform",
    )

    def __init__(self, folder):
        self.folder, self.gate, self.log = folder, folder / "gate", folder / "log"
        self.started = []
        self.log.touch()

    @property
    def jobs(self):
        """The process and the problem of each job that has begun."""
        return [tuple(map(int, line.split())) for line in self.log.read_text().splitlines()]

    @property
    def problems(self):
        return sorted(problem for _, problem in self.jobs)

    @property
    def held(self):
        return {process for process, problem in self.jobs if problem >= 4}

    def tables(self, name):
        folder = self.folder / name
        found = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.csv")}
        assert found
        return found

    def start(self, *arguments):
        """In a process group of its own, as a shell would."""
        process = subprocess.Popen(
            [sys.executable, "-m", "framework", *arguments, *self.arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A test runner that was started in the background ignores Ctrl-C, and hands that down.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def wait_until(self, condition, *running):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            for process in running:
                assert process.poll() is None or condition(), process.communicate()
            time.sleep(0.02)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_FOLDER", str(tmp_path))
    toy = Toy(tmp_path)
    yield toy
    for process in toy.started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def run(main, toy):
    """A run of the toy in this process."""
    return lambda *arguments: main(*toy.arguments, "workers=1", *arguments)


@pytest.fixture
def undisturbed(run, toy):
    assert run("cache=own-cache", "out=undisturbed") == 0
    toy.log.write_text("")
    return toy.tables("undisturbed")
