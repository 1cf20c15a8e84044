"""Whatever stops a run, the last results stay whole, and nothing of the user's is lost."""

import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from pipeline.job.graph import FROM_FACTS
from pipeline.job.job import Job
from pipeline.job.settings import Settings

# Each prelude calls `fault` at one point of a real run.
KILL = "import os; fault = lambda: os.kill(os.getpid(), 9)"
FILL_DISK = "import resource as r; fault = lambda: r.setrlimit(r.RLIMIT_FSIZE, (64, 64))"
AT_EVENT = """
import os, sys
def hook(event, arguments):
    if event == {event!r} and os.path.basename(arguments[0]).startswith("." + {stage!r} + "-"):
        fault()
sys.addaudithook(hook)
"""
WHILE_STORING = """
import kb.store
insert = kb.store._insert
kb.store._insert = lambda connection, name, rows: (insert(connection, name, rows), name == "sentences" and fault())
"""


@pytest.mark.parametrize(
    ("fault", "event", "stages"),
    [
        (KILL, "os.rename", list(FROM_FACTS)[:-1]),
        (FILL_DISK, "os.mkdir", ["kb", "text", "tokens", "features", "model"]),
    ],
    ids=["kill -9", "full disk"],
)
def test_a_run_resumes(example_workdir, sharded, luigi, flags, refusal, contents, leftovers, fault, event, stages):
    before, command = contents(example_workdir), ["FullIRMIE", *flags(example_workdir, corpus=sharded[0], processes=1)]
    command.append("--relation=unused")  # so that the KB is loaded again too
    for point in [*(AT_EVENT.format(event=event, stage=stage) for stage in stages), WHILE_STORING]:
        result = luigi(*command, prelude=fault + point, check=False)
        if fault == KILL:
            assert result.returncode == -signal.SIGKILL, point
        else:
            assert "the free space" in refusal(result) or "the disk has room" in result.stderr, point
        assert contents(example_workdir) == before
    luigi(*command)
    assert contents(example_workdir) == contents(sharded[1])
    assert not leftovers(example_workdir)


@pytest.mark.parametrize("victim", ["run", "worker", "ctrl-c"])
def test_no_process_outlives_a_stopped_run(sharded, luigi, flags, wait_until, tmp_path, victim):
    prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    run = luigi("FullIRMIE", *flags(tmp_path, corpus=sharded[0], processes=2), prelude=prelude, wait=False)
    wait_until(lambda: any(tmp_path.glob("cache/tokens-*.parquet")))
    workers = [child for child in psutil.Process(run.pid).children() if "LokyProcess" in " ".join(child.cmdline())]
    assert len(workers) == 2
    for process in {"run": [run], "worker": workers[:1], "ctrl-c": [run, *workers]}[victim]:
        process.send_signal(signal.SIGINT if victim == "ctrl-c" else signal.SIGKILL)
    errors = run.communicate(timeout=300)[1]  # returns once all that share its output have ended
    assert run.returncode != 0
    if victim != "run":
        (line,) = errors.splitlines()
        assert ("Interrupted" if victim == "ctrl-c" else "a worker process was killed") in line


def test_a_second_run_is_refused(example_workdir, luigi, refusal):
    with Job(Settings.with_defaults(verifier="none", workdir=str(example_workdir))):
        second = luigi("FullIRMIE", "--workdir", example_workdir, "--system=multir", check=False)
    assert "another run is using" in refusal(second)


def test_an_open_reader_keeps_its_view_and_then_sees_the_new_run(example_workdir, learn):
    with closing(sqlite3.connect(example_workdir / "kb.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM new_facts").fetchall()
        learn(example_workdir, system="multir")
        assert reader.execute("SELECT * FROM new_facts").fetchall() == before
        reader.execute("COMMIT")
        assert reader.execute("SELECT * FROM new_facts").fetchall() != before


def test_the_users_tables_and_files_survive(example_workdir, learn, query):
    query(example_workdir, "CREATE TABLE notes AS SELECT 'keep me'")
    query(example_workdir, "CREATE VIEW best AS SELECT head FROM new_facts LIMIT 1")
    (old_model,) = (example_workdir / "models").iterdir()
    folders = example_workdir, example_workdir / "cache", example_workdir / "models", old_model
    for folder in folders:
        (folder / "mine.parquet").write_text("keep me")
    for system in ("multir", "default"):
        learn(example_workdir, system=system)
        assert all((folder / "mine.parquet").read_text() == "keep me" for folder in folders)
        assert query(example_workdir, "SELECT * FROM notes") == [("keep me",)]
        assert len(query(example_workdir, "SELECT * FROM best")) == 1


def test_a_workdir_may_be_the_corpus_folder(documents, write_corpus, learn, tmp_path):
    write_corpus(tmp_path / "corpus.jsonl", documents)
    assert Job(learn(tmp_path, corpus=tmp_path).settings).is_finished()
