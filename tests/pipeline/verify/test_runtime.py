"""The verifier, with the real model."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from kb.errors import IrmieError
from pipeline.job.checks import CachedVerifier
from pipeline.job.workers import Workers
from pipeline.verify.runtime import answer, with_transformers
from pipeline.verify.source import DEFAULT_VERIFIER, provide_verifier

FILLER = "The mill stood by the river for many years, and nobody in the town thought much about it. "
CHECKS = [
    ("Ann Lee, who was born in Oslo, runs Acme.", "Ann Lee was born in Oslo."),
    ("Ann Lee was hired by Acme in 1990.", "Acme hired Ann Lee."),
    (f"Ann Lee runs Acme. {FILLER * 9}", "Ann Lee runs Acme."),  # distances past 128 share their embeddings
    ("Ann Lee was not born in Oslo.", "Ann Lee was born in Oslo."),
    ("Ann Lee visited Oslo 🎉.", "Ann Lee died in Oslo."),
]


class RecordingWorkers(Workers):
    def __init__(self, scheduler=""):
        super().__init__(scheduler=scheduler)
        self.checks = []

    def map(self, function, calls, description):
        self.checks.extend(check for _, checks in calls for check in checks)
        return (function(*call) for call in calls)


def as_lists(answers):
    return [column.tolist() for column in answers]


def test_a_statement_that_follows_scores_high_and_others_low():
    assert (answer(DEFAULT_VERIFIER, CHECKS).log_odds > 0).tolist() == [True, True, True, False, False]


def test_an_answer_depends_neither_on_the_other_checks_nor_on_threads():
    checks = [*CHECKS, CHECKS[1]]
    together = answer(DEFAULT_VERIFIER, checks, threads=3)
    for row, check in enumerate(checks):
        assert as_lists(together.take([row])) == as_lists(answer(DEFAULT_VERIFIER, [check]))


def test_the_runtime_is_told_not_to_report_on_its_use():
    answer(DEFAULT_VERIFIER, CHECKS[:1])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_passage_of_any_length_is_read():
    answers = answer(DEFAULT_VERIFIER, [(FILLER * 200, "A mill stood."), ("", "")])
    assert all(np.isfinite(column).all() for column in answers)


def test_the_quick_runtime_agrees_with_transformers():
    pytest.importorskip("transformers")
    files, quick = provide_verifier(DEFAULT_VERIFIER), answer(DEFAULT_VERIFIER, CHECKS)
    logits, vectors = with_transformers(files)(CHECKS, 1)
    entailed = np.exp(logits[:, files.entailment_label])
    assert quick.log_odds == pytest.approx(np.log(entailed / (np.exp(logits).sum(axis=1) - entailed)), abs=1)
    assert min(np.corrcoef(ours, theirs)[0, 1] for ours, theirs in zip(quick.vectors, vectors, strict=True)) > 0.95


def test_no_check_is_made_twice_even_after_a_kill(tmp_path):
    workers = RecordingWorkers()
    made = workers.checks
    first = CachedVerifier(DEFAULT_VERIFIER, tmp_path, workers)([*CHECKS[:3], CHECKS[0]])
    assert made == CHECKS[:3]
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-5])  # the last answer was being written
    second = CachedVerifier(DEFAULT_VERIFIER, tmp_path, workers)(CHECKS)
    assert made == [*CHECKS[:3], *CHECKS[2:]]
    assert as_lists(CachedVerifier(DEFAULT_VERIFIER, tmp_path, workers)(CHECKS)) == as_lists(second)
    assert (len(made), as_lists(first.take([0, 1, 2]))) == (6, as_lists(second.take([0, 1, 2])))
    assert as_lists(second) == as_lists(answer(DEFAULT_VERIFIER, CHECKS))


@pytest.mark.parametrize(("scheduler", "on_workers"), [("", []), ("tcp://cluster:8786", CHECKS)])
def test_with_a_gpu_only_a_cluster_shares_the_checks_out(tmp_path, monkeypatch, scheduler, on_workers):
    monkeypatch.setattr("pipeline.job.checks.has_gpu", lambda: True)
    workers = RecordingWorkers(scheduler)
    answers = CachedVerifier(DEFAULT_VERIFIER, tmp_path, workers)(CHECKS)
    assert workers.checks == on_workers
    assert as_lists(answers) == as_lists(answer(DEFAULT_VERIFIER, CHECKS))


def test_a_model_of_another_task_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "sad", "1": "glad"}}))
    with pytest.raises(IrmieError, match="no entailment model: its labels are sad, glad"):
        provide_verifier(str(tmp_path))


def test_offline_one_line_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "luigi", "--module=tasks", "FullIRMIE", "--verifier=some-lab/some-model"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | offline, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert "could not be fetched" in line
    assert "--verifier none" in line
