"""The sentences on which a statement for seeds is tried."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import ShardFiles
from pipeline.features.assertion import describe_syntax
from pipeline.label.pairing import find_candidates
from pipeline.seeds.bags import MIN_FIT, SeedBags, SeedText, argument_fits, mention_pairs
from pipeline.text.shards import read_documents
from pipeline.verify.choice import Trial
from pipeline.verify.drafting import from_sentences
from pipeline.verify.passages import cut_passages
from pipeline.verify.trials import CLOSE, sole_kind

_OTHERS_A_SHARD = 30


def seed_trial(bags: SeedBags, name: str, written: list[str], symmetric: bool) -> Trial:
    """The seeds take turns, so that one with many sentences does not decide alone."""
    passages = pd.concat(bags.map(_read, "Passages", bags.type_fits)).sample(frac=1, random_state=0)
    passages = passages.iloc[np.lexsort((passages.groupby("seed").cumcount(), passages["steps"] > CLOSE))]
    positive = np.append(bags.text.seeds["positive"], False)[passages["seed"]]
    reversible = bool(bags.type_fits.prod(axis=0).max() >= MIN_FIT)
    tail_kind = sole_kind(bags.shards[0].types, bags.type_fits[1] >= MIN_FIT)
    return Trial(name, written, passages[positive], passages[~positive], reversible, symmetric, tail_kind)


def _read(text: SeedText, files: ShardFiles, rows: pd.DataFrame, type_fits: np.ndarray) -> pd.DataFrame:
    """The seeds' own pairs, and some of their types from other sentences, whose `seed` is -1."""
    shard, spans = text.read(files)
    others = find_candidates(shard)
    others = others[
        (argument_fits(others, type_fits).prod(axis=1) >= MIN_FIT) & ~np.isin(others.sentence, rows["sentence"])
    ]
    drawn = np.random.default_rng(0).permutation(others.pairs)[:_OTHERS_A_SHARD]
    candidates = Candidates(shard, np.concatenate([mention_pairs(spans, rows), drawn]))
    passages = cut_passages(candidates, read_documents(files.text)).assign(wording=from_sentences(candidates))
    return passages.assign(
        seed=np.append(rows["seed"], np.full(len(drawn), -1)), steps=describe_syntax(candidates)["steps"]
    )
