"""Fixtures for tests that run irmie as a user does."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def luigi(tmp_path_factory):
    """Run `luigi --module tasks ...` in a folder of its own. `prelude` is Python that runs in that process first.

    There is no verifier unless a test names one, since it would take most of each run's time.
    """
    empty = tmp_path_factory.mktemp("empty")
    learners = "FullIRMIE", "LearnFromSeeds", "Evaluate"
    (empty / "luigi.cfg").write_text("".join(f"[{task}]\nverifier = none\n" for task in learners))

    def luigi(*arguments, prelude="", check=True, wait=True):
        program = [Path(sys.executable).with_name("luigi")]
        if prelude:
            program = [sys.executable, "-c", f"{prelude}\nfrom luigi.cmdline import luigi_run\nluigi_run()"]
        command = [*program, "--module", "tasks", *map(str, arguments)]
        options = {"cwd": empty, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        if not wait:
            return subprocess.Popen(command, **options)
        result = subprocess.run(command, timeout=900, **options)
        assert not check or (result.returncode, result.stderr) == (0, ""), result.stderr
        return result

    return luigi


@pytest.fixture(scope="session")
def example_run(luigi, tmp_path_factory):
    """The workdir of the bundled example, which no test may change, and what the run printed."""
    workdir = tmp_path_factory.mktemp("example")
    return workdir, luigi("FullIRMIE", "--workdir", workdir).stdout


@pytest.fixture
def example_workdir(example_run, tmp_path):
    """A copy of that workdir."""
    return shutil.copytree(example_run[0], tmp_path / "work")


@pytest.fixture(scope="session")
def query():
    """Run one statement on a workdir's database."""

    def query(workdir, statement, *values):
        with closing(sqlite3.connect(Path(workdir, "kb.sqlite"))) as connection, connection:
            return connection.execute(statement, values).fetchall()

    return query
