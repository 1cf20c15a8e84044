"""Choose the feedback threshold p on held-out facts."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score

from kb.graph import is_hidden
from pipeline.label.matching import label
from pipeline.label.training_set import both_in_kb
from pipeline.learn.supervision import Supervision
from pipeline.model.systems import System

THRESHOLDS = (1.0, 0.9, 0.7, 0.5, 0.3)  # the cautious first, so that they win a tie
_HELD_OUT = 0.25


def tune_threshold(system: System, data: Supervision) -> float:
    """The threshold whose extractor best ranks facts that were held out from it and from the ranker."""
    assert system.feedback
    training, feedback = data.training, system.feedback
    held = is_hidden(data.given["head"].to_numpy(), data.given["tail"].to_numpy(), _HELD_OUT)
    rest = replace(data, given=data.given[~held])
    known, wanted = rest.index(rest.known), data.index(data.given[held])
    bags, signatures = training.bags, list(enumerate(training.signatures))
    judged = np.column_stack([label(bags, known, r, signature).raw for r, signature in signatures])
    judged &= both_in_kb(bags)[:, None]
    truth = np.column_stack([label(bags, wanted, r, signature).pos for r, signature in signatures])[judged]
    if not truth.any():
        return feedback.threshold
    ranking, features = system.rank(rest), data.features(system.extractor.features)

    def merit(threshold: float) -> float:
        added = feedback.clone(threshold=threshold).select(training, ranking)
        extractor, scorer = system.train(rest.with_feedback(added))
        best_of_bag = np.maximum.reduceat(scorer.probabilities(extractor, features), bags["start"])
        return average_precision_score(truth, best_of_bag[judged])

    return max(THRESHOLDS, key=merit)
