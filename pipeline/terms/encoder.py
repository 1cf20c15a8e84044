"""The meaning of a phrase as a vector, from all-MiniLM-L6-v2 (Reimers and Gurevych 2019)."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kb.errors import IrmieError
from pipeline.hub import fetch, fetched_folder, onnx_session

WIDTH = 384
_NAME, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_GRAPH, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_BATCH, _MAX_TOKENS = 64, 32


def provide_encoder() -> Path:
    try:
        return fetched_folder(_NAME, _REVISION) or fetch(_NAME, _REVISION, [_GRAPH, _TOKENIZER])
    except Exception as error:
        cause = "this model finds new names of your own types, and could not be fetched from the Hugging Face hub"
        raise IrmieError(cause, "Check the connection, or run with --verifier none.", _NAME) from error


def embed(phrases: Sequence[str]) -> np.ndarray:
    """A row of length 1 for each phrase."""
    vectors = np.zeros((len(phrases), WIDTH), np.float32)
    if not len(phrases):
        return vectors
    session, tokenizer = _load()
    ids = [tokenizer.encode(phrase).ids for phrase in phrases]
    lengths = np.array(list(map(len, ids)))
    for length in np.unique(lengths):  # so that no batch needs padding
        rows = np.flatnonzero(lengths == length)
        for start in range(0, len(rows), _BATCH):
            batch = np.array([ids[row] for row in rows[start : start + _BATCH]])
            inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
            vectors[rows[start : start + _BATCH]] = session.run(None, inputs)[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def _load() -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    folder = provide_encoder()
    tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return onnx_session(folder / _GRAPH), tokenizer
