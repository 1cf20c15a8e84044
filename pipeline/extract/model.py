"""A trained model on disk: JSON, NumPy arrays and Parquet, none of which can run code when it is loaded."""

from __future__ import annotations

import json
import pkgutil
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from pipeline.label.candidates import Shard
from pipeline.link.lexicon import LEXICON

if TYPE_CHECKING:
    from pipeline.job.job import Job

FORMAT = 1
EXTRACTORS = {
    "CueExtractor": "pipeline.seeds.default",
    "KernelExtractor": "pipeline.seeds.svm",
    "MultiR": "pipeline.learn.multir",
    "MissingDataExtractor": "pipeline.learn.missing_data",
}


@dataclass
class Extractor(ABC):
    """What every learner returns. All fields are arrays, and the class is listed in `EXTRACTORS`."""

    thresholds: np.ndarray  # for each relation, the least score that is accepted

    @property
    def fact_precision(self) -> float:
        """The mean score that a relation's new facts must have, on top of each passing its threshold."""
        return 0.0

    def as_facts(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each pair's score for its relation, out of its row of `scores`, as evidence for a fact."""
        return scores[np.arange(len(scores)), relations].astype(np.float32)

    @abstractmethod
    def score(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The shard's candidates, and a score from 0 to 1 for each of them (rows) and each relation (columns)."""

    @abstractmethod
    def explain(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray) -> list[list[tuple[str, float]]]:
        """For each candidate, the few features that weighed most for its relation, in words, with their weights."""

    def restates(self, shard: Shard, pairs: np.ndarray) -> np.ndarray:
        """Which candidates are given facts under names that the linker took for other entities."""
        return np.zeros(len(pairs), bool)


def save_model(
    job: Job, out: Path, extractor: Extractor, relations: pd.DataFrame, feedback: pd.DataFrame, summary: dict
) -> None:
    """`relations` and `feedback` are rows for the tables of those names; `feedback` also has `head` and `tail`."""
    about = {"format": FORMAT, "extractor": type(extractor).__name__, "spacy_model": job.settings.spacy_model}
    (out / "model.json").write_text(json.dumps(about | {"summary": summary}), encoding="utf-8")
    np.savez(out / "extractor.npz", **{field.name: getattr(extractor, field.name) for field in fields(extractor)})
    relations.assign(threshold=extractor.thresholds).to_parquet(out / "relations.parquet", index=False)
    feedback.to_parquet(out / "feedback.parquet", index=False)
    shutil.copy(job.folder("mentions") / LEXICON, out)
    shutil.copy(job.folder("kb") / "entities.parquet", out)


class Model:
    """A model's folder, read as needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / "model.json").is_file():
            raise IrmieError("the trained model is missing", "Run the training again with this --workdir.", folder)
        self.about = json.loads((folder / "model.json").read_bytes())
        if self.about["format"] > FORMAT:
            raise IrmieError("a newer irmie wrote this model", "Upgrade irmie.", folder)

    @staticmethod
    @lru_cache(maxsize=1)  # a path never gets other contents
    def load(folder: Path) -> Model:
        return Model(folder)

    @cached_property
    def extractor(self) -> Extractor:
        kind = self.about["extractor"]
        with np.load(self.folder / "extractor.npz") as arrays:
            return pkgutil.resolve_name(f"{EXTRACTORS[kind]}:{kind}")(**arrays)

    @cached_property
    def types(self) -> tuple[str, ...]:
        with np.load(self.folder / LEXICON) as arrays:
            return tuple(arrays["types"].tolist())

    def table(self, name: str) -> pd.DataFrame:
        """`relations`, `feedback` or `entities`."""
        return pd.read_parquet(self.folder / f"{name}.parquet")

    def thresholds(self, accept_score: float | None) -> np.ndarray:
        own = self.table("relations")["threshold"].to_numpy(np.float32)
        return own if accept_score is None else np.full_like(own, accept_score)
