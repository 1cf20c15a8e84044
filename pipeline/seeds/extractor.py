"""What all extractors learned from seeds share: the types of their arguments, and their respect for the seeds."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipeline.extract.model import Extractor
from pipeline.label.candidates import Shard
from pipeline.link.mentions import FREE
from pipeline.seeds.bags import Bags
from pipeline.seeds.occurrences import find_occurrences, holders
from pipeline.seeds.pairs import SIDES

ACCEPT = 0.5
MIN_FIT = 0.1
_BATCH = 20_000  # pairs


def argument_fits(shard: Shard, pairs: np.ndarray, type_fits: np.ndarray) -> np.ndarray:
    """How well the head and the tail (columns) of each pair have the types of the seeds', from 0 to 1."""
    return np.minimum(shard.mentions.fits(len(shard.types)) @ type_fits.T, 1)[pairs, [0, 1]]


def shared_fields(bags: Bags) -> dict[str, np.ndarray]:
    """The fields of a `SeedExtractor`."""
    seeds = bags.text.seeds
    given, denied = seeds[~seeds["reviewed"]], seeds[~seeds["positive"]]
    # A negative seed is ruled out both ways, unless it is there to show the direction of a positive one.
    turned = given.loc[~given["positive"], SIDES[::-1]].set_axis(SIDES, axis=1)
    turned = turned[~pd.MultiIndex.from_frame(turned).isin(pd.MultiIndex.from_frame(seeds[SIDES]))]
    return {
        "thresholds": np.array([ACCEPT]),
        "type_fits": bags.type_fits,
        "spellings": bags.text.spellings,
        "known": seeds.loc[seeds["positive"], SIDES].to_numpy(np.int64),
        "ruled_out": pd.concat([denied[SIDES], turned]).to_numpy(np.int64),
    }


@dataclass
class SeedExtractor(Extractor):
    type_fits: np.ndarray
    spellings: np.ndarray
    known: np.ndarray  # pairs of entities
    ruled_out: np.ndarray

    @abstractmethod
    def probabilities(self, shard: Shard, pairs: np.ndarray) -> np.ndarray:
        """For each pair of mentions, that its sentence states the relation."""

    def score(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        pairs = shard.candidates()
        marked = shard.mentions.role[pairs[:, 0]] != FREE
        pairs = pairs[marked | (argument_fits(shard, pairs, self.type_fits).prod(axis=1) >= MIN_FIT)]
        parts = [self.probabilities(shard, pairs[at : at + _BATCH]) for at in range(0, len(pairs), _BATCH)]
        scores = np.concatenate([np.zeros(0), *parts])
        return pairs, (scores * ~self._name(shard, pairs, self.ruled_out))[:, None]

    def restates(self, shard: Shard, pairs: np.ndarray) -> np.ndarray:
        linked = pd.MultiIndex.from_arrays(shard.mentions.entity[pairs.T]).isin(pd.MultiIndex.from_arrays(self.known.T))
        return self._name(shard, pairs, self.known) & ~linked

    def _name(self, shard: Shard, pairs: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Whether each pair is one of these seeds, by its links or by the names in its text.

        What holds for one mention of an entity, as "Acme Inc.", holds for the others, as "it".
        """
        entity, found = shard.mentions.entity, find_occurrences(shard.tokens, self.spellings)
        row, mention = holders(shard.mentions, found).to_numpy().T
        own = np.unique(seeds)
        sides = np.append(own, found["entity"].to_numpy()[row]), np.append(own, entity[mention])
        names = pd.DataFrame({"seed": sides[0], "entity": sides[1]}).drop_duplicates()
        table = pd.DataFrame(seeds, columns=SIDES)
        table = table.merge(names, left_on="head", right_on="seed").merge(names, left_on="tail", right_on="seed")
        return pd.MultiIndex.from_arrays(entity[pairs.T]).isin(
            pd.MultiIndex.from_frame(table[["entity_x", "entity_y"]])
        )
