"""The passage ranker (Xu et al., section 2.2): for each relation, a linear SVM of POS against NEG that scores RAW."""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from pipeline.features.matrix import Rows
from pipeline.features.vocabulary import Vocabulary
from pipeline.job.workers import progress
from pipeline.label.matching import FactIndex, label
from pipeline.label.training_set import TrainingSet

_FOLDS = 3
_C = 0.01


def rank_passages(training: TrainingSet, rows: Rows, facts: FactIndex) -> pd.DataFrame:
    """`relation`, `bag` and `score`, the mean of its sentences' probabilities, for each bag of RAW."""
    ranked = [pd.DataFrame({"relation": [], "bag": [], "score": []}).astype({"relation": int, "bag": int})]
    for relation, signature in enumerate(progress("Ranking", iterable=training.signatures, unit="relation")):
        pos, neg, raw = label(training.candidates, facts, relation, signature)
        labelled = np.flatnonzero(pos | neg)
        if min(len(np.unique(training.bag[mask])) for mask in (pos, neg)) < _FOLDS:
            continue
        # Platt's sigmoid is fitted on scores held out in random folds of sentences, as LibSVM does it.
        folds = list(KFold(_FOLDS, shuffle=True, random_state=0).split(labelled))
        if any(len(set(pos[labelled[train]])) < 2 for train, _ in folds):
            continue
        examples = rows.take(labelled)
        vocabulary = Vocabulary.of(examples)
        ranker = CalibratedClassifierCV(LinearSVC(C=_C, dual=True, tol=0.1, random_state=0), cv=folds, ensemble=False)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            ranker.fit(_matrix(examples, vocabulary), pos[labelled])
        scores = ranker.predict_proba(_matrix(rows.take(np.flatnonzero(raw)), vocabulary))[:, 1]
        means = pd.Series(scores).groupby(training.bag[raw]).mean()
        ranked.append(pd.DataFrame({"relation": relation, "bag": means.index, "score": means.to_numpy()}))
    return pd.concat(ranked, ignore_index=True)


def _matrix(rows: Rows, vocabulary: Vocabulary) -> sparse.csr_array:
    bounds, columns = vocabulary.encode(rows)
    arrays = np.ones(len(columns), np.float32), columns.view(np.int32), bounds.astype(np.int32)
    return sparse.csr_array(arrays, shape=(len(bounds) - 1, len(vocabulary)))
