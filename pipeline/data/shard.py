"""A shard: some documents, annotated and linked. It is the unit of parallel work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from pipeline.data.mentions import Mentions
from pipeline.data.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Shard:
    """What learners and extractors read."""

    tokens: Tokens
    mentions: Mentions
    types: tuple[str, ...]  # the name of each type of mention

    @cached_property
    def sentence(self) -> np.ndarray:
        """The sentence of each mention."""
        return self.tokens.sentence[self.mentions.first]

    @cached_property
    def type_fits(self) -> np.ndarray:
        """How well each mention (row) fits each type (column), from 0 to 1."""
        return self.mentions.fits(len(self.types))


class ShardFiles(NamedTuple):
    """A shard on disk. Workers are sent this, and not the shard."""

    text: Path
    tokens: Path
    mentions: Path
    types: tuple[str, ...]

    def load(self) -> Shard:
        return Shard(Tokens.load(self.tokens), Mentions.load(self.mentions), self.types)


class MapShards(Protocol):
    """Gives `function(*call)` for each call, in order, perhaps from other processes or machines."""

    def __call__[Result](
        self, function: Callable[..., Result], calls: Sequence[tuple], description: str
    ) -> Iterator[Result]:
        """The description labels a progress bar."""
        ...
