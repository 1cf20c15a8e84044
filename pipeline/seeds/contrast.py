"""The pairs that the default system learns from: the seeds' own, and those that it contrasts them with."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.features.matrix import Featuriser, Rows
from pipeline.label.candidates import Shard, ShardFiles
from pipeline.label.matching import pair_keys
from pipeline.seeds.bags import Bags, SeedText, mention_pairs
from pipeline.seeds.cues import Reader
from pipeline.seeds.extractor import MIN_FIT, argument_fits
from pipeline.seeds.pairs import SIDES
from pipeline.seeds.routes import find_routes

POSITIVE, NEGATIVE, NEIGHBOUR, BACKGROUND = range(4)
_NEIGHBOURS = 40_000
_BACKGROUND, _BACKGROUND_SHARDS = 20_000, 10


class Contrast(NamedTuple):
    pairs: pd.DataFrame  # `kind`, `bag` (of a seed and its mirror; -1 for other pairs) and `fit`
    cues: pd.DataFrame  # `pair` (its row), `key`, `steps` (to both arguments), `in_name` and `is_link`
    features: Rows  # of the cues, if they were asked for by key


def gather_contrast(bags: Bags, known: np.ndarray | None = None) -> Contrast:
    """The seeds' pairs and the background, with all their cues; or, with the features of `known` cues, the seeds'
    pairs and their neighbours."""
    rate = 0 if known is None else _NEIGHBOURS / len(bags.sample)
    groups, count = dict(iter(bags.sample.groupby("shard"))), len(bags.shards)
    sampled = set(np.linspace(0, count - 1, _BACKGROUND_SHARDS).astype(int).tolist() if known is None else [])
    calls = []
    for shard in sorted(sampled | groups.keys()):
        rows, background = groups.get(shard, bags.sample[:0]), _BACKGROUND // len(sampled) if shard in sampled else 0
        calls.append((bags.text, bags.shards[shard], rows, bags.type_fits, int(rate * len(rows)), background, known))
    pairs, cues, features = zip(*bags.workers.map(_read, calls, "Cues"), strict=True)
    offsets = np.cumsum([0, *map(len, pairs)])
    cues = tuple(part.assign(pair=part["pair"] + offset) for part, offset in zip(cues, offsets, strict=False))
    return Contrast(pd.concat(pairs, ignore_index=True), pd.concat(cues, ignore_index=True), Rows.stack(features))


def _read(
    text: SeedText,
    files: ShardFiles,
    rows: pd.DataFrame,
    type_fits: np.ndarray,
    neighbours: int,
    background: int,
    known: np.ndarray | None,
) -> Contrast:
    shard, spans = text.read(files)
    own, seed = mention_pairs(spans, rows), rows["seed"].to_numpy()
    positive, reader = text.seeds["positive"].to_numpy()[seed], Reader(shard)
    others = shard.candidates()
    others = others[~np.isin(pair_keys(*shard.mentions.entity[others.T]), pair_keys(*text.seeds[SIDES].to_numpy().T))]
    apart = ~np.isin(shard.sentence[others[:, 0]], rows["sentence"])
    apart &= argument_fits(shard, others, type_fits).prod(axis=1) >= MIN_FIT
    random = np.random.default_rng(0)
    parts = [
        own,
        random.permutation(_neighbours(shard, reader, own[positive], others))[:neighbours] if neighbours else own[:0],
        random.permutation(others[apart])[:background],
    ]
    pairs = np.concatenate(parts)
    kind = np.repeat([POSITIVE, NEIGHBOUR, BACKGROUND], [len(part) for part in parts])
    kind[: len(own)][~positive | Featuriser(shard).denied(own)] = NEGATIVE
    bag = pd.factorize(pair_keys(*np.sort(text.seeds[SIDES].to_numpy()).T))[0]
    table = pd.DataFrame({"kind": kind, "bag": np.append(bag[seed], np.full(len(pairs) - len(own), -1))})
    cues = reader.cues(pairs, known)
    columns = {"pair": cues.pair, "key": cues.key, "steps": cues.lengths.sum(axis=1)}
    return Contrast(
        table.assign(fit=argument_fits(shard, pairs, type_fits).prod(axis=1)),
        pd.DataFrame(columns).assign(in_name=cues.in_name, is_link=cues.is_link),
        Rows(np.zeros(1, int), np.zeros(0, np.uint32)) if known is None else cues.features(),
    )


def _neighbours(shard: Shard, reader: Reader, own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The other pairs in the sentences of positive seeds: the implicit negatives of the paper's section 8.

    A pair that only swaps an argument for its conjunct or apposition is as true as the seed, so it is left out.
    """
    seeds, found = (pd.DataFrame({"sentence": shard.sentence[p[:, 0]]}).reset_index() for p in (own, others))
    seed, row = seeds.merge(found, on="sentence")[["index_x", "index_y"]].to_numpy().T
    routes = find_routes(reader.graph, shard.mentions.root[own[seed]].ravel(), others[row].ravel())
    is_twin = (routes[:, 0] == 0).reshape(-1, 2).all(axis=1)
    return others[np.setdiff1d(row, row[is_twin])]
