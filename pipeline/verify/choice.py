"""Choose a relation's statement by how well it parts the given facts from reversed and other pairs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.learn.estimator import Storable
from pipeline.verify.answers import Verifier
from pipeline.verify.drafting import as_the_text_has_it, from_name
from pipeline.verify.passages import turned
from pipeline.verify.statements import Statements, check, fill

_MIN_FACTS = 5  # with fewer sentences to go by, the name decides
_NO = -3.0  # log odds below this are all the same "no", and their order counts for nothing
_IMPLIES, _IS_IMPLIED = 0.0, -1.5  # the least log odds between a wording and the name, for them to mean the same
_NAMES = "Alice", "Robert"


class Trial(NamedTuple):
    """What one relation's statements are tried on. Both tables have PASSAGE_COLUMNS, the most useful rows first."""

    name: str
    written: list[str]  # by the user
    facts: pd.DataFrame  # sentences of given facts, each with its `wording`
    others: pd.DataFrame  # sentences of other pairs
    reversible: bool  # whether a head could also be a tail
    symmetric: bool  # as far as the KB shows
    tail_kind: str = ""  # the kind of value that all tails are, if there is one


@dataclass(eq=False)
class StatementChooser(Storable):
    """The user's own statements stand. Otherwise the relation's name says what is meant, and the facts say how best.

    The matched sentences' own wordings compete only if they mean the same as the name, or if the name does not fit
    the facts, as a code does not. For they may mostly say something else: a firm's founders also work for it.

    wordings: how many of the commonest wordings are drafts.
    min_uses: how many sentences must have a wording for it to compete with a name. Any wording fits its own sentence.
    facts: how many facts' sentences each draft is tried on. As many other pairs are, and half as many reversed.
    first_facts: all drafts are first tried on so many. Those go on that have half the lead they need. If none has, and
        the likeliest clearly fits, that settles it.
    tie: a draft must lead the likeliest by this over √facts, in merit, which is the area under the ROC curve.
    min_merit: a draft with less does not fit the facts.
    name_lead: how much more a wording needs to replace a name that does not fit.
    """

    wordings: int = 5
    min_uses: int = 3
    facts: int = 40
    first_facts: int = 14
    tie: float = 0.45
    min_merit: float = 0.6
    name_lead: float = 0.2

    def choose(self, trial: Trial, verifier: Verifier) -> Statements:
        return Statements(trial.written or self._best_draft(trial, verifier), trial.symmetric)

    def _best_draft(self, trial: Trial, verifier: Verifier) -> list[str]:
        named = as_the_text_has_it(from_name(trial.name, trial.tail_kind), trial.facts["wording"])
        if len(trial.facts) < _MIN_FACTS:
            return named[:1]
        counts = trial.facts.loc[trial.facts["wording"] != "", "wording"].value_counts()
        if named:
            counts = counts[counts >= self.min_uses]
        wordings, best, merit = list(counts.index[: self.wordings]), "", 0.0
        if named:
            synonyms = [wording for wording in wordings if _mean_the_same(wording, named, verifier)]
            best, merit = self._contest([*named, *synonyms], trial, verifier)
        if merit < self.min_merit and wordings:
            wording, its_merit = self._contest(wordings, trial, verifier)
            if its_merit >= self.min_merit + (self.name_lead if named else 0):
                best = wording
        return [best] if best else []

    def _contest(self, drafts: list[str], trial: Trial, verifier: Verifier) -> tuple[str, float]:
        """The first draft or, if another clearly beats it, the best. And its merit."""
        margin = self._margin(min(self.facts, len(trial.facts)))
        early = _merits(drafts, trial, self.first_facts, verifier)
        rivals = [draft for draft, merit in zip(drafts, early, strict=True) if merit > early[0] + margin / 2]
        if not rivals and early[0] >= self.min_merit + self._margin(self.first_facts):
            return drafts[0], early[0]
        finalists = [drafts[0], *rivals]
        merits = _merits(finalists, trial, self.facts, verifier)
        best = int(merits.argmax()) if merits.max() > merits[0] + margin else 0
        return finalists[best], merits[best]

    def _margin(self, facts: int) -> float:
        return self.tie / facts**0.5


def _merits(drafts: list[str], trial: Trial, size: int, verifier: Verifier) -> np.ndarray:
    """On the sentences of so many facts."""
    facts, wrong = trial.facts[:size], [trial.others[:size]]
    if trial.reversible and not trial.symmetric:
        wrong.append(turned(facts[: size // 2]))
    passages = pd.concat([facts, *wrong])
    log_odds, _ = check(verifier, pd.concat([passages] * len(drafts)), np.repeat(drafts, len(passages)).tolist())
    return np.array([_merit(own[: len(facts)], own[len(facts) :]) for own in np.split(log_odds, len(drafts))])


def _merit(right: np.ndarray, wrong: np.ndarray) -> float:
    """The chance that a fact's sentence scores above another or, if there is no other, above even odds."""
    right, wrong = np.maximum(right, _NO), np.maximum(wrong if len(wrong) else 0, _NO)
    return float((np.sign(right[:, None] - wrong).mean() + 1) / 2)


def _mean_the_same(wording: str, named: list[str], verifier: Verifier) -> bool:
    ours, theirs = fill(wording, *_NAMES), [fill(statement, *_NAMES) for statement in named]
    both_ways = [*((ours, one) for one in theirs), *((one, ours) for one in theirs)]
    forth, back = np.split(verifier(both_ways).log_odds, 2)
    return bool(((forth > _IMPLIES) & (back > _IS_IMPLIED)).any())
