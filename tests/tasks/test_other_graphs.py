"""The tasks inside someone else's Luigi program."""

import subprocess
import sys

import luigi
import pytest

import tasks
from kb.review import reject
from pipeline.job.settings import EXAMPLE
from pipeline.job.workdir import locked
from tasks.stages import Match, Train

THEIR_GRAPH = """
import luigi, tasks

class Extract(luigi.Task):
    "Has the name of one of irmie's."
    def output(self):
        return luigi.LocalTarget("count.txt")
    def run(self):
        yield tasks.FullIRMIE(workdir="work", verifier="none")
        found = yield tasks.Extract(workdir="work", corpus={corpus!r}, out="found.jsonl")
        with self.output().open("w") as file:
            file.write(str(len(found.open().readlines())))
"""
LUIGI_STATE = """
import logging, multiprocessing, sys, luigi
def state():
    config = luigi.configuration.get_config()
    options = {section: dict(config.items(section)) for section in config.sections()}
    filters = logging.getLogger("luigi-interface").filters[:]
    return options, sys.excepthook, filters, multiprocessing.get_start_method(True)
before = state()
import tasks
assert state() == before
"""


def build(*roots):
    return luigi.build(roots, local_scheduler=True, log_level="CRITICAL")


def test_importing_the_tasks_leaves_luigi_as_it_was(tmp_path):
    assert subprocess.run([sys.executable, "-c", LUIGI_STATE], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_their_task_can_wait_for_ours(tmp_path, workers):
    (tmp_path / "theirs.py").write_text(THEIR_GRAPH.format(corpus=str(EXAMPLE / "gold.jsonl")))
    command = ["-m", "luigi", "--module=theirs", "Extract", "--local-scheduler", f"--workers={workers}"]
    result = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert ":)" in result.stderr, result.stderr
    assert int((tmp_path / "count.txt").read_text()) > 10


def test_complete_changes_nothing_and_raises_nothing(example_workdir, tmp_path, capsys):
    fresh = tmp_path / "fresh"
    waiting = [
        tasks.FullIRMIE(workdir=fresh),
        tasks.FullIRMIE(workdir=fresh, facts="not-made-yet.csv", corpus="nor-this"),
        tasks.LearnFromSeeds(workdir=fresh, system="none"),
        Train(workdir=fresh),
        tasks.Extract(workdir=fresh, corpus="nor-this", out=fresh / "found.jsonl"),
        tasks.Export(workdir=fresh, out=fresh / "new.csv"),
        tasks.Evaluate(workdir=fresh),
    ]
    assert not any(task.complete() for task in waiting)
    assert not fresh.exists()
    with locked(example_workdir):
        assert tasks.FullIRMIE(verifier="none", workdir=example_workdir).complete()
    assert capsys.readouterr() == ("", "")


def test_a_stage_runs_alone(tmp_path):
    match = Match(verifier="none", workdir=tmp_path)
    assert build(match)
    assert match.complete()
    assert match.output().exists()
    assert not Train(verifier="none", workdir=tmp_path).complete()


def test_each_build_sees_the_inputs_as_they_are(example_workdir, query, tmp_path):
    facts, lines = tmp_path / "facts.tsv", (EXAMPLE / "facts.tsv").read_text().splitlines()
    inputs = {"facts": facts, "entities": EXAMPLE / "entities.tsv", "corpus": EXAMPLE / "corpus.jsonl"}
    task = tasks.FullIRMIE(verifier="none", **inputs, workdir=example_workdir)
    facts.write_text("head\trelation\ttail\np1\n")
    assert not build(task)
    for kept in (lines, lines[:-3]):
        facts.write_text("\n".join(kept))
        assert build(task)
        assert query(example_workdir, "SELECT count(*) FROM given_facts") == [(len(kept) - 1,)]


def test_a_decision_in_the_middle_of_a_run_does_not_stop_it(example_workdir, query, monkeypatch):
    (fact,) = query(example_workdir, "SELECT head_id, relation, tail_id FROM new_facts LIMIT 1")
    monkeypatch.setattr(Train, "on_success", lambda _: reject(example_workdir / "kb.sqlite", *fact))
    assert build(tasks.FullIRMIE(verifier="none", workdir=example_workdir, feedback_threshold=0.9))
    assert query(example_workdir, "SELECT head_id, relation, tail_id FROM decisions") == [fact]


def test_an_export_is_complete_until_its_facts_or_its_file_change(example_workdir, query, tmp_path):
    task = tasks.Export(workdir=example_workdir, out=tmp_path / "new.csv")
    (fact,) = query(example_workdir, "SELECT head_id, relation, tail_id FROM new_facts LIMIT 1")
    for change in (lambda: reject(example_workdir / "kb.sqlite", *fact), lambda: (tmp_path / "new.csv").write_text("")):
        assert build(task)
        assert task.complete()
        change()
        assert not task.complete()


def test_an_exported_table_is_complete_until_it_changes(example_workdir, query, tmp_path):
    task = tasks.Export(workdir=example_workdir, out=f"sqlite:///{tmp_path}/kb.sqlite#found")
    assert not task.complete()
    assert build(task)
    assert task.complete()
    query(tmp_path, "DELETE FROM found WHERE relation = 'runs'")
    assert not task.complete()
