"""The pairs that the default system learns from: the seeds' own, and those that it contrasts them with."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import ShardFiles
from pipeline.features.assertion import is_denied
from pipeline.features.cues import CueFinder
from pipeline.features.matrix import FeatureMatrix
from pipeline.features.routes import find_routes
from pipeline.label.matching import pair_keys
from pipeline.label.pairing import find_candidates
from pipeline.seeds.bags import MIN_FIT, SeedBags, SeedText, argument_fits, mention_pairs
from pipeline.seeds.pairs import SIDES

# The kinds of pair: a positive seed's, a negative or denied one's, another in a positive's sentence, and any other.
POSITIVE, NEGATIVE, NEIGHBOUR, BACKGROUND = range(4)
_NEIGHBOURS = 40_000
_BACKGROUND, _BACKGROUND_SHARDS = 20_000, 10


class Contrast(NamedTuple):
    pairs: pd.DataFrame  # `kind`, `bag` (of a seed and its mirror; -1 for other pairs) and `fit`
    cues: pd.DataFrame  # `pair` (its row), `key`, `steps` (to both arguments), `in_name` and `is_link`
    features: FeatureMatrix  # of the cues, if they were asked for by key

    @classmethod
    def join(cls, parts: Iterable[Contrast]) -> Contrast:
        pairs, cues, features = zip(*parts, strict=True)
        offsets = np.cumsum([0, *map(len, pairs)])
        cues = tuple(part.assign(pair=part["pair"] + offset) for part, offset in zip(cues, offsets, strict=False))
        return cls(
            pd.concat(pairs, ignore_index=True), pd.concat(cues, ignore_index=True), FeatureMatrix.stack(features)
        )


def against_background(bags: SeedBags) -> Contrast:
    """The seeds' pairs and a sample of all other pairs of their types, with all their cues."""
    by_shard = dict(iter(bags.sample.groupby("shard")))
    sampled = set(np.linspace(0, len(bags.shards) - 1, _BACKGROUND_SHARDS).astype(int).tolist())
    calls = []
    for shard in sorted(sampled | by_shard.keys()):
        count = _BACKGROUND // len(sampled) if shard in sampled else 0
        rows = by_shard.get(shard, bags.sample[:0])
        calls.append((bags.text, bags.shards[shard], rows, bags.type_fits, BACKGROUND, count, None))
    return Contrast.join(bags.map_shards(_read, calls, "Cues"))


def against_neighbours(bags: SeedBags, keys: np.ndarray) -> Contrast:
    """The seeds' pairs and the other pairs in their sentences, with the features of the cues that have these keys."""
    rate = _NEIGHBOURS / len(bags.sample)
    calls = [
        (bags.text, bags.shards[shard], rows, bags.type_fits, NEIGHBOUR, int(rate * len(rows)), keys)
        for shard, rows in bags.sample.groupby("shard")
    ]
    return Contrast.join(bags.map_shards(_read, calls, "Roles"))


def _read(
    text: SeedText,
    files: ShardFiles,
    rows: pd.DataFrame,
    type_fits: np.ndarray,
    other_kind: int,
    other_count: int,
    keys: np.ndarray | None,
) -> Contrast:
    shard, spans = text.read(files)
    own, seed, finder = Candidates(shard, mention_pairs(spans, rows)), rows["seed"].to_numpy(), CueFinder(shard)
    positive, seed_pairs = text.seeds["positive"].to_numpy()[seed], text.seeds[SIDES].to_numpy()
    others = find_candidates(shard)
    others = others[~np.isin(pair_keys(*others.entities), pair_keys(*seed_pairs.T))]
    if other_kind == NEIGHBOUR:
        others = _neighbours(finder, own[positive], others)
    else:
        fitting = argument_fits(others, type_fits).prod(axis=1) >= MIN_FIT
        others = others[fitting & ~np.isin(others.sentence, rows["sentence"])]
    drawn = np.random.default_rng(0).permutation(others.pairs)[:other_count]

    candidates = Candidates(shard, np.concatenate([own.pairs, drawn]))
    bag_of_seed = pd.factorize(pair_keys(*np.sort(seed_pairs).T))[0]
    pairs = {
        "kind": np.append(np.where(positive & ~is_denied(own), POSITIVE, NEGATIVE), np.full(len(drawn), other_kind)),
        "bag": np.append(bag_of_seed[seed], np.full(len(drawn), -1)),
        "fit": argument_fits(candidates, type_fits).prod(axis=1),
    }
    cues = finder.cues(candidates.pairs, keys)
    columns = {"pair": cues.pair, "key": cues.key, "steps": cues.lengths.sum(axis=1)}
    no_features = FeatureMatrix.from_hashes(np.zeros(1, int), np.zeros(0, np.uint32))
    return Contrast(
        pd.DataFrame(pairs),
        pd.DataFrame(columns).assign(in_name=cues.in_name, is_link=cues.is_link),
        no_features if keys is None else cues.features(),
    )


def _neighbours(finder: CueFinder, own: Candidates, others: Candidates) -> Candidates:
    """The other pairs in the sentences of positive seeds: the implicit negatives of the paper's section 8.

    A pair that only swaps an argument for its conjunct or apposition is as true as the seed, so it is left out.
    """
    seeds, found = (pd.DataFrame({"sentence": one.sentence}).reset_index() for one in (own, others))
    seed, row = seeds.merge(found, on="sentence")[["index_x", "index_y"]].to_numpy().T
    routes = find_routes(finder.graph, own.shard.mentions.root[own.pairs[seed]].ravel(), others.pairs[row].ravel())
    is_twin = (routes[:, 0] == 0).reshape(-1, 2).all(axis=1)
    return others[np.setdiff1d(row, row[is_twin])]
