"""The default system: a pair has the relation if a strong cue stands to it in the right roles.

The bags say which cues are strong. The roles are learned for all cues together, from the other pairs in the same
sentences, which have the cue but not the relation. So no negative seed is needed.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from kb.errors import IrmieError
from pipeline.data.candidates import Candidates
from pipeline.features.assertion import is_denied
from pipeline.features.cues import CueFinder, Cues
from pipeline.features.featuriser import Reasons
from pipeline.learn.estimator import Estimator, learned
from pipeline.seeds.bags import SeedBags, argument_fits
from pipeline.seeds.contrast import POSITIVE, against_background, against_neighbours
from pipeline.seeds.strength import CueStrength

_REASONS = 3


@dataclass(eq=False)
class CueExtractor(CueStrength, Estimator[SeedBags]):
    """A pair's support is its best cue's strength, times the chance that the cue's roles are right.

    It has the parameters of `CueStrength`, and these:
    c: the inverse penalty of the logistic regression for roles.
    least_data: c grows until it times the squared strengths is this, or a few sentences would not teach the direction.
    detour: comes off the roles' logit for each step beyond one to each argument. Few sentences do not show that cost.
    strength_power, fit_power: the powers of the strength, and of how well the types fit.
    fit_floor: is added to each argument's fit.
    no_cue: the support of a pair without a cue.
    denial: multiplies the support where the sentence denies the pair.
    even: the support that scores one half.
    """

    features = "cues"

    c: float = 0.3
    least_data: float = 100.0
    detour: float = 0.4
    strength_power: float = 1.5
    fit_power: float = 0.7
    fit_floor: float = 0.1
    no_cue: float = 1e-3
    denial: float = 0.1
    even: float = 0.06

    cues_: np.ndarray = learned()  # sorted keys
    strengths_: np.ndarray = learned()
    hashes_: np.ndarray = learned()  # of the roles' features, sorted
    weights_: np.ndarray = learned()
    bias_: np.ndarray = learned()
    type_fits_: np.ndarray = learned()

    def fit(self, data: SeedBags) -> Self:
        from sklearn.linear_model import LogisticRegression  # slow to import

        strengths = self.cue_strengths(against_background(data))
        if strengths.empty:
            cause = "no wording is commoner in the seeds' sentences than in the rest of the corpus"
            raise IrmieError(cause, "Add seeds, or text that states the relation for those that you have.", "--seeds")
        self.cues_, self.strengths_ = strengths.index.to_numpy(np.uint64), strengths.to_numpy()
        self.type_fits_ = data.type_fits

        pairs, cues, features = against_neighbours(data, self.cues_)
        positive = pairs["kind"].to_numpy()[cues["pair"]] == POSITIVE
        strength = self._strength(*(cues[column].to_numpy() for column in ("key", "in_name", "is_link")))
        # Two blank rows, one of each class, keep the fit defined where the sentences name nobody else.
        matrix = sparse.vstack([features.as_floats(), sparse.csr_array((2, len(features.hashes)))])
        roles = LogisticRegression(alpha=1 / max(self.c, self.least_data / (strength @ strength + 1)), max_iter=300)
        roles.fit(matrix, np.append(positive, [True, False]), np.append(strength**2, [0.5, 0.5]))
        self.hashes_, self.weights_, self.bias_ = features.hashes, roles.coef_[0], roles.intercept_
        return self

    def predict_proba(self, candidates: Candidates) -> np.ndarray:
        cues, support = CueFinder.of(candidates.shard).cues(candidates.pairs, self.cues_), np.zeros(len(candidates))
        np.maximum.at(support, cues.pair, self._weigh(cues))
        fit = ((argument_fits(candidates, self.type_fits_) + self.fit_floor) / (1 + self.fit_floor)).prod(axis=1)
        support = (support + self.no_cue) * fit**self.fit_power * np.where(is_denied(candidates), self.denial, 1)
        return (support / (support + self.even))[:, None]

    def explain(self, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        cues = CueFinder.of(candidates.shard).cues(candidates.pairs, self.cues_)
        table = pd.DataFrame({"pair": cues.pair, "weight": self._weigh(cues)})
        table = table.sort_values("weight", ascending=False, kind="stable").groupby("pair").head(_REASONS)
        reasons: list[Reasons] = [[] for _ in range(len(candidates))]
        for row, pair, weight in table.itertuples():
            if weight >= self.even or not reasons[pair]:
                reasons[pair].append((cues.describe(row), weight))
        return reasons

    def _strength(self, keys: np.ndarray, in_name: np.ndarray, is_link: np.ndarray) -> np.ndarray:
        return self.strengths_[np.searchsorted(self.cues_, keys)] * self.trust(in_name, is_link)

    def _weigh(self, cues: Cues) -> np.ndarray:
        """The support that each cue gives its pair."""
        logits = cues.features().dot(self.hashes_, sparse.csr_array(self.weights_[:, None]))[:, 0] + self.bias_
        roles = expit(logits - self.detour * (cues.lengths.sum(axis=1) - 2))
        return self._strength(cues.key, cues.in_name, cues.is_link) ** self.strength_power * roles
