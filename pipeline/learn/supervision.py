"""Distant supervision: the training candidates, and the facts that label them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kb.graph import with_mirrors
from kb.knowledge import KnowledgeBase
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.matching import FactIndex
from pipeline.label.training_set import TrainingSet
from pipeline.link.identity import entities_of

TRIPLE = ["head", "relation", "tail"]


def no_facts(**columns: type) -> pd.DataFrame:
    return pd.DataFrame({name: np.zeros(0, kind) for name, kind in (dict.fromkeys(TRIPLE, int) | columns).items()})


@dataclass(frozen=True)
class Supervision:
    """What a ranker or an extractor learns from. Facts are integer `head`, `relation` and `tail`."""

    training: TrainingSet
    features: Callable[[str], FeatureMatrix]  # of the candidates, by the name of the feature sets
    syntax: pd.DataFrame  # of the candidates, as `describe_syntax` gives it
    given: pd.DataFrame
    decisions: pd.DataFrame = field(default_factory=lambda: no_facts(accepted=bool))
    feedback: pd.DataFrame = field(default_factory=lambda: no_facts(score=float))
    # What a verifier adds. For each candidate (`row`) and `relation` that it read, the chance that it is `stated`.
    checked: pd.DataFrame | None = None
    allows_hedges: np.ndarray | None = None  # for each relation, whether a plan or a guess counts. By default all do
    wanted: Collection[int] | None = None  # if given, a learner need not learn any other relation

    def instructive(self, relation: int) -> np.ndarray:
        """The candidates to learn a relation from: those that assert something, and each sentence of a bag once."""
        usable = ~self.syntax["denied"].to_numpy() & ~self.training.candidates["is_repeat"].to_numpy()
        strict = self.allows_hedges is not None and not self.allows_hedges[relation]
        return usable & ~self.syntax["hedged"].to_numpy() if strict else usable

    @property
    def known(self) -> pd.DataFrame:
        """The facts that the user gave or accepted."""
        return pd.concat([self.given, self.decisions.loc[self.decisions["accepted"], TRIPLE]])

    @cached_property
    def mirrored_facts(self) -> FactIndex:
        """The known facts, with their mirrors and inverses."""
        return self.index(self.known, mirrored=True)

    def index(self, facts: pd.DataFrame, mirrored: bool = False) -> FactIndex:
        facts = with_mirrors(facts, self.training.structure.inverse) if mirrored else facts
        return FactIndex.of(facts, len(self.training.relations))

    def with_feedback(self, feedback: pd.DataFrame) -> Supervision:
        """The expanded KB (step 4 of Xu et al., Figure 2). It takes in no fact that the user has rejected."""
        rejected = pd.MultiIndex.from_frame(self.decisions.loc[~self.decisions["accepted"], TRIPLE])
        return replace(self, feedback=feedback[~pd.MultiIndex.from_frame(feedback[TRIPLE]).isin(rejected)])


def number_decisions(decisions: Sequence[Sequence[str]], kb: KnowledgeBase) -> pd.DataFrame:
    """Rows of (head_id, relation, tail_id, verdict) as integers and `accepted`, for the relations of the KB."""
    table = pd.DataFrame(decisions, columns=[*TRIPLE, "verdict"], dtype="str")
    table = table[table["relation"].isin(kb.relations)]
    numbered = pd.DataFrame({side: entities_of(table[side], kb.entities["id"]) for side in ("head", "tail")})
    numbered["relation"] = pd.Index(kb.relations).get_indexer(table["relation"])
    return numbered.assign(accepted=(table["verdict"] == "accept").to_numpy())
