"""Match the training candidates with the expanded KB, for `bag_regression` (step 5 of Xu et al., Figure 2)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.graph import with_mirrors
from pipeline.label.matching import Sets, label, pair_keys
from pipeline.learn.adagrad import FOLDS, LabelledBags
from pipeline.learn.supervision import Supervision

_REVIEWED_COVERAGE = 0.98  # a review decision is all but certain
_MIN_OVERLAP, _MIN_DIFFERENCE = 10, 0.3  # for another relation to be a prior: shared bags, and a share of unshared ones


class Coverage(NamedTuple):
    """The parameters of `BagRegression` that set c."""

    covered: float
    uncovered: float
    new_entity: float
    min_negatives: float

    def of(self, sets: Sets, linked: np.ndarray) -> np.ndarray:
        """For each candidate, the chance that the KB would have its fact if that were true."""
        with_known_head = np.where(linked, self.covered, self.covered * self.new_entity)
        coverage = np.where(sets.pos | sets.neg, with_known_head, self.uncovered * linked)
        if (sets.raw & (coverage > 0)).sum() < self.min_negatives * sets.pos.sum():
            coverage[coverage == 0] = self.uncovered * self.new_entity
        return coverage


class RelationLabels(NamedTuple):
    rows: np.ndarray  # the candidates to learn from, bag by bag
    bags: LabelledBags
    matched: int  # bags in POS
    # One row a bag.
    known: np.ndarray
    fed_back: np.ndarray
    reviewed: np.ndarray
    covered: np.ndarray
    labelled: np.ndarray


class BagLabeller:
    """Holds what all relations share."""

    def __init__(self, data: Supervision, coverage: Coverage, reviewed_weight: float, use_priors: bool) -> None:
        self.training, self.denied, self.linked = data.training, data.denied, data.training.linked
        self.coverage, self.reviewed_weight, self.use_priors = coverage, reviewed_weight, use_priors
        self.facts, self.feedback = data.index(data.known, mirrored=True), data.index(data.feedback, mirrored=True)
        self.decisions = with_mirrors(data.decisions, data.training.structure.inverse)
        pairs = data.training.bags["pair"].to_numpy()
        self.relations_of_bag = np.column_stack([self.facts.holds(r, pairs) for r in range(len(self.facts.pairs))])

    def label(self, relation: int) -> RelationLabels:
        training, candidates = self.training, self.training.candidates
        sets = label(candidates, self.facts, relation, training.signatures[relation])
        coverage = self.coverage.of(sets, self.linked)
        verdicts = self._verdicts(relation)
        judged = candidates["pair"].isin([*verdicts.index, *self.feedback.pairs[relation]]).to_numpy()
        rows = np.flatnonzero((sets.pos | sets.raw) & ((coverage > 0) | judged) & ~self.denied)

        starts = np.flatnonzero(np.diff(training.bag[rows], prepend=-1))
        first = rows[starts]
        head, tail, pair = (candidates[column].to_numpy()[first] for column in ("head", "tail", "pair"))
        verdict = verdicts.reindex(pair).to_numpy()
        reviewed, fed_back = ~np.isnan(verdict), self.feedback.holds(relation, pair)
        known = np.where(reviewed, verdict == 1, sets.pos[first])
        # A pair and its mirror share their sentences, so they must share a fold.
        fold = pair_keys(np.minimum(head, tail), np.maximum(head, tail)) % np.uint64(FOLDS)
        bags = LabelledBags(
            bounds=np.append(starts, len(rows)),
            known=known | (fed_back & ~reviewed),
            coverage=np.select([reviewed, fed_back], [_REVIEWED_COVERAGE, self.coverage.covered], coverage[first]),
            prior=self._priors(relation, training.bag[first], tail, known),
            weight=np.where(reviewed, float(self.reviewed_weight), 1),
            fold=fold.astype(np.int64),
        )
        covered = ((sets.pos | sets.neg) & self.linked)[first]
        return RelationLabels(
            rows, bags, sets.pos[first].sum(), known, fed_back, reviewed, covered, coverage[first] > 0
        )

    def _verdicts(self, relation: int) -> pd.Series:
        """1 for an accepted pair and 0 for a rejected one, by the pair's key. A rejection wins."""
        own = self.decisions[self.decisions["relation"] == relation]
        return pd.Series(own["accepted"].to_numpy(float), pair_keys(own["head"], own["tail"])).groupby(level=0).min()

    def _priors(self, relation: int, bags: np.ndarray, tail: np.ndarray, known: np.ndarray) -> np.ndarray:
        """What makes a fact likely whatever its sentences say: a popular tail, or another relation of the same pair.

        So relations compete. Where firms mostly sell what they make, "makes" need not explain their selling it.
        """
        columns = [np.ones(len(bags))]
        if self.use_priors:
            tails = self.facts.tails[relation]
            other_uses = np.searchsorted(tails, tail, side="right") - np.searchsorted(tails, tail) - known
            others = self.relations_of_bag[bags]
            # A relation that all but coincides with this one would explain everything.
            differs = (others != known[:, None]).sum(axis=0) > _MIN_DIFFERENCE * known.sum()
            overlaps = others[known].sum(axis=0) >= _MIN_OVERLAP
            columns += [np.log1p(np.maximum(other_uses, 0)) / 3, others[:, differs & overlaps]]
        return np.column_stack(columns).astype(np.float32)
