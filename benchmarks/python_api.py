"""The time that `model.extract` takes, in a process that has used the model before."""

import time
from pathlib import Path
from statistics import median

import irmie
from benchmarks.accuracy import job_for
from benchmarks.common import markdown
from benchmarks.timing import hardware
from pipeline.text.gold import read_gold
from pipeline.verify.source import DEFAULT_VERIFIER, NO_VERIFIER

_SINGLE, _MANY = 100, 1_000


def run(data: Path, work: Path) -> str:
    rows = []
    for name, verifier in (("Without a verifier", NO_VERIFIER), ("With it", DEFAULT_VERIFIER)):
        with job_for(data, work, "wiki", verifier=verifier) as job:
            job.run(prune=False)
        rows.append([name, *_time(job.workdir, data)])
    header = [
        "wiki's model",
        "Load, and first sentence",
        "One sentence, median",
        "95th percentile",
        f"{_MANY:,} at once",
    ]
    return f"{markdown(header, rows)}\n\n{hardware()}"


def _time(workdir: Path, data: Path) -> list[str]:
    sentences = [row["text"] for row in read_gold(str(data / "wiki" / "gold.jsonl"))]
    start = time.perf_counter()
    model = irmie.load(workdir)
    model.extract(sentences.pop())
    first = time.perf_counter() - start

    def seconds(texts: str | list[str]) -> float:
        start = time.perf_counter()
        model.extract(texts)
        return time.perf_counter() - start

    single = sorted(seconds(sentences.pop()) for _ in range(_SINGLE))
    usual, slow, many = median(single), single[int(0.95 * _SINGLE)], seconds(sentences[:_MANY])
    return [f"{first:.1f} s", f"{1000 * usual:.0f} ms", f"{1000 * slow:.0f} ms", f"{many:.1f} s"]
