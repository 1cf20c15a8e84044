"""The bags (section 6): for each seed, the sentences that name both of its entities."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, Shard, ShardFiles
from pipeline.seeds.occurrences import find_occurrences, with_occurrences
from pipeline.seeds.pairs import SIDES

MAX_SENTENCES = 4_000  # learned from; the SVM's kernel matrix grows with its square
MIN_FIT = 0.1  # the chance of having the seeds' types, below which a pair is not considered


class SeedText(NamedTuple):
    """How to read a shard so that the seeds' entities are mentions."""

    seeds: pd.DataFrame
    spellings: np.ndarray
    linked: bool  # whether the linker's mentions of a seed's entity, such as pronouns, count besides its names

    def read(self, files: ShardFiles) -> tuple[Shard, pd.DataFrame]:
        """The shard, and the spans of the seeds' entities in the form of `find_occurrences`, with their `mention`."""
        shard = files.load()
        spans = find_occurrences(shard.tokens, self.spellings)
        shard, mention = with_occurrences(shard, spans)
        if not self.linked:
            return shard, spans.assign(mention=mention)
        spans = mention_spans(shard)
        return shard, spans[spans["entity"].isin(self.seeds[SIDES].to_numpy().ravel())].reset_index(drop=True)


@dataclass(frozen=True)
class SeedBags:
    """`sample` has a row for each sentence that is learned from: `shard`, and the columns of `closest_pairs`."""

    text: SeedText
    shards: list[ShardFiles]
    map_shards: MapShards
    sample: pd.DataFrame
    sizes: np.ndarray  # of the whole bags
    documents: int  # that have a sentence in a positive bag
    type_fits: np.ndarray  # how well each type suits the head and the tail, from 0 to 1

    @classmethod
    def collect(cls, text: SeedText, shards: list[ShardFiles], map_shards: MapShards) -> SeedBags:
        parts, fits = zip(*map_shards(_survey, [(text, files) for files in shards], "Bags"), strict=True)
        rows = pd.concat([part.assign(shard=number) for number, part in enumerate(parts)], ignore_index=True)
        sizes, positive = np.bincount(rows["seed"], minlength=len(text.seeds)), text.seeds["positive"].to_numpy()
        documents = len(rows[positive[rows["seed"]]].drop_duplicates(["shard", "document"]))
        # Each positive seed has about one vote on the types, however large its bag.
        votes = (sum(fits) / (sizes[:, None, None] + 1))[positive].sum(axis=0)
        type_fits = votes / np.maximum(votes.max(axis=1, keepdims=True), 1e-9)
        return cls(text, shards, map_shards, sample_bags(rows), sizes, documents, type_fits)

    def map[Result](self, function: Callable[..., Result], description: str, *more: Any) -> Iterator[Result]:
        """`function(text, files, rows of the sample, *more)` for each shard that has such rows."""
        groups = self.sample.groupby("shard")
        calls = [(self.text, self.shards[shard], rows, *more) for shard, rows in groups]
        return self.map_shards(function, calls, description)


def _survey(text: SeedText, files: ShardFiles) -> tuple[pd.DataFrame, np.ndarray]:
    shard, spans = text.read(files)
    rows = closest_pairs(spans, text.seeds)
    fits = np.zeros((len(text.seeds), 2, len(files.types)), np.float32)
    np.add.at(fits, rows["seed"].to_numpy(), shard.type_fits[mention_pairs(spans, rows)])
    first_token = shard.tokens.sentence_bounds[rows["sentence"].to_numpy()]
    return rows.assign(document=shard.tokens.document[first_token]), fits


def argument_fits(candidates: Candidates, type_fits: np.ndarray) -> np.ndarray:
    """How well the head and the tail (columns) of each candidate have the types of the seeds', from 0 to 1."""
    return np.minimum(candidates.shard.type_fits @ type_fits.T, 1)[candidates.pairs, [0, 1]]


def mention_spans(shard: Shard) -> pd.DataFrame:
    mentions = shard.mentions
    columns = {"first": mentions.first, "end": mentions.end, "entity": mentions.entity, "sentence": shard.sentence}
    return pd.DataFrame(columns).assign(mention=np.arange(len(mentions)))


def mention_pairs(spans: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    return np.ascontiguousarray(spans["mention"].to_numpy(np.int32)[rows[SIDES].to_numpy()])


def closest_pairs(spans: pd.DataFrame, seeds: pd.DataFrame) -> pd.DataFrame:
    """`seed`, `sentence`, and as `head` and `tail` the rows of `spans` that are closest to each other there."""
    spans = spans.assign(row=np.arange(len(spans)))
    wanted = seeds[SIDES].assign(seed=np.arange(len(seeds)))
    heads = wanted.merge(spans, left_on="head", right_on="entity")
    pairs = heads.merge(spans, left_on=["tail", "sentence"], right_on=["entity", "sentence"], suffixes=("_h", "_t"))
    pairs["gap"] = np.maximum(pairs["first_t"] - pairs["end_h"], pairs["first_h"] - pairs["end_t"])
    pairs = pairs[pairs["gap"] >= 0].sort_values(["sentence", "seed", "gap", "row_h", "row_t"])
    pairs = pairs.drop_duplicates(["sentence", "seed"], ignore_index=True)
    return pairs[["seed", "sentence"]].assign(head=pairs["row_h"], tail=pairs["row_t"])


def sample_bags(bags: pd.DataFrame, limit: int = MAX_SENTENCES) -> pd.DataFrame:
    """At most `limit` rows. Small bags stay whole, and the large ones are cut at random to one size."""
    shuffled = bags.sample(frac=1, random_state=0)
    rank = shuffled.groupby("seed").cumcount().to_numpy()
    return shuffled.iloc[np.argsort(rank, kind="stable")[:limit]].sort_index()
