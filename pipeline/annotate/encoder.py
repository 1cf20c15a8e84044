"""A quicker forward pass for the convolutional encoder of spaCy's small pipelines, with the same weights.

Each distinct word of a batch is embedded once, a convolution takes a third fewer products (see `convolution`), and
maxout, layer norm and residual are one loop.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from pipeline.annotate.convolution import block_rows, convolve, paired_weights
from pipeline.compiled import compiled
from pipeline.data.arrays import ranges

Layer = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # weights, bias, gain, shift
_PIECES = 3


def speed_up(nlp: Language) -> None:
    """Swap the encoder in wherever the pipeline has the architecture that it implements."""
    for name, component in nlp.pipeline:
        settings = nlp.get_pipe_config(name).get("model") or {}
        if _fits(settings):
            component.model = _encoder(component.model)  # type: ignore[attr-defined]
        elif _fits(settings.get("tok2vec", {})) and "state_type" in settings:
            layers = component.model.get_ref("tok2vec").layers  # type: ignore[attr-defined]
            layers[0] = _encoder(layers[0])


def _fits(settings: dict[str, Any]) -> bool:
    embed, encode = settings.get("embed", {}), settings.get("encode", {})
    return (
        embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
        and not embed["include_static_vectors"]
        and encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
        and (encode["window_size"], encode["maxout_pieces"]) == (1, _PIECES)
    )


def _layers(model: Model) -> list[Layer]:
    nodes = list(model.walk(order="dfs_pre"))
    layers = []
    for maxout, norm in zip(*([n for n in nodes if n.name == name] for name in ("maxout", "layernorm")), strict=True):
        weights = np.asarray(maxout.get_param("W")).transpose(2, 1, 0)
        bias = np.asarray(maxout.get_param("b")).T.ravel()
        gain, shift = (np.asarray(norm.get_param(name)) for name in "Gb")
        layers.append((np.ascontiguousarray(weights.reshape(len(weights), -1)), bias, gain, shift))
    return layers


def _encoder(original: Model) -> Model:
    embed, encode = original.layers[0], original.layers[1]
    columns = embed.layers[0].attrs["columns"]
    tables = embed.layers[2].layers[0]
    mix = _layers(embed)[0]
    convolutions = [(paired_weights(weights), bias, gain, shift) for weights, bias, gain, shift in _layers(encode)]
    pad, width = encode.attrs["pad"], len(mix[2])
    key_factors = np.random.default_rng(0).integers(2**63, size=len(columns), dtype=np.uint64) * 2 + 1

    def forward(_: Model, docs: list[Doc], is_train: bool) -> tuple[list[np.ndarray], Callable]:
        attributes = np.concatenate([doc.to_array(columns).reshape(-1, len(columns)) for doc in docs])
        first, word = np.unique(attributes @ key_factors, return_index=True, return_inverse=True)[1:]
        embedded = np.zeros((len(first), width), np.float32)
        _activate(tables.predict(attributes[first]) @ mix[0], *mix[1:], embedded)

        lengths = np.array([len(doc) for doc in docs])
        # Rows are convolved in pairs. So the margins and each document take an even number, and how a document's sums
        # are rounded does not depend on the lengths of the others.
        padded = lengths + pad + (lengths + pad) % 2
        starts = 2 * pad + padded.cumsum() - padded
        rows = np.zeros((2 * pad + padded.sum() + 2, width), np.float32)
        rows[ranges(starts, lengths)] = embedded[word]
        for convolution in convolutions:
            rows = _apply(convolution, rows)
        return [rows[start : start + length] for start, length in zip(starts, lengths, strict=True)], lambda _: []

    return Model("encoder", forward, dims={"nO": width})


def _apply(layer: Layer, rows: np.ndarray) -> np.ndarray:
    """One residual convolution. The first and the last row are only a margin, and stay as they are."""
    out, block = rows.copy(), block_rows()
    for start in range(1, len(rows) - 1, block):
        products = convolve(rows[start - 1 : start + block + 1], layer[0])
        _activate(products, *layer[1:], out[start : start + len(products)])
    return out


@compiled(fastmath=True)
def _activate(products: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray, out: np.ndarray) -> None:
    """out += layernorm(maxout(products + bias))"""
    width = out.shape[1]
    best = np.empty(width, np.float32)
    bias_a, bias_b, bias_c = bias[:width], bias[width : 2 * width], bias[2 * width :]
    for row in range(len(out)):
        a, b, c = products[row, :width], products[row, width : 2 * width], products[row, 2 * width :]
        mean = variance = np.float32(0)
        for i in range(width):
            best[i] = max(a[i] + bias_a[i], b[i] + bias_b[i], c[i] + bias_c[i])
            mean += best[i]
        mean /= np.float32(width)
        for i in range(width):
            variance += (best[i] - mean) * (best[i] - mean)
        scale = np.float32(1 / np.sqrt(variance / width + 1e-8))
        for i in range(width):
            out[row, i] += (best[i] - mean) * scale * gain[i] + shift[i]
