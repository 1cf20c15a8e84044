"""Match the training candidates with the expanded KB, for `bag_regression` (step 5 of Xu et al., Figure 2)."""

from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from kb.graph import with_mirrors
from pipeline.label.matching import FactIndex, Sets, label, pair_keys
from pipeline.learn.adagrad import FOLDS, LabelledBags
from pipeline.learn.supervision import Supervision

_REVIEWED_COVERAGE = 0.98  # a review decision is all but certain
_MIN_OVERLAP, _MIN_DIFFERENCE = 10, 0.3  # for another relation to be a prior: shared bags, and a share of unshared ones


class LabelParameters(Protocol):
    """Those of `BagRegression` that decide the labels."""

    covered: float
    uncovered: float
    new_entity: float
    min_negatives: float
    reviewed_weight: float
    checked_weight: float
    background: int
    background_weight: float
    use_priors: bool


class RelationLabels(NamedTuple):
    rows: np.ndarray  # the candidates to learn from, bag by bag
    bags: LabelledBags
    examples: float  # the bags in POS, and the checked sentences that state the relation
    # One row a bag.
    keys: np.ndarray  # distinct, and the same from run to run
    known: np.ndarray
    fed_back: np.ndarray
    reviewed: np.ndarray
    checked: np.ndarray
    covered: np.ndarray
    labelled: np.ndarray


class BagLabeller:
    """Holds what all relations share."""

    def __init__(self, data: Supervision, parameters: LabelParameters) -> None:
        self.data, self.training, self.linked, self.parameters = data, data.training, data.training.linked, parameters
        self.facts, self.feedback = data.mirrored_facts, data.index(data.feedback, mirrored=True)
        self.decisions = with_mirrors(data.decisions, data.training.structure.inverse)
        self.pairs = pd.Index(data.training.bags["pair"])
        self.relations_of_bag = self._relations_of_bags(self.facts)

    def label(self, relation: int) -> RelationLabels:
        """A sentence that the verifier has checked is a bag of its own, unless the user has decided its fact."""
        training, candidates, parameters = self.training, self.training.candidates, self.parameters
        sets = label(candidates, self.facts, relation, training.signatures[relation])
        coverage, verdicts = self._coverage(sets), self._verdicts(relation)
        decided = self._in_bags(verdicts.index.to_numpy())
        stated = np.where(decided, np.nan, self._stated(relation))
        is_checked = ~np.isnan(stated)
        is_labelled = (coverage > 0) | decided | is_checked | self._in_bags(self.feedback.pairs[relation])
        usable = (sets.pos | sets.raw) & self.data.instructive(relation)
        is_background = self._draw_background(usable & ~is_labelled & is_checked.any())
        rows = np.flatnonzero(usable & (is_labelled | is_background))
        rows = rows[np.argsort(is_checked[rows], kind="stable")]

        starts = np.flatnonzero((np.diff(training.bag[rows], prepend=-1) != 0) | is_checked[rows])
        first = rows[starts]
        head, tail, pair = (candidates[column].to_numpy()[first] for column in ("head", "tail", "pair"))
        reviewed, checked, background = decided[first], is_checked[first], is_background[first]
        known = np.where(reviewed, verdicts.reindex(pair).to_numpy() == 1, sets.pos[first])
        fed_back = self.feedback.holds(relation, pair) & ~reviewed
        # A pair and its mirror share their sentences, so they must share a fold.
        fold = pair_keys(np.minimum(head, tail), np.maximum(head, tail)) % np.uint64(FOLDS)
        weights = parameters.reviewed_weight, parameters.checked_weight, parameters.background_weight
        coverages = _REVIEWED_COVERAGE, 1, parameters.covered
        bags = LabelledBags(
            bounds=np.append(starts, len(rows)),
            known=np.where(checked, stated[first], known | fed_back),
            coverage=np.select([reviewed, checked, fed_back | background], coverages, coverage[first]),
            prior=self._priors(relation, training.bag[first], tail, known),
            has_prior=~checked,
            weight=np.select([reviewed, checked, background], weights, 1.0),
            fold=fold.astype(np.int64),
        )
        keys = pair + (first - training.bags["start"].to_numpy()[training.bag[first]]).astype(np.uint64)
        examples = sets.pos[first][~checked].sum() + stated[first][checked].sum()
        covered = ((sets.pos | sets.neg) & self.linked)[first]
        return RelationLabels(
            rows, bags, examples, keys, known, fed_back, reviewed, checked, covered, coverage[first] > 0
        )

    def _bags_of(self, pairs: np.ndarray) -> np.ndarray:
        """The bags of those of these pairs that have one."""
        bags = self.pairs.get_indexer(pairs)
        return bags[bags >= 0]

    def _in_bags(self, pairs: np.ndarray) -> np.ndarray:
        """Which candidates have one of these pairs."""
        chosen = np.zeros(len(self.pairs), bool)
        chosen[self._bags_of(pairs)] = True
        return chosen[self.training.bag]

    def _relations_of_bags(self, facts: FactIndex) -> sparse.csr_array:
        """One row a bag and one column a relation: whether that is a fact."""
        bags = [self._bags_of(pairs) for pairs in facts.pairs]
        cells = np.concatenate(bags), np.repeat(np.arange(len(bags)), list(map(len, bags)))
        return sparse.csr_array((np.ones(len(cells[0]), bool), cells), shape=(len(self.pairs), len(bags)))

    def _coverage(self, sets: Sets) -> np.ndarray:
        """For each candidate, the chance that the KB would have its fact if that were true."""
        parameters = self.parameters
        with_known_head = np.where(self.linked, parameters.covered, parameters.covered * parameters.new_entity)
        coverage = np.where(sets.pos | sets.neg, with_known_head, parameters.uncovered * self.linked)
        if (sets.raw & (coverage > 0)).sum() < parameters.min_negatives * sets.pos.sum():
            coverage[coverage == 0] = parameters.uncovered * parameters.new_entity
        return coverage

    def _stated(self, relation: int) -> np.ndarray:
        """For each candidate, the chance that it states the relation, or NaN if it was not checked."""
        stated, checked = np.full(len(self.linked), np.nan), self.data.checked
        if checked is not None:
            own = checked[checked["relation"] == relation]
            stated[own["row"]] = own["stated"]
        return stated

    def _draw_background(self, unlabelled: np.ndarray) -> np.ndarray:
        drawn = np.zeros(len(unlabelled), bool)
        drawn[np.flatnonzero(unlabelled)[: self.parameters.background]] = True  # candidates are in order of a hash
        return drawn

    def _verdicts(self, relation: int) -> pd.Series:
        """1 for an accepted pair and 0 for a rejected one, by the pair's key. A rejection wins."""
        own = self.decisions[self.decisions["relation"] == relation]
        return pd.Series(own["accepted"].to_numpy(float), pair_keys(own["head"], own["tail"])).groupby(level=0).min()

    def _priors(self, relation: int, bags: np.ndarray, tail: np.ndarray, known: np.ndarray) -> np.ndarray:
        """What makes a fact likely whatever its sentences say: a popular tail, or another relation of the same pair.

        So relations compete. Where firms mostly sell what they make, "makes" need not explain their selling it.
        """
        columns = [np.ones(len(bags))]
        if self.parameters.use_priors:
            tails = self.facts.tails[relation]
            other_uses = np.searchsorted(tails, tail, side="right") - np.searchsorted(tails, tail) - known
            others = self.relations_of_bag[bags]
            shared = others[known].sum(axis=0)
            unshared = others.sum(axis=0) + known.sum() - 2 * shared
            # A relation that all but coincides with this one would explain everything.
            is_prior = (shared >= _MIN_OVERLAP) & (unshared > _MIN_DIFFERENCE * known.sum())
            columns += [np.log1p(np.maximum(other_uses, 0)) / 3, others[:, is_prior].toarray()]
        return np.column_stack(columns).astype(np.float32, order="C")  # numba would compile again for another layout
