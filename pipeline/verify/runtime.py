"""Run an entailment model. DeBERTa-v3 on a CPU needs only ONNX Runtime; any other model, or a GPU, needs PyTorch."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from scipy.special import logsumexp

from kb.atomic import atomically
from kb.errors import IrmieError
from pipeline.code_digest import code_digest, digest
from pipeline.hub import onnx_session
from pipeline.verify.source import VerifierFiles, provide_verifier

Check = tuple[str, str]  # a passage, and a statement
Logits = Callable[[Sequence[Check]], np.ndarray]

MAX_TOKENS = 256
_BATCH = 32


def run_checks(name: str, checks: Sequence[Check]) -> np.ndarray:
    """The log odds that each passage entails its statement."""
    if not checks:
        return np.zeros(0, np.float32)
    label, logits_of = _load(name)
    logits = logits_of(checks)
    return (logits[:, label] - logsumexp(np.delete(logits, label, axis=1), axis=1)).astype(np.float32)


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[int, Logits]:
    from pipeline.verify.deberta import is_deberta_v3

    files = provide_verifier(name)
    has_files = all((files.folder / file).is_file() for file in ("model.safetensors", "tokenizer.json"))
    quick = is_deberta_v3(files.config) and has_files and not _has_gpu()
    return files.entailment_label, _with_onnx(files) if quick else with_transformers(files)


def _has_gpu() -> bool:
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers")):
        return False  # without the seconds that importing PyTorch takes
    import torch

    return torch.cuda.is_available()


def _with_onnx(files: VerifierFiles) -> Logits:
    from tokenizers import Tokenizer

    graph = user_cache_path("irmie") / "verifiers" / f"{digest(files.version, code_digest(_convert.__code__))}.onnx"
    if not graph.is_file():
        graph.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(graph.with_suffix(".lock")):
            if not graph.is_file():
                with atomically(graph) as scratch:
                    _convert(files, scratch)
    session = onnx_session(graph)
    tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return lambda checks: np.vstack([session.run(None, {"ids": tokenizer.encode(*check).ids})[0] for check in checks])


def _convert(files: VerifierFiles, out: Path) -> None:
    from pipeline.verify.deberta import convert

    convert(files.folder, out)


def with_transformers(files: VerifierFiles) -> Logits:
    try:
        import torch
        import transformers
    except ImportError:
        remedy = "Install it in irmie's folder with `pip install '.[transformers]'`, or choose a DeBERTa-v3 model."
        raise IrmieError("this verifier needs PyTorch", remedy, files.folder) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(files.folder, use_safetensors=True)
    except (OSError, ValueError) as error:
        cause = f"it cannot be loaded: {str(error).splitlines()[0]}"
        raise IrmieError(cause, "Choose an entailment model that has safetensors weights.", files.folder) from error
    model.to(device).eval()

    def logits(checks: Sequence[Check]) -> np.ndarray:
        order = np.argsort(
            [len(passage) for passage, _ in checks], kind="stable"
        )  # so that a batch needs little padding
        parts = []
        for start in range(0, len(order), _BATCH):
            passages, statements = map(list, zip(*(checks[row] for row in order[start : start + _BATCH]), strict=True))
            batch = tokenizer(
                passages, statements, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            with torch.inference_mode():
                parts.append(model(**batch.to(device)).logits.float().cpu().numpy())
        return np.vstack(parts)[np.argsort(order)]

    return logits
