"""MultiR's training alone, beside the authors' Java on the same bags and features.

The peer is a command that takes a file of bags, trains for 50 epochs and prints the seconds that this took as its
last word. The file's first line has the numbers of labels and of features. Each other line is a bag: its labels
(0 is NA and is left out), then each mention's features. Tabs part those fields, and spaces the numbers in them.
"""

import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.accuracy import job_for
from benchmarks.common import markdown
from benchmarks.timing import hardware, peer_seconds
from kb.knowledge import KnowledgeBase
from pipeline.job.learning import load_supervision
from pipeline.learn.multir import MultiR, bag_labels, perceptron


def run(data: Path, work: Path, java_multir: list[str] | None = None) -> str:
    with job_for(data, work, "nyt", system="multir") as job:
        supervision = load_supervision(KnowledgeBase.load(job.build("kb")), job.build("matches"), job.build("features"))
        features, training = supervision.features(MultiR.features).common().counts, supervision.training
    labels = bag_labels(training, supervision.index(supervision.known))
    bounds = np.append(training.bags["start"], len(training.bag))

    perceptron(features, bounds, labels, epochs=1)  # compiles
    start = time.perf_counter()
    perceptron(features, bounds, labels, MultiR.epochs)
    ours = time.perf_counter() - start
    theirs = ["not run", ""]
    if java_multir:
        _write_bags(work / "bags.txt", features, bounds, labels)
        seconds = peer_seconds([*java_multir, str(work / "bags.txt")])
        theirs = [f"{seconds:.1f} s", f"{seconds / ours:.1f}"]
    times = [["irmie", f"{ours:.2f} s", "1.0"], ["The authors' Java", *theirs]]
    sizes = f"{len(training.bag):,} mentions, {len(labels):,} bags, {features.shape[1]:,} features"
    table = markdown([f"MultiR, {MultiR.epochs} epochs", "Time", "Ratio"], times)
    return f"{table}\n\n{sizes} and {labels.shape[1] + 1} labels. {hardware()}"


def _write_bags(path: Path, features: sparse.csr_array, bounds: np.ndarray, labels: np.ndarray) -> None:
    with path.open("w", encoding="utf-8") as file:
        print(labels.shape[1] + 1, features.shape[1], file=file)
        for relations, (first, end) in zip(labels, pairwise(bounds), strict=True):
            mentions = (np.sort(features.indices[a:b]) for a, b in pairwise(features.indptr[first : end + 1]))
            fields = np.flatnonzero(relations) + 1, *mentions
            print(*(" ".join(map(str, field.tolist())) for field in fields), sep="\t", file=file)
