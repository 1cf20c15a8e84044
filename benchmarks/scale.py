"""Time and memory on large inputs: ten times the text, a large KB, and the result's queries and pages."""

import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, inputs, markdown
from benchmarks.review_pages import page_latencies
from benchmarks.speed import cold_wiki
from benchmarks.timing import cold, hardware, luigi
from kb.store import DATABASE
from pipeline.job.settings import EXAMPLE
from pipeline.verify.source import NO_VERIFIER

_SYNTHETIC_RELATIONS = 20
_FACTS_AN_ENTITY = 5
_UNVERIFIED = {"verifier": NO_VERIFIER}


def run_large(data: Path, work: Path) -> str:
    wiki, large = cold_wiki(data, work), cold(inputs(data, "large"), work / "speed-large")
    seconds, peak = wiki.total.cells()
    ratio = f"That is {large.total.seconds / wiki.total.seconds:.1f} times wiki, which took {seconds} and {peak}."
    return f"{large.table()}\n\n{ratio} {hardware()}"


def _large_result(data: Path, work: Path) -> Path:
    """The workdir that `run_large` left, or a new one."""
    workdir = work / "speed-large"
    if not (workdir / DATABASE).exists():
        luigi("FullIRMIE", {**inputs(data, "large"), "workdir": workdir})
    return workdir


def run_review_pages(data: Path, work: Path) -> str:
    return f"{page_latencies(_large_result(data, work))}\n\n{hardware()}"


def run_sql(data: Path, work: Path) -> str:
    """Each statement in the SQL blocks of docs/database.md, on the result for the large corpus."""
    database, rows = _large_result(data, work) / DATABASE, []
    blocks = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "database.md").read_text(encoding="utf-8"), re.DOTALL)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("BEGIN")  # never committed
        for statement in filter(str.strip, (part for block in blocks for part in re.split(r"; *\n", block))):
            start = time.perf_counter()
            count = len(connection.execute(statement).fetchall())
            milliseconds, title = 1000 * (time.perf_counter() - start), statement.strip().splitlines()[0]
            rows.append([title[3:] if title.startswith("-- ") else f"`{title}`", count, f"{milliseconds:,.0f} ms"])
    size = f"The database has {database.stat().st_size / 1e6:,.0f} MB."
    return f"{markdown(['Query', 'Rows', 'Time'], rows)}\n\n{size} {hardware()}"


def run_kb(work: Path, kb_facts: int = 5_000_000) -> str:
    """The example's corpus, so that all the cost is the KB's: its own facts and random ones."""
    random, size = np.random.default_rng(0), kb_facts // _FACTS_AN_ENTITY
    letters = random.integers(ord("a"), ord("z") + 1, (2, size, 7), np.uint8)
    first, last = (pd.Series(words.view("S7").ravel().astype(str)).str.title() for words in letters)
    ids = pd.Series(np.arange(size)).map("s{}".format).to_numpy()
    relations = np.array([f"relation_{number}" for number in range(_SYNTHETIC_RELATIONS)], object)
    columns = {"head": ids, "relation": relations, "tail": ids}
    tables = {
        "facts": pd.DataFrame({name: random.choice(values, kb_facts) for name, values in columns.items()}),
        "entities": pd.DataFrame({"id": ids, "name": first + " " + last, "type": "", "aliases": ""}),
    }
    flags = {"corpus": str(EXAMPLE / "corpus.jsonl"), **_UNVERIFIED}
    for name, table in tables.items():
        flags[name] = str(shutil.copy(EXAMPLE / f"{name}.tsv", work / f"synthetic-{name}.tsv"))
        table.to_csv(flags[name], sep="\t", mode="a", header=False, index=False)
    about = f"{kb_facts:,} random facts about {size:,} entities, with the bundled example."
    return f"{cold(flags, work / 'speed-kb').table()}\n\n{about} {hardware()}"


def run_evaluate(data: Path, work: Path) -> str:
    """`make evaluate` from nothing, with gold sentences and without."""
    runs = {
        "wiki, gold, all systems": inputs(data, "wiki") | {"gold": str(data / "wiki" / "gold.jsonl")},
        "nyt, gold, all systems": inputs(data, "nyt") | {"gold": str(data / "nyt" / "gold.jsonl")},
        "bio, hidden facts, all systems": inputs(data, "bio"),
    }
    rows = [
        [name, *cold(flags | _UNVERIFIED, work / "speed-evaluate", "Evaluate").total.cells()]
        for name, flags in runs.items()
    ]
    return f"{markdown(['Cold `Evaluate` on', 'Time', 'Peak memory'], rows)}\n\n{hardware()}"
