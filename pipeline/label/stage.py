"""The stages that load the KB and match it with the corpus."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from kb import graph
from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.load import read_knowledge
from pipeline.job.job import Job
from pipeline.label.candidates import Shard, ShardFiles
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.signatures import infer_signatures
from pipeline.label.training_set import TrainingSet
from pipeline.link.identity import new_entities
from pipeline.link.lexicon import LEXICON, Lexicon

MAX_RELATIONS = 1_000
# Training candidates with both entities in the KB, and others. They bound memory, whatever the corpus.
MAX_LINKED, MAX_UNLINKED = 600_000, 600_000
MAX_BAG_A_SHARD = 100


def load_kb(job: Job, out: Path) -> None:
    settings = job.settings
    if not settings.facts:
        raise IrmieError("no facts were given", "Name a table with head, relation and tail.", "--facts")
    kb = read_knowledge(settings.facts, settings.entities, columns=settings.column_names, relation=settings.relation)
    if len(kb.relations) > MAX_RELATIONS:
        cause = f"it has {len(kb.relations):,} relations, and the limit is {MAX_RELATIONS:,}"
        raise IrmieError(cause, "Check its relation column, or keep fewer.", job.public_settings()["facts"])
    kb, hidden = graph.hide(kb, settings.hidden_share)
    kb.save(out)
    hidden.to_parquet(out / "hidden.parquet")


def match_facts(job: Job, out: Path) -> None:
    kb, shards, index = KnowledgeBase.load(job.folder("kb")), job.shards(), out / "facts.npz"
    types = tuple(Lexicon.load(job.folder("mentions") / LEXICON).types.tolist())
    FactIndex.of(graph.triples(kb), len(kb.relations)).save(index)

    found, type_pairs = zip(*job.workers.map(_survey, [(s, types, index) for s in shards], "Matching"), strict=True)
    matches = pd.concat(found).drop_duplicates()
    if matches.empty:
        raise IrmieError(
            f"no sentence of the corpus names both entities of any of its {len(kb.facts):,} facts",
            "Check that the text is about these entities, and that the facts hold names as the text spells them "
            f"(one is {kb.entities['name'].iloc[kb.facts['head'].iloc[0]]!r}) or ids from an --entities table.",
            job.public_settings()["facts"],
        )
    signatures = infer_signatures(matches, kb.relations, types, job.settings.signatures)
    unlinked, linked = (sum(type_pairs) * signatures.any(axis=0)).sum(axis=(1, 2))
    rates = np.array([MAX_UNLINKED / max(unlinked, 1), MAX_LINKED / max(linked, 1)])

    calls = [(shard, number, types, index, signatures, rates) for number, shard in enumerate(shards)]
    candidates, new, counts, documents = zip(*job.workers.map(_sample, calls, "Labelling"), strict=True)
    table = pd.DataFrame(sum(counts), columns=["pos", "neg", "raw"])
    table["given"] = kb.facts["relation"].value_counts(sort=False).to_numpy()
    table["matched"] = np.bincount(matches.drop_duplicates(["relation", "pair"])["relation"], minlength=len(table))
    TrainingSet(
        pd.concat(candidates).sort_values("pair", kind="stable"),
        pd.concat(new).drop_duplicates("entity"),
        *(table, signatures, kb.relations, types, graph.learn_structure(kb), sum(documents)),
    ).save(out)


def describe_pairs(shard: Shard, pairs: np.ndarray) -> pd.DataFrame:
    mentions, (head, tail) = shard.mentions, pairs.T
    columns = {"head_mention": head, "tail_mention": tail, "head": mentions.entity[head], "tail": mentions.entity[tail]}
    columns |= {"head_type": mentions.type[head], "tail_type": mentions.type[tail]}
    columns |= {
        "pair": pair_keys(columns["head"], columns["tail"]),
        "identified": mentions.identified[pairs].all(axis=1),
    }
    return pd.DataFrame(columns)


def _survey(files: ShardFiles, types: tuple[str, ...], index: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The shard's matches, and its number of pairs by [are both in the KB, head type, tail type]."""
    shard, facts = Shard.load(files, types), FactIndex.load(index)
    pairs = describe_pairs(shard, shard.candidates())
    linked = ((pairs["head"] >= 0) & (pairs["tail"] >= 0)).to_numpy()
    counts = np.zeros((2, len(types), len(types)), np.int64)
    np.add.at(counts, (linked.astype(int), pairs["head_type"], pairs["tail_type"]), 1)
    pairs = pairs.loc[linked, ["pair", "head_type", "tail_type"]].drop_duplicates()
    relation, row = np.nonzero([facts.holds(r, pairs["pair"].to_numpy()) for r in range(len(facts.pairs))])
    return pairs.iloc[row].assign(relation=relation), counts


def _sample(
    files: ShardFiles, number: int, types: tuple[str, ...], index: Path, signatures: np.ndarray, rates: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, int]:
    shard, facts = Shard.load(files, types), FactIndex.load(index)
    pairs = describe_pairs(shard, shard.candidates(signatures.max(axis=0))).assign(shard=np.int32(number))
    sets = np.array([label(pairs, facts, relation, signature) for relation, signature in enumerate(signatures)])
    matched = pairs.loc[sets[:, 0].any(axis=0), "head_mention"]
    documents = len(np.unique(shard.tokens.document[shard.mentions.first[matched]]))
    # Drawing by head keeps a head's POS and NEG together, so a sample has the proportions of the whole.
    draw = pd.util.hash_array(pairs["head"].to_numpy()) / 2.0**64
    pairs = pairs[draw < rates[((pairs["head"] >= 0) & (pairs["tail"] >= 0)).to_numpy(int)]]
    pairs = pairs[pairs.groupby("pair").cumcount() < MAX_BAG_A_SHARD]
    new = new_entities(shard.mentions, pairs[["head_mention", "tail_mention"]].to_numpy().ravel(), types)
    return pairs, new, sets.sum(axis=2), documents
