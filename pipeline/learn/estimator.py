"""The contract of every ranker and extractor. It is scikit-learn's, over candidates.

- The constructor only stores parameters. They are the fields of a dataclass, and its docstring describes each.
- `fit` learns, and returns self. What it learns are arrays whose names end in an underscore.
- `predict_proba` gives a number from 0 to 1 for each candidate and relation.

An estimator does not decide what is accepted. A scorer of `pipeline.score` does that.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from pipeline.data.candidates import Candidates
from pipeline.features.featuriser import Reasons


def learned() -> Any:
    """Declare an array that `fit` sets."""
    return field(init=False, repr=False)


@dataclass(eq=False)
class Storable:
    """Parameters and learned arrays: all that a stored model keeps of an object."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.init}

    def clone(self, **changes: Any) -> Self:
        """An unfitted copy."""
        return type(self)(**self.get_params() | changes)

    def arrays(self) -> dict[str, np.ndarray]:
        return {one.name: np.asarray(getattr(self, one.name)) for one in fields(self) if not one.init}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        """Take what `arrays` gave, in place of fitting."""
        for one in fields(self):
            if not one.init:
                setattr(self, one.name, arrays[one.name])
        return self


class Estimator[Data](Storable, ABC):
    """`Data` is what it learns from."""

    features: str  # the sets that it reads, as in `FEATURE_VERSIONS`, joined by +

    @abstractmethod
    def fit(self, data: Data) -> Self:
        """The same data and parameters give the same result."""

    @abstractmethod
    def predict_proba(self, candidates: Candidates) -> np.ndarray:
        """One row a candidate and one column a relation. A row does not depend on the other candidates."""

    @abstractmethod
    def explain(self, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        """For each candidate, the few features that weighed most for its relation."""
