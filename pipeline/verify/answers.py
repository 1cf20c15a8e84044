"""What the verifier is asked, and what it answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

Check = tuple[str, str]  # a passage, and a statement


class Answers(NamedTuple):
    """One row a check."""

    log_odds: np.ndarray  # that the passage entails the statement
    # How the model sees the statement in the light of the passage: the mean of its tokens before the last layer.
    # That holds more than the log odds do, such as why a statement is only nearly true.
    vectors: np.ndarray

    def take(self, rows: np.ndarray) -> Answers:
        return Answers(self.log_odds[rows], self.vectors[rows])

    def improved(self, rows: np.ndarray, others: Answers) -> Answers:
        """With the other answers for these rows, where their log odds are higher."""
        if not (higher := others.log_odds > self.log_odds[rows]).any():
            return self
        log_odds, vectors = self.log_odds.copy(), self.vectors.copy()
        log_odds[rows[higher]], vectors[rows[higher]] = others.take(higher)
        return Answers(log_odds, vectors)


NO_ANSWERS = Answers(np.zeros(0, np.float32), np.zeros((0, 0), np.float16))
Verifier = Callable[[Sequence[Check]], Answers]
