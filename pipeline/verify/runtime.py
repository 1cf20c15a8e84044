"""Run an entailment model. DeBERTa-v3 on a CPU needs only ONNX Runtime; any other model, or a GPU, needs PyTorch."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from scipy.special import logsumexp

from kb.atomic import atomically
from kb.errors import IrmieError
from pipeline.code_digest import code_digest, digest
from pipeline.hub import onnx_session
from pipeline.verify.answers import NO_ANSWERS, Answers, Check
from pipeline.verify.gpu import has_gpu
from pipeline.verify.source import VerifierFiles, provide_verifier

# From checks and a number of threads to the logits, and the vectors of `Answers`.
Model = Callable[[Sequence[Check], int], tuple[np.ndarray, np.ndarray]]

MAX_TOKENS = 256
_BATCH = 32


def answer(name: str, checks: Sequence[Check], threads: int = 1) -> Answers:
    """Workers each use one thread. A check that is asked twice is made once."""
    if not checks:
        return NO_ANSWERS
    label, model = _load(name)
    distinct: dict[Check, int] = {}
    rows = [distinct.setdefault(check, len(distinct)) for check in checks]
    logits, vectors = model(list(distinct), threads)
    log_odds = logits[:, label] - logsumexp(np.delete(logits, label, axis=1), axis=1)
    return Answers(log_odds.astype(np.float32), vectors.astype(np.float16)).take(np.array(rows))


def _statement_vector(states: np.ndarray, parts: list[int | None]) -> np.ndarray:
    """The mean of the statement's tokens. `parts` is 0 for a token of the passage, and 1 for one of the statement."""
    own = states[[part == 1 for part in parts]]
    return own.sum(axis=0) / max(len(own), 1)


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[int, Model]:
    from pipeline.verify.deberta import is_deberta_v3

    files = provide_verifier(name)
    has_files = all((files.folder / file).is_file() for file in ("model.safetensors", "tokenizer.json"))
    quick = is_deberta_v3(files.config) and has_files and not has_gpu()
    return files.entailment_label, _with_onnx(files) if quick else with_transformers(files)


def _with_onnx(files: VerifierFiles) -> Model:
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

    def read(check: Check) -> tuple[np.ndarray, np.ndarray]:
        tokens = tokenizer.encode(*check)
        logits, states = session.run(None, {"ids": tokens.ids})
        return logits, _statement_vector(states, tokens.sequence_ids)

    def run(checks: Sequence[Check], threads: int) -> tuple[np.ndarray, np.ndarray]:
        with ThreadPoolExecutor(threads) as pool:
            logits, vectors = zip(*pool.map(read, checks), strict=True)
        return np.vstack(logits), np.vstack(vectors)

    return run


def _convert(files: VerifierFiles, out: Path) -> None:
    from pipeline.verify.deberta import convert

    convert(files.folder, out)


def with_transformers(files: VerifierFiles) -> Model:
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

    def run(checks: Sequence[Check], threads: int) -> tuple[np.ndarray, np.ndarray]:
        """PyTorch has threads of its own."""
        lengths = [len(passage) for passage, _ in checks]
        order = np.argsort(lengths, kind="stable")  # so that a batch needs little padding
        logits, vectors = [], []
        for start in range(0, len(order), _BATCH):
            passages, statements = map(list, zip(*(checks[row] for row in order[start : start + _BATCH]), strict=True))
            batch = tokenizer(
                passages, statements, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            with torch.inference_mode():
                output = model(**batch.to(device), output_hidden_states=True)
            layers = output["decoder_hidden_states" if model.config.is_encoder_decoder else "hidden_states"]
            states = layers[-2].float().cpu().numpy()
            logits.append(output.logits.float().cpu().numpy())
            vectors += [_statement_vector(own, batch.sequence_ids(row)) for row, own in enumerate(states)]
        back = np.argsort(order)
        return np.vstack(logits)[back], np.vstack(vectors)[back]

    return run
