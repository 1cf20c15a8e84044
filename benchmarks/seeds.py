"""Table 4 and Figure 3 of Bunescu and Mooney (2007), made again, with the default system beside the paper's."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from benchmarks.accuracy import FIGURES
from benchmarks.common import ROOT, markdown
from benchmarks.seeds_supervised import held_out_values
from pipeline.evaluate.compare import predict
from pipeline.evaluate.metrics import Outcome, judge
from pipeline.job.job import Job
from pipeline.job.settings import SEED_SYSTEMS, Settings
from pipeline.job.shard_files import list_shards
from pipeline.label.pairing import find_candidates
from pipeline.seeds.bags import mention_spans
from pipeline.seeds.examples import read_examples
from pipeline.seeds.kernel import Examples, RelationKernel
from pipeline.text.gold import read_gold
from pipeline.text.shards import read_documents

RELATIONS = {"Acquisitions": ("acquired", "acquired_gold"), "Birthplaces": ("place_of_birth", "birthplace_gold")}
_FOLDS = 10
_SHOWN = FIGURES | {"calibration_error": "Calibration error"}


def job_for(data: Path, work: Path, relation: str) -> Job:
    corpus, seeds = data / "seeds" / "corpus.jsonl.gz", data / "seeds" / f"{relation}.tsv"
    return Job(Settings(str(corpus), seeds=str(seeds), relation=relation, workdir=str(work / "seeds")))


def run(data: Path, work: Path, no_docs: bool = False) -> str:
    outcomes = {title: _compare(data, work, *names) for title, names in RELATIONS.items()}
    if not no_docs:
        _draw(outcomes, ROOT / "docs" / "images" / "seeds.png")
    tables = []
    for title, systems in outcomes.items():
        rows = [[name, *map(outcome.figures().get, _SHOWN)] for name, outcome in systems.items()]
        tables.append(markdown([title, *_SHOWN.values()], rows))
    return "\n\n".join(tables)


def _compare(data: Path, work: Path, relation: str, gold_name: str) -> dict[str, Outcome]:
    path = str(data / "seeds" / f"{gold_name}.jsonl")
    gold = read_gold(path)
    with job_for(data, work, relation) as job:
        positive = work / f"{relation}-positive.tsv"
        lines = Path(job.settings.seeds).read_text(encoding="utf-8").splitlines()
        positive.write_text("\n".join(line for line in lines if not line.endswith("\t-")), encoding="utf-8")
        found = {f"`{system}`": predict(job.variant(system=system), path) for system in SEED_SYSTEMS}
        found["`default`, positive seeds only"] = predict(job.variant(seeds=str(positive)), path)
        found["SSK-SIL (supervised)"] = _supervised(job.variant(corpus=path), gold)
    return {name: judge(gold, rows) for name, rows in found.items()}


def _supervised(job: Job, gold: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The kernel learns from the gold sentences of other entity pairs."""
    parts, ids = [], []
    for files in list_shards(job.build("mentions")):
        shard, documents = files.load(), read_documents(files.text)
        candidates = find_candidates(shard)
        parts.append(read_examples(shard.tokens, mention_spans(shard), candidates.pairs))
        ids += [documents[row].id for row in candidates.document]
    rows, examples = list(map({row["id"]: row for row in gold}.__getitem__, ids)), Examples.stack(parts)
    groups = pd.factorize(pd.Series([frozenset(row[side]["name"] for side in "ht") for row in rows]))[0]
    gram, true = RelationKernel()(examples, examples), np.array([bool(row["facts"]) for row in rows])
    values = held_out_values(gram, true, groups, GroupKFold(_FOLDS).split(gram, groups=groups))
    return [
        {"doc": row["id"], "h": row["h"]["pos"], "t": row["t"]["pos"], "relation": job.settings.relation}
        | {"score": expit(value), "accepted": value > 0}
        for row, value in zip(rows, values, strict=True)
    ]


def _draw(outcomes: dict[str, dict[str, Outcome]], path: Path) -> None:
    figure = Figure((10, 4.2), layout="constrained")
    for axes, (title, systems) in zip(figure.subplots(1, len(outcomes)), outcomes.items(), strict=True):
        for name, outcome in systems.items():
            style = "-" if name.endswith("`") else ":"
            axes.plot(*outcome.curve().T, style, drawstyle="steps-pre", label=name.replace("`", ""))
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
    figure.axes[-1].legend(loc="lower left")
    figure.savefig(path, dpi=100, metadata={"Software": None})
