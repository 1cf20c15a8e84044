"""How fast the review pages are: `python -m benchmarks.review_pages WORKDIR`."""

import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.common import markdown
from kb.found import UNDECIDED, count_verdicts
from kb.review import Decision, decide
from kb.store import DATABASE, connect
from pipeline.review.app import create_app


def page_latencies(workdir: Path, decisions: int = 10_000, repeats: int = 7) -> str:
    """The time that the server takes over each page, on a copy of the database with this many decisions more."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, DATABASE)
        with closing(sqlite3.connect(workdir / DATABASE)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        decide_at_random(copy, decisions)
        return _time_pages(copy, repeats)


def decide_at_random(database: Path, count: int) -> None:
    with connect(database) as connection:
        query = f"SELECT head_id, relation, tail_id FROM found_facts WHERE NOT given AND {UNDECIDED} ORDER BY id"
        facts = [row[:] for row in connection.exec_driver_sql(query)]
    generator = random.Random(0)
    chosen = generator.sample(facts, min(count, len(facts)))
    decide(database, [Decision(h, r, t, generator.choice(["accept", "reject"]), "queue") for h, r, t in chosen])


def _time_pages(database: Path, repeats: int) -> str:
    """The hub is the entity that is the tail of most found facts."""
    with connect(database) as connection:
        query = connection.exec_driver_sql
        hub = query("SELECT tail_id FROM found_facts GROUP BY 1 ORDER BY count(*) DESC LIMIT 1").scalar_one()
        name = query("SELECT name FROM entities WHERE id = ?", (hub,)).scalar_one()
        rare = query("SELECT name FROM relations ORDER BY matched LIMIT 1").scalar_one()
        best = query("SELECT head_id AS head, relation, tail_id AS tail FROM found_facts WHERE id = 1").one()
        facts, entities = (query(f"SELECT count(*) FROM {table}").scalar_one() for table in ("found_facts", "entities"))
        decisions = count_verdicts(connection).total()
    pages: dict[str, tuple[str, dict[str, str]]] = {
        "Queue": ("/", {}),
        "Sample": ("/sample", {}),
        "New facts": ("/facts", {}),
        "Doubtful facts of the rarest relation": ("/facts", {"status": "doubtful", "relation": rare}),
        "Rejected facts": ("/facts", {"status": "rejected"}),
        "Search for the hub's name": ("/facts", {"q": name}),
        "Search for one letter": ("/facts", {"q": "a"}),
        "The hub": ("/entity", {"id": hub}),
        "The hub's doubtful facts": ("/entity", {"id": hub, "status": "doubtful"}),
        "The best fact": ("/fact", best._asdict()),
    }
    client = create_app(database).test_client()
    rows = []
    for label, (path, values) in pages.items():
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            response = client.get(path, query_string=values)
            times.append(1000 * (time.perf_counter() - start))
            if response.status_code != 200:
                raise RuntimeError(f"{label}: {response.text}")
        rows.append([label, round(median(times)), round(max(times))])
    table = markdown(["Page", f"Median of {repeats}, ms", "Slowest, ms"], rows)
    return f"{facts:,} found facts, {entities:,} entities, {decisions:,} decisions.\n\n{table}"


if __name__ == "__main__":
    print(page_latencies(Path(sys.argv[1])))
