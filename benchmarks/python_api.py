"""The time that `model.extract` takes, in a process that has used the model before."""

from __future__ import annotations

import time
from pathlib import Path
from statistics import median

import irmie
from benchmarks.accuracy import job_for
from benchmarks.common import markdown
from benchmarks.timing import hardware
from pipeline.text.gold import read_gold

_SINGLE, _MANY = 200, 1_000


def run(data: Path, work: Path) -> str:
    with job_for(data, work, "wiki") as job:
        job.run()
    sentences = [row["text"] for row in read_gold(str(data / "wiki" / "gold.jsonl"))]
    start = time.perf_counter()
    model = irmie.load(job.workdir)
    model.extract(sentences.pop())
    first = time.perf_counter() - start

    def seconds(texts: str | list[str]) -> float:
        start = time.perf_counter()
        model.extract(texts)
        return time.perf_counter() - start

    single = sorted(seconds(sentences.pop()) for _ in range(_SINGLE))
    rows = [
        ["`irmie.load` and the first sentence", f"{first:.1f} s"],
        [f"One sentence, median of {_SINGLE}", f"{1000 * median(single):.0f} ms"],
        ["One sentence, 95th percentile", f"{1000 * single[int(0.95 * _SINGLE)]:.0f} ms"],
        [f"{_MANY:,} sentences in one call", f"{seconds(sentences[:_MANY]):.1f} s"],
    ]
    return f"{markdown(['With the model of wiki', 'Time'], rows)}\n\n{hardware()}"
