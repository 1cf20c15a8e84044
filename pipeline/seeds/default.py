"""The default system: a pair has the relation if a strong cue stands to it in the right roles.

The bags say which cues are strong. The roles are learned for all cues together, from the other pairs in the same
sentences, which have the cue but not the relation. So no negative seed is needed.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from kb.errors import IrmieError
from pipeline.features.matrix import Featuriser
from pipeline.features.vocabulary import Vocabulary
from pipeline.label.candidates import Shard
from pipeline.seeds.bags import Bags
from pipeline.seeds.contrast import POSITIVE, gather_contrast
from pipeline.seeds.cues import Cues, Reader
from pipeline.seeds.extractor import SeedExtractor, argument_fits, shared_fields
from pipeline.seeds.strength import cue_strengths, trust

_C, _LEAST_DATA = 0.3, 100  # C grows for a few sentences, which would otherwise not even teach the direction
_STRENGTH_POWER, _FIT_POWER = 1.5, 0.7
_FIT_FLOOR, _NO_CUE, _DENIED = 0.1, 1e-3, 0.1
_EVEN, _SLOPE = 0.06, 1.0  # the evidence that gives a score of one half, and the logit's slope in its logarithm
_DETOUR = 0.4  # off the logit for each step beyond one to each argument: a few sentences do not show that cost
_REASONS = 3


@dataclass
class CueExtractor(SeedExtractor):
    cues: np.ndarray  # sorted keys
    strengths: np.ndarray
    hashes: np.ndarray  # of the roles' features
    weights: np.ndarray  # for each column of their vocabulary
    bias: np.ndarray

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes)

    def _weigh(self, cues: Cues) -> np.ndarray:
        """For each pair and cue: the cue's strength, times the chance that its roles are right."""
        bounds, columns = self.vocabulary.encode(cues.features())
        roles = expit(
            np.add.reduceat(self.weights[columns], bounds[:-1]) + self.bias - _DETOUR * (cues.lengths.sum(axis=1) - 2)
        )
        strength = self.strengths[np.searchsorted(self.cues, cues.key)] * trust(cues.in_name, cues.is_link)
        return strength**_STRENGTH_POWER * roles

    def probabilities(self, shard: Shard, pairs: np.ndarray) -> np.ndarray:
        cues, evidence = Reader.of(shard).cues(pairs, self.cues), np.zeros(len(pairs))
        np.maximum.at(evidence, cues.pair, self._weigh(cues))
        fit = ((argument_fits(shard, pairs, self.type_fits) + _FIT_FLOOR) / (1 + _FIT_FLOOR)).prod(axis=1)
        evidence = (evidence + _NO_CUE) * fit**_FIT_POWER * np.where(Featuriser.of(shard).denied(pairs), _DENIED, 1)
        return expit(_SLOPE * np.log(evidence / _EVEN))

    def explain(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray) -> list[list[tuple[str, float]]]:
        cues = Reader.of(shard).cues(pairs, self.cues)
        table = pd.DataFrame({"pair": cues.pair, "weight": self._weigh(cues)})
        table = table.sort_values("weight", ascending=False, kind="stable").groupby("pair").head(_REASONS)
        reasons: list[list[tuple[str, float]]] = [[] for _ in pairs]
        for row, pair, weight in table.itertuples():
            if weight >= _EVEN or not reasons[pair]:
                reasons[pair].append((cues.describe(row), weight))
        return reasons


def train_cues(bags: Bags) -> CueExtractor:
    strengths = cue_strengths(gather_contrast(bags))
    if strengths.empty:
        cause = "no wording is commoner in the seeds' sentences than in the rest of the corpus"
        raise IrmieError(cause, "Add seeds, or text that states the relation for those that you have.", "--seeds")
    keys = strengths.index.to_numpy(np.uint64)
    pairs, cues, features = gather_contrast(bags, keys)
    kind = pairs["kind"].to_numpy()[cues["pair"]]
    strength = strengths.to_numpy()[np.searchsorted(keys, cues["key"].to_numpy())]
    strength *= trust(*cues[["in_name", "is_link"]].to_numpy().T)

    vocabulary = Vocabulary.of(features)
    bounds, columns = vocabulary.encode(features)
    # Two blank rows, one of each class, keep the fit defined where the sentences name nobody else.
    matrix = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, np.append(bounds, [bounds[-1]] * 2)),
        (len(kind) + 2, len(vocabulary)),
    )
    roles = LogisticRegression(C=max(_C, _LEAST_DATA / (strength @ strength + 1)), max_iter=300)
    roles.fit(matrix, np.append(kind == POSITIVE, [True, False]), np.append(strength**2, [0.5, 0.5]))
    return CueExtractor(
        **shared_fields(bags),
        cues=keys,
        strengths=strengths.to_numpy(),
        hashes=vocabulary.hashes,
        weights=roles.coef_[0],
        bias=roles.intercept_,
    )
