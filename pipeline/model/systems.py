"""The systems that `--system` names: the estimators, the feedback and the scorer that each puts together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from pipeline.learn.bag_regression import BagRegression
from pipeline.learn.document_model import DocumentModel
from pipeline.learn.estimator import Estimator
from pipeline.learn.feedback import Feedback
from pipeline.learn.multir import MultiR
from pipeline.learn.ranker import PassageRanker
from pipeline.learn.supervision import Supervision
from pipeline.score.calibrated import CalibratedScorer
from pipeline.score.scorer import PlainScorer, Scorer
from pipeline.score.verified import VerifiedScorer
from pipeline.seeds.cue_extractor import CueExtractor
from pipeline.seeds.scorer import SeedScorer
from pipeline.seeds.svm import KernelExtractor
from pipeline.verify.choice import StatementChooser
from pipeline.verify.final_check import FinalCheck
from pipeline.verify.loop import FeedbackLoop
from pipeline.verify.student import Student

_BOOLEANS = {"true": True, "false": False}


@dataclass(frozen=True)
class System:
    """Its parts are never fitted themselves: each use fits a clone."""

    extractor: Estimator
    scorer: Scorer
    feedback: Feedback | None = None
    ranker: Estimator | None = None  # for feedback; the extractor, if there is no other
    # With a verifier.
    chooser: StatementChooser | None = None
    loop: FeedbackLoop | None = None
    student: Student | None = None
    final_check: FinalCheck | None = None
    documents: DocumentModel | None = None

    @property
    def feature_sets(self) -> list[str]:
        return sorted({part.features for part in (self.extractor, self.ranker) if part})

    def rank(self, data: Supervision) -> pd.DataFrame:
        """Learn the ranker, and score the bags of RAW with it."""
        assert self.feedback
        ranker, scorer = self._fit(self.ranker or self.extractor, data)
        features = data.features(ranker.features)
        return self.feedback.rank(data, lambda rows: scorer.probabilities(ranker, features[rows]))

    def can_learn(self, data: Supervision) -> np.ndarray:
        """For each relation, whether the extractor finds enough evidence for it. With many facts, one epoch shows."""
        assert isinstance(self.extractor, BagRegression)
        return self.extractor.clone(epochs=1).fit(data).supported_

    def log_odds(self, data: Supervision) -> np.ndarray:
        """Learn the extractor, and score all training candidates with it: NaN for a relation that it cannot learn."""
        extractor, scorer = self.train(data)
        return np.where(extractor.supported_, scorer.log_odds(extractor, data.features(extractor.features)), np.nan)

    def train(self, data: Any) -> tuple[Any, Any]:
        """The fitted extractor and scorer."""
        return self._fit(self.extractor, data)

    def _fit(self, estimator: Estimator, data: Any) -> tuple[Any, Any]:
        fitted = estimator.clone().fit(data)
        return fitted, self.scorer.clone().fit(fitted, data)

    def with_parameters(self, parameters: Sequence[tuple[str, str]]) -> System:
        """From pairs such as ("extractor.penalty", "5")."""
        system = self
        for name, text in parameters:
            known = {
                f"{role}.{parameter}": value
                for role, part in vars(system).items()
                if part
                for parameter, value in part.get_params().items()
                if not isinstance(value, str)
            }
            if name not in known:
                raise IrmieError(f"this system has no {name!r}", f"It has {', '.join(known)}.", "--parameters")
            role, _, parameter = name.partition(".")
            changed = getattr(system, role).clone(**{parameter: _parse(text, known[name], name)})
            system = replace(system, **{role: changed})
        return system


def _parse(text: str, default: Any, name: str) -> Any:
    try:
        return _BOOLEANS[text.lower()] if isinstance(default, bool) else type(default)(text)
    except KeyError, ValueError:
        raise IrmieError(f"{name} cannot be {text!r}", f"Give a value like {default}.", "--parameters") from None


FACT_SYSTEMS = {
    "default": System(BagRegression(), CalibratedScorer(), Feedback(threshold=0.95, cautious=True)),
    "multir": System(MultiR(), PlainScorer()),
    "irmie": System(MultiR(), PlainScorer(), Feedback(), PassageRanker()),
    "multirlex": System(MultiR(features="mintz+passage"), PlainScorer()),
    "irmielex": System(MultiR(features="mintz+passage"), PlainScorer(), Feedback(), PassageRanker()),
}
VERIFIED_FACT_SYSTEM = System(
    BagRegression(),
    VerifiedScorer(),
    chooser=StatementChooser(),
    loop=FeedbackLoop(),
    student=Student(),
    final_check=FinalCheck(),
    documents=DocumentModel(),
)
SEED_SYSTEMS = {
    "default": System(CueExtractor(), SeedScorer()),
    "ssk-mil": System(KernelExtractor(), SeedScorer()),
    "ssk-t1": System(KernelExtractor(weigh_words=True), SeedScorer()),
    "bw-mil": System(KernelExtractor(words_only=True), SeedScorer()),
}
VERIFIED_SEED_SYSTEM = replace(SEED_SYSTEMS["default"], chooser=StatementChooser(), final_check=FinalCheck())
