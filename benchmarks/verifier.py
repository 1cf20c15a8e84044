"""Checks a second, beside an unmodified transformers pipeline on the same sentences, model and cores."""

import csv
import sys
import time
from pathlib import Path

from joblib import cpu_count

from benchmarks.common import markdown
from benchmarks.timing import hardware, peer_seconds
from pipeline.text.gold import read_gold
from pipeline.verify.runtime import answer
from pipeline.verify.source import DEFAULT_VERIFIER, provide_verifier
from pipeline.verify.statements import fill

_CHECKS = 600


def run(data: Path) -> str:
    """`stock_verifier.py`, beside the data's folder, needs the extra `transformers`. It prints its rate last."""
    gold, relations, threads = data / "wiki" / "gold.jsonl", data / "wiki" / "relations.csv", cpu_count()
    arguments = provide_verifier(DEFAULT_VERIFIER).folder, gold, relations, threads, _CHECKS
    stock = peer_seconds([sys.executable, str(data.parent / "stock_verifier.py"), *map(str, arguments)])

    with relations.open(encoding="utf-8") as table:
        statements = {row["relation"]: row["statement"] for row in csv.DictReader(table)}
    checks = [
        (row["text"], fill(statements[fact["relation"]], *(row["text"][slice(*fact[side])] for side in "ht")))
        for row in read_gold(str(gold))
        for fact in row["facts"][:1]
    ][:_CHECKS]
    answer(DEFAULT_VERIFIER, checks[:1])  # loads the model, as the baseline has before it starts its clock
    start = time.perf_counter()
    answer(DEFAULT_VERIFIER, checks, threads)
    ours = len(set(checks)) / (time.perf_counter() - start)
    rows = [
        ["Stock transformers, in batches of 16", f"{stock:.0f}", "1.0"],
        ["irmie", f"{ours:.0f}", f"{ours / stock:.1f}"],
    ]
    return f"{markdown([f'{_CHECKS} whole sentences', 'Checks a second', 'Ratio'], rows)}\n\n{hardware()}"
