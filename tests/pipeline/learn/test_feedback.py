import json
from types import SimpleNamespace

import pandas as pd
import pytest

from pipeline.job.job import Job
from pipeline.job.settings import TUNE, Settings
from pipeline.label.training_set import TrainingSet
from pipeline.learn.feedback import Feedback
from pipeline.model.tuning import THRESHOLDS

BAGS = pd.DataFrame({"head": range(5), "tail": range(10, 15), "identified": [True] * 4 + [False]})
RANKING = pd.DataFrame(
    [(0, 0, 0.6), (0, 1, 0.5), (0, 2, 0.9), (0, 4, 0.99), (1, 2, 0.7), (1, 3, 0.8)],
    columns=["relation", "bag", "score"],
)


def selected(threshold, matched=None):
    training = SimpleNamespace(bags=BAGS, counts=pd.DataFrame({"matched": matched or [0, 0]}))
    chosen = Feedback(threshold, cautious=matched is not None).select(training, RANKING)
    return list(chosen[["head", "relation", "tail", "score"]].itertuples(index=False, name=None))


def test_feedback_takes_the_named_pairs_that_exceed_the_threshold():
    assert selected(0.5) == [(2, 0, 12, 0.9), (3, 1, 13, 0.8), (2, 1, 12, 0.7), (0, 0, 10, 0.6)]
    assert selected(1) == []


def test_a_limit_keeps_the_best_of_each_relation():
    assert selected(0.1, [2, 1]) == [(2, 0, 12, 0.9), (3, 1, 13, 0.8), (0, 0, 10, 0.6)]
    assert selected(0.1, [0, 0]) == []


@pytest.mark.parametrize("system", ["default", "irmie"])
def test_the_threshold_can_be_tuned_on_the_example(example_workdir, system):
    settings = Settings.with_defaults(
        verifier="none", workdir=str(example_workdir), system=system, feedback_threshold=TUNE, processes=1
    )
    with Job(settings) as job:
        folder = job.build("feedback")
    threshold = json.loads((folder / "threshold.json").read_bytes())
    assert threshold in THRESHOLDS
    assert (pd.read_parquet(folder / "feedback.parquet")["score"] > threshold).all()


def test_by_default_feedback_never_outweighs_the_matched_facts(example_workdir):
    with Job(
        Settings.with_defaults(verifier="none", workdir=str(example_workdir), feedback_threshold=0, processes=1)
    ) as job:
        added = pd.read_parquet(job.build("feedback") / "feedback.parquet")["relation"].value_counts()
        matched = TrainingSet.load(job.path("matches")).counts["matched"]
    assert len(added)
    assert (added <= matched[added.index]).all()
