"""Which facts the queue and the sample offer, and what the sample estimates."""

from statistics import mean

import pytest

from kb.review import Decision, decide, reject
from kb.store import connect
from pipeline.review.queue import next_in_queue
from pipeline.review.sample import Sample
from tests.results import found, listed, store


def queue(database, count):
    with connect(database) as connection:
        return next_in_queue(connection, count)


def test_the_queue_prefers_doubt_and_common_patterns(tmp_path):
    common = [found(f"common{n} supplies x", 0.45, pattern="common") for n in range(3)]
    others = [found("rare supplies x", 0.5, pattern="rare"), found("sure supplies x", 0.99, pattern="sure")]
    database = store(tmp_path / "kb.sqlite", [*common, *others, found("given supplies x", 0.5)], ["given supplies x"])
    assert [head[:4] for head, _, _ in queue(database, 9)] == ["comm", "rare", "comm", "comm", "sure"]


def test_the_queue_spreads_over_relations_and_remembers_what_was_asked(tmp_path):
    facts = [found(f"h{n} {name} x", 0.5, pattern=f"p{n}") for n in range(5) for name in ("runs", "supplies")]
    database = store(tmp_path / "kb.sqlite", facts)
    order = queue(database, 4)
    assert sorted(relation for _, relation, _ in order) == ["runs", "runs", "supplies", "supplies"]
    reject(database, *order[0])
    assert order[0] not in queue(database, 20)
    assert queue(database, 1)[0][1] != order[0][1]


def is_right(fact):
    return int(fact[0]) % 10 < (9 if int(fact[0]) >= 80 else 2)


def review(database, facts, origin):
    decide(database, [Decision(*fact, "accept" if is_right(fact) else "reject", origin) for fact in facts])


def sample(database, count):
    with connect(database) as connection:
        order = Sample(connection)
        facts = order.next(connection, count)
    review(database, facts, order.origin)
    with connect(database) as connection:
        return order.estimate(connection)


def true_precision(database):
    return mean(is_right(fact.split()) for fact in listed(database))


FACTS = [found(f"{n} supplies x", 0.4 + n / 400) for n in range(200)]


@pytest.mark.parametrize("queue_first", [True, False])
def test_the_estimate_is_unbiased_though_the_queue_takes_out_the_worst_facts(tmp_path, queue_first):
    errors, covered = [], []
    for seed in range(25):
        database = store(tmp_path / f"{seed}.sqlite", FACTS, summary={"seed": seed})
        if not queue_first:
            sample(database, 50)
        done = set(listed(database, "decisions"))
        review(database, [fact[:3] for fact in FACTS[20:80] if " ".join(fact[:3]) not in done], "queue")
        estimate, truth = sample(database, 50 if queue_first else 0), true_precision(database)
        assert estimate.facts == len(listed(database))
        errors.append(estimate.precision - truth)
        covered.append(estimate.low <= truth <= estimate.high)
    assert abs(mean(errors)) < 0.03
    assert mean(covered) >= 0.8


def test_no_estimate_without_a_sample_and_an_exact_one_after_a_census(tmp_path):
    database = store(tmp_path / "kb.sqlite", FACTS)
    review(database, [fact[:3] for fact in FACTS[:190]], "queue")
    assert sample(database, 0) is None
    assert sample(database, 200)[:3] == (1, 1, 1)


def test_a_new_run_draws_a_new_sample(tmp_path):
    database = store(tmp_path / "kb.sqlite", FACTS)
    assert sample(database, 10).sampled == 10
    assert sample(database, 140).sampled == 150
    assert sample(store(database, FACTS, summary={"seed": 1}), 0) is None
    assert sample(database, 5).sampled == 5
