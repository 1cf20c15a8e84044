"""The stages that load the seeds and learn from them."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from kb.readers.load import read_seeds
from pipeline.extract.model import save_model
from pipeline.job.job import Job
from pipeline.label.signatures import describe
from pipeline.link.lexicon import LEXICON, Lexicon
from pipeline.seeds.bags import Bags, SeedText
from pipeline.seeds.default import train_cues
from pipeline.seeds.extractor import MIN_FIT
from pipeline.seeds.notes import check_evidence, write_notes
from pipeline.seeds.pairs import is_symmetric, list_spellings, number_seeds, to_knowledge
from pipeline.seeds.svm import train_kernel

_SEEDS = "seeds.parquet"


def load_seeds(job: Job, out: Path) -> None:
    seeds = read_seeds(job.settings.seeds, job.settings.column_names)
    kb, pairs = to_knowledge(seeds, job.settings.relation, job.public_settings()["seeds"])
    kb.save(out)
    pairs.to_parquet(out / _SEEDS)


def learn_from_seeds(job: Job, out: Path) -> None:
    kb, pairs = KnowledgeBase.load(job.folder("kb")), pd.read_parquet(job.folder("kb") / _SEEDS)
    seeds, system = number_seeds(pairs, kb, job.decisions), job.settings.system
    types = tuple(Lexicon.load(job.folder("mentions") / LEXICON).types.tolist())
    text = SeedText(seeds, list_spellings(seeds, kb), types, linked=system == "default")
    bags = Bags.collect(text, job.shards(), job.workers)
    check_evidence(bags, job.public_settings()["seeds"])
    extractor = train_cues(bags) if system == "default" else train_kernel(bags, system)

    positive, (name,) = seeds["positive"].to_numpy(), kb.relations
    matched = seeds[bags.sizes > 0].merge(
        pairs[pairs["positive"]], left_on=["head_id", "tail_id"], right_on=["head", "tail"]
    )
    relation = {
        "name": name,
        "signature": describe(np.outer(*bags.type_fits) >= MIN_FIT, types),
        "inverse": name if is_symmetric(pairs) else None,
        "one_valued": False,
        "given": len(kb.facts),
        "matched": len(matched),
        "pos": bags.sizes[positive].sum(),
        "neg": bags.sizes[~positive].sum(),
        "raw": None,
        "feedback": 0,
        "supported": True,
    }
    feedback = pd.DataFrame(columns=["head_id", "head", "tail_id", "tail", "relation"], dtype="str").assign(score=0.0)
    summary = {"matched_documents": bags.documents, "notes": write_notes(bags, extractor)}
    save_model(job, out, extractor, pd.DataFrame([relation]), feedback, summary)
