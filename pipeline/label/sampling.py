"""Match a whole corpus with the KB, and draw the training set from it (step 1 of Xu et al., Figure 2)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kb import graph
from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.label.fuller_dates import matched_entities
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.pairing import find_candidates
from pipeline.label.signatures import infer_signatures
from pipeline.label.training_set import TrainingSet, both_in_kb
from pipeline.link.identity import new_entities

# Training candidates with both entities in the KB, and others. They bound memory, whatever the corpus.
MAX_LINKED, MAX_UNLINKED = 600_000, 600_000
MAX_BAG_A_SHARD = 100


def match_facts(
    kb: KnowledgeBase,
    written: pd.DataFrame,
    shards: list[ShardFiles],
    map_shards: MapShards,
    index_file: Path,
    signature_overrides: Sequence[tuple[str, str]] = (),
    widen: bool = False,
) -> TrainingSet:
    """`written` is the user's table of relations. The facts are saved as `index_file`, for the workers."""
    types = shards[0].types
    FactIndex.of_kb(kb).save(index_file)
    found, type_pairs = zip(*map_shards(_find_matches, [(s, index_file) for s in shards], "Matching"), strict=True)
    matches = pd.concat(found).drop_duplicates()
    if matches.empty and written.empty:
        raise IrmieError(
            f"no sentence of the corpus names both entities of any of its {len(kb.facts):,} facts",
            "Check that the text is about these entities, and that the facts hold names as the text spells them "
            f"(one is {kb.entities['name'].iloc[kb.facts['head'].iloc[0]]!r}) or ids from an --entities table.",
        )
    signatures = infer_signatures(matches, kb.relations, types, written, signature_overrides, widen)
    unlinked, linked = (sum(type_pairs) * signatures.any(axis=0)).sum(axis=(1, 2))
    rates = np.array([MAX_UNLINKED / max(unlinked, 1), MAX_LINKED / max(linked, 1)])

    calls = [(shard, number, index_file, signatures, rates) for number, shard in enumerate(shards)]
    candidates, new, set_sizes, documents = zip(*map_shards(_sample, calls, "Labelling"), strict=True)
    counts = pd.DataFrame(sum(set_sizes), columns=["pos", "neg", "raw"])
    counts["given"] = kb.facts["relation"].value_counts(sort=False).to_numpy()
    counts["matched"] = np.bincount(matches.drop_duplicates(["relation", "pair"])["relation"], minlength=len(counts))
    drawn = pd.concat(candidates).sort_values("pair", kind="stable")
    return TrainingSet(
        candidates=drawn.assign(is_repeat=drawn.duplicated(["pair", "wording"])).drop(columns="wording"),
        new_entities=pd.concat(new).drop_duplicates("entity"),
        counts=counts,
        signatures=signatures,
        relations=kb.relations,
        types=types,
        structure=graph.learn_structure(kb),
        matched_documents=sum(documents),
    )


def _tabulate(candidates: Candidates, facts: FactIndex) -> pd.DataFrame:
    """The columns of `TrainingSet.candidates`, but for `shard` and `is_repeat`."""
    (head, tail), types = matched_entities(candidates, facts), candidates.shard.mentions.type
    columns = {"head_mention": candidates.head, "tail_mention": candidates.tail, "head": head, "tail": tail}
    columns |= {"head_type": types[candidates.head], "tail_type": types[candidates.tail]}
    identified = candidates.identified & ~candidates.shard.mentions.ambiguous[candidates.pairs].any(axis=1)
    return pd.DataFrame(columns | {"pair": pair_keys(head, tail), "identified": identified})


def _wordings(candidates: Candidates) -> np.ndarray:
    """A hash of each candidate's sentence, and of where its two mentions stand in that."""
    tokens = candidates.shard.tokens
    starts = tokens.sentence_bounds[:-1]
    place = np.arange(len(tokens)) - starts[tokens.sentence]
    words = pd.util.hash_array(np.array(tokens.word.values, object))[tokens.word.codes]
    placed_words = pd.util.hash_array(words + place.astype(np.uint64))
    head, tail = placed_words[candidates.shard.mentions.first[candidates.pairs.T]]
    return np.add.reduceat(placed_words, starts)[candidates.sentence] + head - tail


def _find_matches(files: ShardFiles, index_file: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The shard's matches, and its number of pairs by [are both in the KB, head type, tail type]."""
    facts = FactIndex.load(index_file)
    pairs = _tabulate(find_candidates(files.load()), facts)
    linked = both_in_kb(pairs)
    counts = np.zeros((2, len(files.types), len(files.types)), np.int64)
    np.add.at(counts, (linked.astype(int), pairs["head_type"], pairs["tail_type"]), 1)
    pairs = pairs.loc[linked, ["pair", "head_type", "tail_type"]].drop_duplicates()
    relation, row = np.nonzero([facts.holds(r, pairs["pair"].to_numpy()) for r in range(len(facts.pairs))])
    return pairs.iloc[row].assign(relation=relation), counts


def _sample(
    files: ShardFiles, number: int, index_file: Path, signatures: np.ndarray, rates: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray, int]:
    """The drawn candidates, their new entities, the sizes of POS, NEG and RAW, and the documents with a match."""
    shard, facts = files.load(), FactIndex.load(index_file)
    candidates = find_candidates(shard, signatures.max(axis=0))
    pairs = _tabulate(candidates, facts).assign(shard=np.int32(number), wording=_wordings(candidates))
    sets = [label(pairs, facts, relation, signature) for relation, signature in enumerate(signatures)]
    documents = len(np.unique(candidates.document[np.any([one.pos for one in sets], axis=0)]))
    # Drawing by head keeps a head's POS and NEG together, so a sample has the proportions of the whole.
    draw = pd.util.hash_array(pairs["head"].to_numpy()) / 2.0**64
    pairs = pairs[draw < rates[both_in_kb(pairs).astype(int)]]
    pairs = pairs[pairs.groupby("pair").cumcount() < MAX_BAG_A_SHARD]
    new = new_entities(shard.mentions, pairs[["head_mention", "tail_mention"]].to_numpy().ravel(), shard.types)
    return pairs, new, np.sum(sets, axis=2), documents
