"""What review is worth to the model, by a simulated reviewer: `python -m benchmarks.review DATA [--seeds N]`."""

from __future__ import annotations

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from sqlalchemy import Connection

from benchmarks.common import inputs, markdown
from kb.found import Triple
from kb.review import Decision, decide
from kb.store import connect
from pipeline.job.job import Job
from pipeline.job.settings import Settings
from pipeline.review.queue import next_in_queue

DECISIONS = 100
PAGE = 20

Chooser = Callable[[Connection], list[Triple]]


def _triples(connection: Connection, source: str) -> list[Triple]:
    return sorted(row[:] for row in connection.exec_driver_sql(f"SELECT head_id, relation, tail_id FROM {source}"))


def _at_random(source: str, seed: int) -> Chooser:
    generator = random.Random(seed)

    def choose(connection: Connection) -> list[Triple]:
        facts = sorted(set(_triples(connection, source)) - set(_triples(connection, "verdicts")))
        return generator.sample(facts, min(PAGE, len(facts)))

    return choose


def _rerun(settings: Settings) -> tuple[Path, set[Triple]]:
    with Job(settings) as job, connect(database := job.run(prune=False)) as connection:
        return database, set(_triples(connection, "new_facts"))


def simulate(settings: Settings, truth: set[Triple], choose: Chooser) -> tuple[int, float, float]:
    """The number of facts accepted, and F1 on the undecided facts before and after the rerun."""
    database, before = _rerun(settings)
    decided: set[Triple] = set()
    for _ in range(DECISIONS // PAGE):
        with connect(database) as connection:
            page = choose(connection)
        decide(database, [Decision(*fact, "accept" if fact in truth else "reject", "queue") for fact in page])
        decided.update(page)
    _, after = _rerun(settings)
    with connect(database, write=True) as connection:
        connection.exec_driver_sql("DELETE FROM decisions")

    def f1(found: set[Triple]) -> float:
        return 2 * len((found & truth) - decided) / (len(found - decided) + len(truth - decided))

    return len(decided & truth), f1(before), f1(after)


def run(data: Path, seeds: int = 5, workdir: Path | None = None) -> str:
    """A reviewer who answers from the facts that the KB lacks. A `workdir` loses its decisions."""
    lines = (data / "bio" / "missing_facts.tsv").read_text(encoding="utf-8").splitlines()[1:]
    truth = {(head, relation, tail) for head, relation, tail in (line.split("\t") for line in lines)}
    reviewers: dict[str, list[Chooser]] = {
        "the queue": [lambda connection: next_in_queue(connection, PAGE)],
        "random new facts": [_at_random("new_facts", seed) for seed in range(seeds)],
        "random new or doubtful facts": [_at_random("found_facts WHERE NOT given", seed) for seed in range(seeds)],
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings.with_defaults(**inputs(data, "bio"), workdir=str(workdir or scratch), verifier="none")
        for name, choosers in reviewers.items():
            if results := [simulate(settings, truth, choose) for choose in choosers]:
                accepted, before, after = map(mean, zip(*results, strict=True))
                gains = [new - old for _, old, new in results]
                spread = (f"{summary(gains):+.3f}" for summary in (mean, min, max))
                rows.append([name, len(results), round(accepted), before, after, *spread])
    header = [f"{DECISIONS} decisions on", "Runs", "Accepted", "F1 before", "F1 after", "Gain", "Least", "Greatest"]
    return markdown(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="runs of each random reviewer")
    parser.add_argument("--workdir", type=Path, help="keep the stages here between calls")
    given = parser.parse_args()
    print(run(given.folder, given.seeds, given.workdir))


if __name__ == "__main__":
    main()
