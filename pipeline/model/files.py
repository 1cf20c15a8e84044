"""A model on disk: JSON, NumPy arrays and Parquet, none of which can run code when it is loaded."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from pipeline.features.versions import FEATURE_VERSIONS
from pipeline.learn.estimator import Storable
from pipeline.link.lexicon import Lexicon
from pipeline.model.format_1 import upgrade
from pipeline.model.model import TrainedModel
from pipeline.model.systems import FACT_SYSTEMS, SEED_SYSTEMS, VERIFIED_FACT_SYSTEM
from pipeline.verify.final_check import Verification

FORMAT = 2
_TRAIN_AGAIN = "Run the training again with this --workdir."
_TABLES = ("entities", "relations", "feedback")
_PARTS = ("extractor", "scorer")
_CLASSES = {
    type(part).__name__: type(part)
    for system in (*FACT_SYSTEMS.values(), *SEED_SYSTEMS.values(), VERIFIED_FACT_SYSTEM)
    for part in (system.extractor, system.scorer)
}


def save_model(model: TrainedModel, folder: Path) -> None:
    about: dict[str, Any] = {"format": FORMAT, "spacy_model": model.spacy_model, "summary": model.summary}
    about["features"] = {name: FEATURE_VERSIONS[name] for name in model.extractor.features.split("+")}
    if model.verification:
        about["verification"] = model.verification.to_json()
        if model.verification.student:
            np.savez(folder / "student.npz", allow_pickle=False, **model.verification.student.arrays())
    for name in _PARTS:
        part: Storable = getattr(model, name)
        about[name] = {"class": type(part).__name__, "parameters": part.get_params()}
        np.savez(folder / f"{name}.npz", allow_pickle=False, **part.arrays())
    (folder / "model.json").write_text(json.dumps(about), encoding="utf-8")
    model.lexicon.save(folder / "lexicon.npz")
    for name in _TABLES:
        getattr(model, name).to_parquet(folder / f"{name}.parquet", index=False)


@lru_cache(maxsize=1)  # a worker asks for each shard, and a path never gets other contents
def load_model(folder: Path) -> TrainedModel:
    """Reads it whole, so that it outlives its folder."""
    if not (folder / "model.json").is_file():
        raise IrmieError("the trained model is missing", _TRAIN_AGAIN, folder)
    try:
        return _read_model(folder)
    except (FileNotFoundError, EOFError, KeyError, ValueError, BadZipFile) as error:
        raise IrmieError("the trained model is damaged", _TRAIN_AGAIN, folder) from error


def _read_model(folder: Path) -> TrainedModel:
    about = json.loads((folder / "model.json").read_bytes())
    if about["format"] > FORMAT:
        raise IrmieError("a newer irmie wrote this model", "Upgrade irmie.", folder)
    arrays = {name: _read_arrays(folder / f"{name}.npz") for name in ("extractor", "lexicon")}
    if about["format"] == 1:
        about, arrays = upgrade(about, arrays)
    else:
        arrays["scorer"] = _read_arrays(folder / "scorer.npz")
    _check_features(about["features"], folder)
    parts: dict[str, Any] = {
        name: _CLASSES[about[name]["class"]](**about[name]["parameters"]).restore(arrays[name]) for name in _PARTS
    }
    parts |= {name: pd.read_parquet(folder / f"{name}.parquet") for name in _TABLES}
    if "verification" in about:
        parts["verification"] = Verification.from_json(about["verification"])
        if student := parts["verification"].student:
            student.restore(_read_arrays(folder / "student.npz"))
    lexicon = Lexicon(**arrays["lexicon"])
    return TrainedModel(spacy_model=about["spacy_model"], summary=about["summary"], lexicon=lexicon, **parts)


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


def _check_features(versions: dict[str, int], folder: Path) -> None:
    for name, version in versions.items():
        if FEATURE_VERSIONS.get(name) != version:
            cause = f"the model needs version {version} of the {name!r} features, which this irmie does not have"
            raise IrmieError(cause, "Use the irmie that trained it, or run the training again.", folder)
