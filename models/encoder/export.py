"""Write a BERT encoder as an ONNX graph with eight-bit weights, and its vocabulary.

    export.py CHECKPOINT FOLDER

The graph is built from ONNX Runtime's fused operators directly. A traced one is fused only where
the optimiser knows its pattern, which changes with each release of transformers.
"""

import sys
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

FUSED = "com.microsoft"


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []

    def add(self, operator: str, *inputs: str | torch.Tensor, domain: str = FUSED, outputs: int = 1, **attributes: Any) -> str:
        names = [self.name_of(given) for given in inputs]
        results = [f"{operator}{len(self.nodes)}_{n}" for n in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, results[0], domain=domain, **attributes))
        return results[0]

    def name_of(self, given: str | torch.Tensor) -> str:
        if isinstance(given, str):
            return given
        name = f"weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(given.detach().contiguous().numpy(), name))
        return name

    def multiply(self, states: str, dense: Any) -> str:
        return self.add("MatMul", states, dense.weight.T, domain="")

    def residual(self, states: str, skipped: str, output: Any) -> str:
        norm = output.LayerNorm
        product = self.multiply(states, output.dense)
        return self.add("SkipLayerNormalization", product, skipped, norm.weight, norm.bias, output.dense.bias, epsilon=norm.eps)


def build(bert: Any) -> Any:
    graph, tables = Graph(), bert.embeddings
    # Every token is of the first segment, so its vector goes into those of the positions.
    positions = tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
    norm = tables.LayerNorm
    words = tables.word_embeddings.weight
    states = graph.add("EmbedLayerNormalization", "ids", "", words, positions, "", norm.weight, norm.bias, outputs=2, epsilon=norm.eps)
    for layer in bert.encoder.layer:
        parts = [layer.attention.self.query, layer.attention.self.key, layer.attention.self.value]
        weights, biases = torch.cat([part.weight for part in parts]).T, torch.cat([part.bias for part in parts])
        attended = graph.add("Attention", states, weights, biases, "lengths", num_heads=bert.config.num_attention_heads)
        states = graph.residual(attended, states, layer.attention.output)
        widened = graph.add("BiasGelu", graph.multiply(states, layer.intermediate.dense), layer.intermediate.dense.bias)
        states = graph.residual(widened, states, layer.output)
    graph.nodes[-1].output[0] = "states"
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT32, ["texts", "tokens"]),
        helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
    ]
    output = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", bert.config.hidden_size])
    whole = helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.weights)
    return helper.make_model(whole, ir_version=9, opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)])


def main() -> None:
    checkpoint, folder = sys.argv[1], Path(sys.argv[2])
    onnx.save(build(AutoModel.from_pretrained(checkpoint)), folder / "float.onnx")
    quantize_dynamic(
        folder / "float.onnx",
        folder / "encoder.onnx",
        op_types_to_quantize=["MatMul", "Attention", "EmbedLayerNormalization"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        # Seven bits keep AVX2's sums of products from saturating.
        reduce_range=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
    ids = AutoTokenizer.from_pretrained(checkpoint).get_vocab()
    (folder / "vocabulary.txt").write_text("".join(f"{piece}\n" for piece in sorted(ids, key=ids.__getitem__)), encoding="utf-8")


if __name__ == "__main__":
    main()
