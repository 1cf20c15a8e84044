import numpy as np
import pytest
from scipy.special import expit, logit

from pipeline.label.pairing import find_candidates
from pipeline.score.consistency import weigh_rivals

TEXT = "Maria Tolland met Henrik Vance in Oslo and Leeds. Harbex Systems hired Maria Tolland in Oslo."


def test_a_score_loses_a_share_of_each_rivals_lead(shard_of):
    candidates = find_candidates(shard_of([TEXT], {})[0])
    random = np.random.default_rng(0)
    scores = random.uniform(0.03, 0.99, (len(candidates), 3)) * (random.random((len(candidates), 3)) < 0.6)
    scores[0] = 0.01, 0.005, 0  # negligible, so left as it is
    tails = list(zip(candidates.sentence, candidates.entities[1], strict=True))

    expected = scores.copy()
    for row, relation in np.argwhere(scores > 0.02):
        same_tail, own = scores[[tail == tails[row] for tail in tails]], logit(scores[row, relation])
        of_pair, of_tail = (max(logit(rivals.max()), 0) for rivals in (scores[row], same_tail))
        lost = 0.4 * (logit(same_tail[:, relation].max()) - own) + 0.3 * (of_tail - of_pair)
        expected[row, relation] = expit(own - lost - 0.9 * max(of_pair - max(own, 1.5), 0))
    assert len(candidates) > 10
    assert weigh_rivals(candidates, scores, 0.4, 0.9, 0.3, 1.5) == pytest.approx(expected, abs=1e-5)
