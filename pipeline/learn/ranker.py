"""The passage ranker (step 2 of Xu et al., Figure 2, and section 2.2)."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.console import progress
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.matching import label
from pipeline.learn.linear import LinearEstimator
from pipeline.learn.supervision import Supervision


@dataclass(eq=False)
class PassageRanker(LinearEstimator):
    """For each relation, a linear SVM of POS against NEG, with Platt's probabilities.

    features: the feature sets.
    c: the SVM's cost of an error.
    folds: Platt's sigmoid is fitted on scores held out in this many random folds of sentences, as LibSVM does it.
    """

    features: str = "passage"
    c: float = 0.01
    folds: int = 3

    def fit(self, data: Supervision) -> Self:
        training, facts, features = data.training, data.index(data.known), data.features(self.features)
        count = len(training.relations)
        hashes, weights = [features.hashes[:0]] * count, [np.zeros(0)] * count
        self.biases_, self.supported_ = np.zeros(count), np.zeros(count, bool)
        for relation, signature in enumerate(progress("Ranking", iterable=training.signatures, unit="relation")):
            pos, neg, _ = label(training.candidates, facts, relation, signature)
            if min(len(np.unique(training.bag[mask])) for mask in (pos, neg)) < self.folds:
                continue
            examples = features[np.flatnonzero(pos | neg)].common()
            if fitted := self._fit_svm(examples, pos[pos | neg]):
                hashes[relation], self.supported_[relation] = examples.hashes, True
                weights[relation], self.biases_[relation] = fitted
        self._set_weights(hashes, weights)
        return self

    def _fit_svm(self, examples: FeatureMatrix, positive: np.ndarray) -> tuple[np.ndarray, float] | None:
        """The weights and the bias of the logit, or None if a fold would lack a class."""
        # scikit-learn is slow to import, and a default run needs none of it.
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.model_selection import KFold
        from sklearn.svm import LinearSVC

        folds = list(KFold(self.folds, shuffle=True, random_state=0).split(positive))
        if any(len(set(positive[train])) < 2 for train, _ in folds):
            return None
        svm = LinearSVC(C=self.c, dual=True, tol=0.1, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            ranker = CalibratedClassifierCV(svm, cv=folds, ensemble=False).fit(examples.as_floats(), positive)
        (fitted,) = ranker.calibrated_classifiers_
        svm, (platt,) = fitted.estimator, fitted.calibrators
        return -platt.a_ * svm.coef_[0], -platt.a_ * svm.intercept_[0] - platt.b_
