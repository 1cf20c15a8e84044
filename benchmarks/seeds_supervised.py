"""Cross-validate an SVM on a kernel matrix, for the baselines that learn from labelled sentences."""

from collections.abc import Iterable

import numpy as np
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import SVC

_INNER_FOLDS = 3


def held_out_values(
    gram: np.ndarray, true: np.ndarray, groups: np.ndarray, folds: Iterable[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Decision values, positive where a pair is accepted.

    A sentence matches itself far better than any other, so unseen ones score low and the SVM's own threshold fails.
    Each fold takes the threshold with the best F1 in a cross-validation of its training part.
    """
    values = np.zeros(len(true))
    for train, test in folds:
        svm, known = SVC(kernel="precomputed", class_weight="balanced"), (gram[np.ix_(train, train)], true[train])
        inner = cross_val_predict(
            svm, *known, groups=groups[train], cv=GroupKFold(_INNER_FOLDS), method="decision_function"
        )
        precision, recall, thresholds = precision_recall_curve(true[train], inner)
        best = np.argmax(precision * recall / np.maximum(precision + recall, 1e-12))
        values[test] = svm.fit(*known).decision_function(gram[np.ix_(test, train)]) - thresholds[best]
    return values
