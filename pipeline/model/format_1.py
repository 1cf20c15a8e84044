"""Read a model of format 1, which release 0.1.0 wrote, as one of format 2. Its files are left as they are.

Format 1 kept the scorer's arrays with the extractor's, and had no parameters: they were today's defaults.
"""

from typing import Any, NamedTuple

import numpy as np

Arrays = dict[str, np.ndarray]
_LINEAR_FEATURES = {1: "fine", 2: "mintz", 6: "mintz+passage"}


class _Parts(NamedTuple):
    features: str
    extractor: str
    parameters: dict[str, Any]
    extractor_arrays: Arrays
    scorer: str
    scorer_arrays: Arrays


def upgrade(about: dict[str, Any], arrays: dict[str, Arrays]) -> tuple[dict[str, Any], dict[str, Arrays]]:
    read = {"MissingDataExtractor": _default, "MultiR": _multir, "CueExtractor": _cues, "KernelExtractor": _kernel}
    parts = read[about["extractor"]](arrays["extractor"])
    described = {
        "features": dict.fromkeys(parts.features.split("+"), 1),
        "extractor": {"class": parts.extractor, "parameters": parts.parameters},
        "scorer": {"class": parts.scorer, "parameters": {}},
    }
    upgraded = {
        "extractor": {f"{name}_": array for name, array in parts.extractor_arrays.items()},
        "scorer": {f"{name}_": array for name, array in parts.scorer_arrays.items()},
        "lexicon": {name.replace("clue_", "feature_"): array for name, array in arrays["lexicon"].items()},
    }
    return about | described, upgraded


def _linear(old: Arrays) -> Arrays:
    """The weights had a first, empty row for unknown features."""
    indices = {"relations": old["labels"].astype(np.int32), "bounds": old["bounds"][1:].astype(np.int32)}
    return old | indices | {"supported": old["signatures"].max(axis=(1, 2))}


def _default(old: Arrays) -> _Parts:
    """The calibration was multiplied into the weights."""
    calibrated = old | {"slopes": np.ones_like(old["biases"]), "offsets": np.zeros_like(old["biases"])}
    return _Parts("fine", "BagRegression", {}, _linear(old), "CalibratedScorer", calibrated)


def _multir(old: Arrays) -> _Parts:
    features = _LINEAR_FEATURES[int(old["feature_sets"])]
    arrays = _linear(old) | {"biases": np.zeros(len(old["thresholds"]), np.float32)}
    return _Parts(features, "MultiR", {"features": features}, arrays, "PlainScorer", old)


def _cues(old: Arrays) -> _Parts:
    """The hashes were in no order, and the first weight was for unknown features."""
    order = np.argsort(old["hashes"])
    arrays = old | {"hashes": old["hashes"][order], "weights": old["weights"][1:][order]}
    return _Parts("cues", "CueExtractor", {}, arrays, "SeedScorer", old)


def _kernel(old: Arrays) -> _Parts:
    return _Parts("words", "KernelExtractor", {"words_only": bool(old["words_only"])}, old, "SeedScorer", old)
