import numpy as np
import pandas as pd
import pytest

from pipeline.score.facts import document_threshold, fact_thresholds, gather, mirror_symmetric, number_sentences


def gathered(*rows):
    """From (tail, sentence, score), each in a document of its own."""
    table = pd.DataFrame(rows, columns=["tail", "sentence", "score"])
    table = table.assign(head=0, relation=0, document=range(len(rows)), sentence_start=0)
    return gather(number_sentences(table)[1])


def test_repeats_of_a_sentence_count_once_but_stay_as_evidence():
    facts, evidence = gathered((1, "Ann runs Harbex.", 0.6), (1, "Ann runs Harbex.", 0.6), (1, "ANN RUNS  HARBEX", 0.6))
    assert facts["score"].tolist() == pytest.approx([0.6])
    assert evidence["fact_id"].tolist() == [1, 1, 1]


def test_another_sentence_adds_less_than_an_independent_witness():
    facts, _ = gathered((1, "Ann leads Harbex.", 0.5), (1, "Ann runs Harbex.", 0.6))
    (score,) = facts["score"]
    assert 0.6 < score < 1 - 0.4 * 0.5
    assert facts["sentence_id"].tolist() == [2]


def test_facts_come_best_first_and_evidence_points_at_its_own():
    facts, evidence = gathered((1, "a", 0.61), (2, "b", 0.6), (2, "c", 0.6), (3, "d", 1.0), (4, "e", 0.1))
    assert facts[["id", "tail"]].to_numpy().tolist() == [[1, 3], [2, 2], [3, 1], [4, 4]]
    assert evidence[["fact_id", "tail"]].to_numpy().tolist() == [[1, 3], [2, 2], [2, 2], [3, 1], [4, 4]]
    assert facts["score"].between(0, 1).all()


def test_only_a_symmetric_fact_is_listed_once():
    columns = ["head", "head_id", "head_start", "tail", "tail_id", "tail_start", "relation"]
    rows = [(*ends, r) for r in (0, 1) for ends in [(1, "ann", 0, 2, "bo", 9), (2, "bo", 3, 1, "ann", 7)]]
    mentions = pd.DataFrame(rows, columns=columns).assign(score=0.5, sentence_id=range(4), wording=range(4))
    turned = mirror_symmetric(mentions, inverse=[0, -1])
    assert turned.loc[1, columns].tolist() == [1, "ann", 7, 2, "bo", 3, 0]
    facts = gather(turned)[0][["head_id", "relation", "tail_id"]].to_numpy().tolist()
    assert facts == [["ann", 0, "bo"], ["ann", 1, "bo"], ["bo", 1, "ann"]]


def test_a_threshold_rises_only_where_the_mean_score_is_too_low():
    new = pd.DataFrame({"relation": [0, 1, 0, 2, 0, 1, 0], "score": [0.99, 0.95, 0.85, 0.705, 0.7, 0.69, 0.505]})
    thresholds = np.full(4, 0.4)
    raised = fact_thresholds(new, thresholds, 0.8)
    assert new.loc[new["score"] >= raised[new["relation"]], "score"].tolist() == [0.99, 0.95, 0.85, 0.7, 0.69]
    assert raised[[1, 3]].tolist() == [0.4, 0.4]
    assert fact_thresholds(new, thresholds, 0).tolist() == thresholds.tolist()
    assert fact_thresholds(new[:0], thresholds, 0.8).tolist() == thresholds.tolist()


@pytest.mark.parametrize("score", [0.126, 0.349, 0.9396])
def test_equally_good_facts_all_reach_the_document_threshold(score):
    assert 0.1 < document_threshold(np.full(30, score)) <= min(score, 0.5)
