"""A knowledge base in memory: the paper's E, R and Δ as integer columns."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class KnowledgeBase:
    """Entities and distinct facts, both sorted, so that the order of the input rows changes nothing.

    entities: `id`, `name`, `type` ("" if unknown).
    aliases:  `entity` (a row of `entities`), `alias`.
    facts:    `head`, `tail` (rows of `entities`), `relation` (categorical, with sorted categories).
    """

    entities: pd.DataFrame
    aliases: pd.DataFrame
    facts: pd.DataFrame

    @property
    def relations(self) -> list[str]:
        return list(self.facts["relation"].cat.categories)

    def save(self, folder: Path) -> None:
        for name, table in vars(self).items():
            table.to_parquet(folder / f"{name}.parquet", index=False)

    @classmethod
    def load(cls, folder: Path) -> KnowledgeBase:
        return cls(*(pd.read_parquet(folder / f"{name}.parquet") for name in ("entities", "aliases", "facts")))
