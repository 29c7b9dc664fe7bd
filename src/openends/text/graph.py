"""The ONNX graph of a BERT, RoBERTa or MPNet model, in float32 or int8.

It takes `words`, the word vectors of texts that have one length (texts × tokens × channels), so
it needs no padding and no mask. It returns each token's last state.

In int8 every token has its own scale, so a text's result does not depend on its batch.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

Floats = NDArray[np.float32]

FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "mpnet")
MICROSOFT = "com.microsoft"
GELU_FLOOR = 0.171  # GELU is never below minus this, so most of its 256 steps go to positives.
GELU_ZERO = 16

_MPNET_NAMES = {
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm": "attention.output.LayerNorm",
}


def plain_name(name: str) -> str:
    """A weight's name as a bare BERT model has it."""
    for theirs, ours in _MPNET_NAMES.items():
        name = name.replace(theirs, ours)
    name = re.sub(r"\.gamma$", ".weight", re.sub(r"\.beta$", ".bias", name))
    return re.sub(r"^(bert|roberta|mpnet)\.", "", name)


def first_position(config: Mapping[str, Any]) -> int:
    """Models that descend from RoBERTa count positions from after the padding token."""
    return config.get("pad_token_id", 1) + 1 if config.get("model_type") in FAMILIES[1:] else 0


def quantize(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Inputs × outputs weights as int8, with a scale per output.

    Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits, and saturates.
    Keeping each such pair's sum within 128 rules that out, and loses less than 7-bit weights.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    scale = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0)) / 127
    scale[scale == 0] = 1
    return np.rint(weight / scale).astype(np.int8), scale


def build(
    config: Mapping[str, Any], weights: Mapping[str, Floats], peaks: Sequence[Floats] | None = None
) -> onnx.ModelProto:
    """The graph. After its result it returns the layer norms that feed a matrix product.

    Given `peaks`, the largest size of each channel in those outputs, it computes in int8.
    """
    if config["model_type"] not in FAMILIES:
        raise ValueError(f"models of type {config['model_type']} need a model.onnx file alone")
    for key, value in (("hidden_act", "gelu"), ("position_embedding_type", "absolute")):
        if config.get(key, value) != value:
            raise ValueError(f"its {key}, {config[key]}, is not supported")
    return _Transformer(config, weights, peaks).model()


class _Transformer:
    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, Floats],
        peaks: Sequence[Floats] | None,
    ) -> None:
        self.config, self.weights, self.peaks = config, weights, peaks
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.normed: list[str] = []

    def model(self) -> onnx.ModelProto:
        length = self.op("Shape", "words", start=1, end=2)
        positions = self.weights["embeddings.position_embeddings.weight"]
        positions = positions[first_position(self.config) :]
        if (types := self.weights.get("embeddings.token_type_embeddings.weight")) is not None:
            positions = positions + types[0]
        placed = self.op("Add", "words", self.op("Slice", positions, [0], length))
        x = self.norm(placed, "embeddings.LayerNorm")
        bias = self.distance_bias(length, len(positions))
        for layer in range(self.config["num_hidden_layers"]):
            x = self.attend(x, f"encoder.layer.{layer}.attention", bias)
            x = self.feed_forward(x, f"encoder.layer.{layer}")
        # The runtime reuses a buffer where it can infer that two shapes are equal. Otherwise every
        # value comes from a pool that the threads share, and moves between their caches.
        shape = "texts", "tokens", positions.shape[1]
        words, first, *outputs = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name in ("words", placed, x, *self.normed[:-1])
        )
        return helper.make_model(
            helper.make_graph(self.nodes, "encoder", [words], outputs, self.constants, "", [first]),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(MICROSOFT, 1)],
            ir_version=9,
        )

    def attend(self, x: str, name: str, distance_bias: str | None) -> str:
        heads = self.config["num_attention_heads"]
        (wq, bq), (wk, _), (wv, bv), (wo, bo) = (
            self.dense(f"{name}.{part}")
            for part in ("self.query", "self.key", "self.value", "output.dense")
        )
        # Softmax ignores the keys' bias, and passes the values' bias on to the output.
        split = [0, 0, heads, len(bq) // heads]
        damping = np.float32(split[-1] ** -0.5)
        query, key, value = self.products(x, wq * damping, wk, wv)
        query = self.op("Add", query, bq * damping)
        query, key, value = (
            self.op("Transpose", self.op("Reshape", part, split), perm=order)
            for part, order in ((query, (0, 2, 1, 3)), (key, (0, 2, 3, 1)), (value, (0, 2, 1, 3)))
        )
        scores = self.op("MatMul", query, key)
        if distance_bias:
            scores = self.op("Add", scores, distance_bias)
        mixed = self.op("MatMul", self.op("Softmax", scores), value)
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=(0, 2, 1, 3)), [0, 0, len(bq)])
        (change,) = self.products(mixed, wo)
        return self.norm(self.op("Sum", x, change), f"{name}.output.LayerNorm", bo + bv @ wo)

    def feed_forward(self, x: str, name: str) -> str:
        w1, b1 = self.dense(f"{name}.intermediate.dense")
        w2, b2 = self.dense(f"{name}.output.dense")
        (wide,) = self.products(x, w1)
        gelu = "BiasGelu" if self.peaks is None else "FastGelu"
        (change,) = self.products(self.op(gelu, wide, b1, domain=MICROSOFT), w2, after_gelu=True)
        return self.norm(self.op("Sum", x, change), f"{name}.output.LayerNorm", b2)

    def distance_bias(self, length: str, longest: int) -> str | None:
        """MPNet's bias by distance: 8 exact steps, then 8 logarithmic ones, in each direction."""
        table = self.weights.get("encoder.relative_attention_bias.weight")
        if table is None:
            return None
        ahead = np.arange(longest) - np.arange(longest)[:, None]
        far = 8 + np.floor(2 * np.log2(np.maximum(abs(ahead), 8) / 8))
        buckets = 16 * (ahead > 0) + np.minimum(abs(ahead), far.clip(max=15))
        ends = self.op("Concat", length, length, axis=0)
        return self.op(
            "Gather", table.T, self.op("Slice", buckets.astype(np.int32), [0, 0], ends), axis=1
        )

    def products(self, x: str, *matrices: Floats, after_gelu: bool = False) -> list[str]:
        """`x` times each of the matrices."""
        if self.peaks is None:
            return [self.op("MatMul", x, matrix) for matrix in matrices]
        if x in self.normed:
            # SmoothQuant (Xiao et al., 2023): the weights take half of each channel's range.
            reach = np.abs(np.hstack(matrices)).max(axis=1)
            share = np.sqrt((self.peaks[self.normed.index(x)] + 1e-6) / (reach + 1e-6))
            x = self.op("Mul", x, 1 / share)
            matrices = tuple(matrix * share[:, None] for matrix in matrices)
        zero = GELU_ZERO if after_gelu else 128
        least = GELU_FLOOR / zero if after_gelu else 1e-12
        top = self.op("ReduceMax", x if after_gelu else self.op("Abs", x), [-1])
        step = self.op("Max", self.op("Div", top, np.float32(255 - zero)), np.float32(least))
        one, origin = np.float32(1), np.uint8(zero)
        x = self.op("QuantizeLinear", self.op("Mul", x, self.op("Reciprocal", step)), one, origin)
        products = (
            self.op("MatMulIntegerToFloat", x, whole, one, scale, origin, domain=MICROSOFT)
            for whole, scale in map(quantize, matrices)
        )
        return [self.op("Mul", product, step) for product in products]

    def norm(self, x: str, name: str, shift: Floats | None = None) -> str:
        x = x if shift is None else self.op("Sum", x, shift)
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        self.normed.append(self.op("LayerNormalization", x, gain, bias, epsilon=epsilon))
        return self.normed[-1]

    def dense(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add an operator on named values and constants, and return its result's name."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        result = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def constant(self, value: ArrayLike) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
