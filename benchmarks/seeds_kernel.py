"""The time for a kernel matrix, beside Bunescu's Java `ssk_core` on the same sentences.

`ssk_core` has the plain subsequence kernel, without anchors, so that is what both compute: normalised, up to length
4, with λ = 0.75 for each token that a subsequence spans. Both fill the whole matrix and use all cores.

The peer is a command that takes two paths. The first file has a sentence on each line, as tokens parted by spaces.
To the second it writes the matrix, row by row, as little-endian doubles. Its last word of output is the seconds that
the matrix took, without starting, reading and writing.
"""

import os
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import markdown
from benchmarks.seeds import RELATIONS, job_for
from benchmarks.timing import hardware, peer_seconds
from pipeline.data.arrays import ranges
from pipeline.data.tokens import Tokens
from pipeline.job.workdir import token_files
from pipeline.seeds.kernel import RelationKernel
from pipeline.seeds.subsequences import Sequences, add_products

_SENTENCES = 1_000


def plain_kernel(sentences: list[list[str]]) -> np.ndarray:
    sizes, kernel = np.array([len(sentence) for sentence in sentences]), RelationKernel()
    symbols, ones = pd.factorize(pd.Series(sentences).explode())[0], np.ones(sizes.sum())
    items = symbols, ranges(0 * sizes, sizes), ones == 0, kernel.decay * ones, ones, ones
    sequences, matrix = Sequences(np.append(0, sizes.cumsum()), *items), np.zeros((len(sizes), len(sizes)))
    add_products(matrix, sequences, sequences, kernel.decay, kernel.length, False, os.cpu_count() or 1)
    return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))


def _sentences(data: Path, work: Path) -> list[list[str]]:
    with job_for(data, work, next(iter(RELATIONS.values()))[0]) as job:
        shards = list(map(Tokens.load, token_files(job.build("tokens"))))
    every = [[one.lower[t] for t in range(*span)] for one in shards for span in pairwise(one.sentence_bounds)]
    return [every[row] for row in np.random.default_rng(0).permutation(len(every))[:_SENTENCES]]


def run(data: Path, work: Path, java_kernel: list[str] | None = None) -> str:
    sentences = _sentences(data, work)
    plain_kernel(sentences[:2])  # compiles
    start = time.perf_counter()
    ours = plain_kernel(sentences)
    times, agreement = {"irmie": time.perf_counter() - start}, "The Java was not run."
    if java_kernel:
        text, matrix = work / "sentences.txt", work / "kernel.bin"
        text.write_text("".join(f"{' '.join(sentence)}\n" for sentence in sentences), encoding="utf-8")
        times["Bunescu's Java"] = peer_seconds([*java_kernel, str(text), str(matrix)])
        agreement = f"The matrices differ by at most {np.abs(np.fromfile(matrix, '<f8') - ours.ravel()).max():.0e}."
    rows = [[name, f"{s:.2f} s", round(ours.size / s), f"{s / times['irmie']:.1f}"] for name, s in times.items()]
    sizes = f"{len(sentences):,} sentences of {np.mean([*map(len, sentences)]):.0f} tokens on average."
    return f"{markdown(['Kernel matrix', 'Time', 'Pairs a second', 'Ratio'], rows)}\n\n{sizes} {agreement} {hardware()}"
