"""What review is worth to the model, by a simulated reviewer who answers from the gold facts."""

import random
import shutil
from collections.abc import Callable, Container
from dataclasses import replace
from pathlib import Path
from statistics import mean

from sqlalchemy import Connection

from benchmarks.accuracy import job_for
from benchmarks.answer_keys import AnswerKey, ById, ByName, Matches
from benchmarks.common import markdown
from kb.found import Triple
from kb.review import Decision, decide
from kb.store import connect
from pipeline.job.job import Job
from pipeline.job.settings import Settings
from pipeline.review.queue import next_in_queue

DECISIONS, PAGE, SEEDS = 100, 20, 3
KEYS: dict[str, Callable[[Path, str], AnswerKey]] = {"bio": ById, "deals": ByName}

Chooser = Callable[[Connection, Container[Triple]], list[Triple]]  # a page of the facts that can be judged


def _triples(connection: Connection, source: str) -> list[Triple]:
    return sorted(row[:] for row in connection.exec_driver_sql(f"SELECT head_id, relation, tail_id FROM {source}"))


def from_queue(connection: Connection, judged: Container[Triple]) -> list[Triple]:
    """The reviewer skips what the gold does not judge."""
    facts = connection.exec_driver_sql("SELECT id, head_id, relation, tail_id FROM found_facts")
    return next_in_queue(connection, PAGE, [fact[0] for fact in facts if fact[1:] not in judged])


def at_random(source: str, seed: int) -> Chooser:
    generator = random.Random(seed)

    def choose(connection: Connection, judged: Container[Triple]) -> list[Triple]:
        undecided = set(_triples(connection, source)) - set(_triples(connection, "verdicts"))
        facts = sorted(fact for fact in undecided if fact in judged)
        return generator.sample(facts, min(PAGE, len(facts)))

    return choose


def _rerun(settings: Settings, key: AnswerKey) -> tuple[Path, Matches, list[Triple]]:
    with Job(settings) as job, connect(database := job.run(prune=False)) as connection:
        return database, key.match(connection), _triples(connection, "new_facts")


def simulate(settings: Settings, key: AnswerKey, choose: Chooser) -> tuple[int, float, float]:
    """The number of facts accepted, and F1 on the undecided facts before and after the rerun."""
    database, matches, before = _rerun(settings, key)
    verdicts: dict[Triple, bool] = {}
    try:
        for _ in range(DECISIONS // PAGE):
            with connect(database) as connection:
                page = {fact: any(matches[fact]) for fact in choose(connection, matches)}
            decide(database, [Decision(*fact, "accept" if page[fact] else "reject", "queue") for fact in page])
            verdicts |= page
        _, later_matches, after = _rerun(settings, key)
    finally:
        with connect(database, write=True) as connection:
            connection.exec_driver_sql("DELETE FROM decisions")
    remaining = key.wanted - {gold for fact in verdicts for gold in matches[fact]}

    def f1(new_facts: list[Triple], own: Matches) -> float:
        earned = [gold for fact in new_facts if fact not in verdicts for gold in own.get(fact, [])]
        optional = set(earned) - key.wanted - {None}
        return 2 * len(remaining & set(earned)) / (len(earned) - len(optional) + len(remaining))

    return sum(verdicts.values()), f1(before, matches), f1(after, later_matches)


def run(data: Path, work: Path) -> str:
    rows = []
    for name, key_for in KEYS.items():
        # On a copy. If this were killed, its decisions would hand gold labels to the other parts.
        copy, key = work / f"review-{name}", key_for(data, name)
        shutil.rmtree(copy, ignore_errors=True)
        with job_for(data, work, name) as job:
            job.run()
        settings = replace(job.settings, workdir=str(shutil.copytree(job.workdir, copy)))
        reviewers: dict[str, list[Chooser]] = {
            "the queue": [from_queue],
            "random new facts": [at_random("new_facts", seed) for seed in range(SEEDS)],
            "random new or doubtful facts": [at_random("found_facts", seed) for seed in range(SEEDS)],
        }
        for title, choosers in reviewers.items():
            results = [simulate(settings, key, choose) for choose in choosers]
            accepted, before, after = map(mean, zip(*results, strict=True))
            gains = [new - old for _, old, new in results]
            spread = (f"{summary(gains):+.3f}" for summary in (mean, min, max))
            rows.append([f"{name}: {title}", len(results), round(accepted), before, after, *spread])
    header = [f"{DECISIONS} decisions on", "Runs", "Accepted", "F1 before", "F1 after", "Gain", "Least", "Greatest"]
    return markdown(header, rows)
