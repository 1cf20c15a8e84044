"""DeBERTa-v3 (He et al. 2021) as an ONNX graph, built from its safetensors, for a CPU.

It reads one sequence at a time, so there is no padding and a score cannot depend on other checks. It is quicker than
the general runtime in three ways: weights are 8-bit, the projections of relative positions are worked out once, and
the last layer computes only the token that is classified.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_WEIGHT_RANGE = 63  # with 127, the 16-bit sums of processors without VNNI overflow
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def is_deberta_v3(config: dict[str, Any]) -> bool:
    attends_both_ways = "c2p" in str(config.get("pos_att_type")) and "p2c" in str(config.get("pos_att_type"))
    is_plain = config.get("position_buckets", 0) > 0 and not config.get("conv_kernel_size")
    return attends_both_ways and is_plain and all(config.get(key) == value for key, value in _ARCHITECTURE.items())


def convert(folder: Path, out: Path) -> None:
    """The graph takes `ids`. It gives `logits`, and `states`, which has a row for each token before the last layer."""
    config = json.loads((folder / "config.json").read_bytes())
    weights = {name.removeprefix("deberta."): array for name, array in load_file(folder / "model.safetensors").items()}
    onnx.save(_Builder(config, weights).build(), out)


class _Builder:
    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self.config, self.weights = config, weights
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self) -> onnx.ModelProto:
        words = self.op("Gather", self.weights["embeddings.word_embeddings.weight"].astype(np.float16), "ids")
        hidden = self.normalise(self.op("Cast", words, to=TensorProto.FLOAT), "embeddings.LayerNorm")
        rows, offsets = self.relative_positions()
        layers = self.config["num_hidden_layers"]
        for number in range(layers):
            before = hidden
            hidden = self.layer(before, f"encoder.layer.{number}", rows, offsets, first_only=number == layers - 1)
        self.nodes.append(helper.make_node("Identity", [before], ["states"]))
        pooled = self.op("Gelu", self.dense(hidden, "pooler.dense", exact=True))
        self.nodes.append(helper.make_node("Identity", [self.dense(pooled, "classifier", exact=True)], ["logits"]))
        ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["tokens"])
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "labels"])
        states = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["tokens", self.width])
        graph = helper.make_graph(self.nodes, "deberta", [ids], [logits, states], self.constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)

    def relative_positions(self) -> tuple[str, str]:
        """The embedding's row for each distance in the sequence, and for [head, i, j] the place of i − j among them."""
        buckets, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        distance, half = np.arange(-longest, longest + 1), buckets // 2
        # Beyond `half`, distances share buckets on a logarithmic scale.
        far = np.ceil(np.log(np.maximum(abs(distance), half) / half) / np.log((longest - 1) / half) * (half - 1)) + half
        bucket = np.where(abs(distance) <= half, distance, far * np.sign(distance)).astype(np.int64)
        one, count = np.int64(1), self.op("Size", "ids")
        occurring = self.op(
            "Range", self.op("Sub", np.int64(longest + 1), count), self.op("Add", np.int64(longest), count), one
        )
        rows = self.op("Gather", np.clip(bucket + buckets, 0, 2 * buckets - 1), occurring)
        position = self.op("Range", np.int64(0), count, one)
        differences = self.op("Sub", self.op("Unsqueeze", position, np.array([1])), position)
        offsets = self.op("Add", differences, self.op("Sub", count, one))
        return rows, self.op("Expand", offsets, np.array([self.heads, 1, 1]))

    def layer(self, hidden: str, name: str, rows: str, offsets: str, first_only: bool) -> str:
        context = self.attend(hidden, f"{name}.attention.self", rows, offsets)
        if first_only:
            context, hidden = (self.op("Gather", tensor, np.array([0])) for tensor in (context, hidden))
        attended = self.op("Add", self.dense(context, f"{name}.attention.output.dense"), hidden)
        hidden = self.normalise(attended, f"{name}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.dense(hidden, f"{name}.intermediate.dense"))
        return self.normalise(
            self.op("Add", self.dense(inner, f"{name}.output.dense"), hidden), f"{name}.output.LayerNorm"
        )

    def attend(self, hidden: str, name: str, rows: str, offsets: str) -> str:
        """Token i attends to j by query i · key j, query i · the key of i − j, and key j · the query of i − j."""
        split = np.array([-1, self.heads, self.width // self.heads])
        query, key, value = (
            self.op("Transpose", self.op("Reshape", self.dense(hidden, f"{name}.{part}_proj"), split), perm=[1, 0, 2])
            for part in ("query", "key", "value")
        )

        def product(left: str, right: str) -> str:
            return self.op(
                "FusedMatMul", left, right, transB=1, alpha=float(3 * split[2]) ** -0.5, domain="com.microsoft"
            )

        def by_distance(content: str, part: str) -> str:
            projected = self.positions() @ self.get(f"{name}.{part}_proj.weight").T + self.get(
                f"{name}.{part}_proj.bias"
            )
            table = np.ascontiguousarray(projected.reshape(split).transpose(1, 0, 2))
            return product(content, self.op("Gather", table, rows, axis=1))

        to_position = self.op("GatherElements", by_distance(query, "key"), offsets, axis=2)
        turned = self.op("Transpose", offsets, perm=[0, 2, 1])
        from_position = self.op("GatherElements", by_distance(key, "query"), turned, axis=2)
        scores = self.op("Sum", product(query, key), to_position, self.op("Transpose", from_position, perm=[0, 2, 1]))
        context = self.op("MatMul", self.op("Softmax", scores, axis=-1), value)
        return self.op("Reshape", self.op("Transpose", context, perm=[1, 0, 2]), np.array([-1, self.width]))

    def positions(self) -> np.ndarray:
        table = self.get("encoder.rel_embeddings.weight")
        centred = table - table.mean(axis=1, keepdims=True)
        normal = centred / np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        return normal * self.get("encoder.LayerNorm.weight") + self.get("encoder.LayerNorm.bias")

    def dense(self, tensor: str, name: str, exact: bool = False) -> str:
        matrix, bias = np.ascontiguousarray(self.get(f"{name}.weight").T), self.get(f"{name}.bias")
        if exact:
            return self.op("Gemm", tensor, matrix, bias)
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_RANGE
        rounded = np.round(matrix / scales).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", tensor, rounded, scales, "", bias, domain="com.microsoft")

    def normalise(self, tensor: str, name: str) -> str:
        gain, shift = self.get(f"{name}.weight"), self.get(f"{name}.bias")
        return self.op("LayerNormalization", tensor, gain, shift, epsilon=self.config["layer_norm_eps"])

    def get(self, name: str) -> np.ndarray:
        return self.weights[name].astype(np.float32)

    def op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add a node, and return the name of its output. An input is such a name, or a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(kind, names, [output := f"{kind}{len(self.nodes)}"], **attributes))
        return output
