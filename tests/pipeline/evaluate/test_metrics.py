import pytest

from pipeline.evaluate.metrics import judge, mcnemar, measure


def fact(start, relation="r", **more):
    return {"h": [start, start + 10], "t": [100, 110], "relation": relation, **more}


def found(start, score, relation="r", doc="a"):
    return fact(start, relation, doc=doc, score=score, accepted=score >= 0.5)


GOLD = [
    {
        "id": "a",
        "judged": ["r", "s"],
        "facts": [fact(0), fact(20), fact(40, optional=True), fact(60, "s"), fact(0, "t")],
    }
]


def test_figures_worked_by_hand():
    predictions = [found(0, 0.95), found(80, 0.75), found(20, 0.75), found(60, 0.25, "s")]
    assert measure(GOLD, predictions) == pytest.approx(
        {
            "facts": 3,
            "precision": 2 / 3,
            "recall": 2 / 3,
            "f1": 2 / 3,
            "average_precision": (1 + 2 / 3 + 3 / 4) / 3,
            "best_f1": 6 / 7,
            "recall_ceiling": 1,
            "calibration_error": (0.05 + 0.5 + 0.75) / 4,
            "relations_per_pair": 1,
        }
    )
    assert judge(GOLD, predictions).only("s").figures()["recall"] == 0


@pytest.mark.parametrize("extra", [found(1, 0.8), found(40, 0.8), found(0, 0.8, "t"), found(0, 0.8, doc="b")])
def test_repeated_optional_and_unjudged_predictions_count_for_nothing(extra):
    assert judge(GOLD, [found(0, 0.9), extra]) == judge(GOLD, [found(0, 0.9)])


@pytest.mark.parametrize(("start", "right"), [(5, True), (6, False), (10, False)])
def test_spans_must_share_three_tenths_of_their_union(start, right):
    assert [verdict.right for verdict in judge(GOLD, [found(start, 0.9)]).ranked] == [right]


def test_no_predictions():
    figures = measure(GOLD, [])
    assert (figures["f1"], figures["average_precision"], figures["calibration_error"]) == (0, 0, 1)


def test_mcnemar_counts_only_the_disputed_decisions():
    good = judge(GOLD, [found(0, 0.9), found(20, 0.9), found(60, 0.9, "s")])
    poor = judge(GOLD, [found(1, 0.6), found(80, 0.9)])
    assert mcnemar(good, poor) == (3, 0, pytest.approx(0.25))
    assert mcnemar(good, good) == (0, 0, 1)
