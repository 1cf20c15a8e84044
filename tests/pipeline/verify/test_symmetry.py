from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pipeline.verify.answers import Answers
from pipeline.verify.statements import Statements
from pipeline.verify.symmetry import find_symmetric

ROWS = np.arange(12)


@pytest.mark.parametrize(
    ("heads", "tails", "tail_type", "reverse", "symmetric"),
    [
        (ROWS, ROWS + 20, 0, 5, True),
        (ROWS // 4, ROWS + 20, 0, 5, True),  # listed head by head
        (ROWS, ROWS + 20, 0, -5, False),
        (ROWS, ROWS + 20, 0, (1, -2), True),  # in the sentences, and in the bare statement
        (ROWS, ROWS + 20, 0, (1, -6), False),
        (ROWS, ROWS // 4 + 20, 0, 5, False),  # many to one
        (ROWS, ROWS + 20, 1, 5, False),
    ],
)
def test_symmetry_needs_the_verifier_s_word_and_nothing_against_it(heads, tails, tail_type, reverse, symmetric):
    candidates = pd.DataFrame({"head_type": 0, "tail_type": tail_type}, ROWS)
    training = SimpleNamespace(signatures=np.ones((1, 2, 2), bool), relations=["r"], candidates=candidates)
    data = SimpleNamespace(training=training, given=pd.DataFrame({"head": heads, "relation": 0, "tail": tails}))
    checked = pd.DataFrame({"row": ROWS, "relation": 0, "given": True, "log_odds": 5.0})

    def read(rows):
        return pd.DataFrame({"passage": "p", "head_words": "a", "tail_words": "b"}, rows)

    def verifier(checks):
        in_sentence, bare = np.broadcast_to(reverse, 2)
        log_odds = np.array([in_sentence if passage == "p" else bare for passage, _ in checks], float)
        return Answers(log_odds, np.zeros((len(checks), 1)))

    (found,) = find_symmetric(data, [Statements(["{head} r {tail}"])], checked, read, verifier)
    assert found.symmetric == symmetric
