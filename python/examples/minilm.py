"""Sentence embeddings with all-MiniLM-L6-v2 on clsweep, checked against onnxruntime."""

import json
from pathlib import Path

import clsweep
import numpy as np
import pyopencl as cl
from common import (
    Values,
    kernels_of,
    model_file,
    parser_for,
    require_close,
    session_of,
    time_in_turn,
)
from pyopencl.array import Array, to_device
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 128
SENTENCES = [
    "How do I make matrix products faster on my graphics card?",
    "Tuning finds the quickest kernel for each GPU.",
    "The soup needs more salt.",
]


class Block:
    """The weights of one of the encoder's layers."""

    def __init__(self, queue: cl.CommandQueue, weights: dict[str, Values], prefix: str) -> None:
        def linear(*names: str, act: str | None = None) -> clsweep.Linear:
            matrix, bias = (
                np.concatenate([weights[f"{prefix}.{name}.{part}"] for name in names])
                for part in ("weight", "bias")
            )
            return clsweep.Linear(matrix, bias, act, rows=(1, MAX_TOKENS), queue=queue)

        self.project = linear(*(f"attention.self.{name}" for name in ("query", "key", "value")))
        self.mix = linear("attention.output.dense")
        self.expand = linear("intermediate.dense", act="gelu")
        self.contract = linear("output.dense")
        self.first_norm = affine(queue, weights, f"{prefix}.attention.output.LayerNorm")
        self.second_norm = affine(queue, weights, f"{prefix}.output.LayerNorm")


def affine(queue: cl.CommandQueue, weights: dict[str, Values], name: str) -> Array:
    return to_device(queue, np.stack([weights[f"{name}.weight"], weights[f"{name}.bias"]]))


class Views:
    """The parts of the encoder's memory that a sentence of so many tokens uses."""

    def __init__(self, memory: list[Array], rows: int, heads: int) -> None:
        *matrices, scores = memory
        self.hidden, self.projected, self.attended, self.expanded = (one[:rows] for one in matrices)
        by_head = self.projected.reshape(rows, 3, heads, -1).transpose((1, 2, 0, 3))
        self.queries, self.values = by_head[0], by_head[2]
        self.keys_across = by_head[1].transpose((0, 2, 1))
        self.attended_by_head = self.attended.reshape(rows, heads, -1).transpose((1, 0, 2))
        padded = -(-rows // 8) * 8
        self.scores = scores[: heads * rows * padded].reshape(heads, rows, padded)[:, :, :rows]


class Encoder:
    def __init__(self, queue: cl.CommandQueue, model: str) -> None:
        config = json.loads(Path(model_file(model, "config.json")).read_text())
        weights = load_file(model_file(model, "model.safetensors"))
        self.queue = queue
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        constants = f"-DWIDTH={self.width}", f"-DEPSILON={config['layer_norm_eps']}f"
        self.kernels = kernels_of(queue, "minilm.cl", *constants)
        self.kernels["softmax"].set_scalar_arg_dtypes([None, np.int32])
        self.kernels["pool"].set_scalar_arg_dtypes([None, None, np.int32])
        words, positions, types = (
            weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        self.words, self.positions = to_device(queue, words), to_device(queue, positions + types[0])
        self.norm = affine(queue, weights, "embeddings.LayerNorm")
        layers = range(config["num_hidden_layers"])
        self.blocks = [Block(queue, weights, f"encoder.layer.{layer}") for layer in layers]
        widths = self.width, 3 * self.width, self.width, config["intermediate_size"]
        self.memory = [Array(queue, (MAX_TOKENS, width), np.float32) for width in widths]
        self.memory.append(Array(queue, self.heads * MAX_TOKENS**2, np.float32))
        self.views: dict[int, Views] = {}
        self.tokens = cl.Buffer(queue.context, cl.mem_flags.READ_ONLY, 4 * MAX_TOKENS)
        self.embedding = Array(queue, self.width, np.float32)

    def problems(self) -> list[str]:
        block, sizes = self.blocks[0], f"1..{MAX_TOKENS}"
        layers = block.project, block.mix, block.expand, block.contract
        attention = f"gemm m={sizes} batch={self.heads}"
        depth = self.width // self.heads
        return [
            *(str(layer.problem) for layer in layers),
            f"{attention} n={sizes} k={depth} tb=1",
            f"{attention} n={depth} k={sizes}",
        ]

    def __call__(self, tokens: Values) -> Values:
        queue, rows = self.queue, len(tokens)
        if rows not in self.views:  # Making them takes longer than a layer's calls.
            self.views[rows] = Views(self.memory, rows, self.heads)
        at, kernels = self.views[rows], self.kernels
        hidden, scale = at.hidden.data, (self.width // self.heads) ** -0.5
        # Work-groups have fixed sizes, since PoCL compiles a kernel again for each.
        each_token = queue, (rows,), (1,)
        cl.enqueue_copy(queue, self.tokens, tokens.astype(np.int32))
        tables = self.words.data, self.positions.data, self.norm.data
        kernels["embed"](*each_token, hidden, self.tokens, *tables)
        for block in self.blocks:
            block.project(at.hidden, at.projected)
            clsweep.matmul(at.queries, at.keys_across, out=at.scores, alpha=scale)
            kernels["softmax"](queue, (self.heads * rows,), (self.heads,), at.scores.data, rows)
            clsweep.matmul(at.scores, at.values, out=at.attended_by_head)
            block.mix(at.attended, at.hidden, beta=1)  # beta adds the residual.
            kernels["layer_norm"](*each_token, hidden, block.first_norm.data)
            block.contract(block.expand(at.hidden, at.expanded), at.hidden, beta=1)
            kernels["layer_norm"](*each_token, hidden, block.second_norm.data)
        kernels["pool"](queue, (1,), (1,), self.embedding.data, hidden, rows)
        return np.asarray(self.embedding.get())


def main() -> None:
    parser = parser_for(__doc__, "sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    parser.add_argument("--onnx", default="Xenova/all-MiniLM-L6-v2", help="has onnx/model.onnx")
    options = parser.parse_args()
    rules = Tokenizer.from_file(model_file(options.model, "tokenizer.json"))
    rules.padding, rules.truncation = None, Truncation(max_length=MAX_TOKENS)
    tokenizer = rules.compile()
    encoder = Encoder(clsweep.queue_for(options.device), options.model)
    if options.tune:
        clsweep.tune(encoder.problems(), options.tune, device=options.device)
    session = session_of(model_file(options.onnx, "onnx/model.onnx"))

    def reference(tokens: Values) -> Values:
        ids = tokens[None].astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        total = session.run(None, inputs)[0][0].sum(0)
        return np.asarray(total / np.linalg.norm(total))

    inputs = [np.array(tokenizer.encode(sentence).ids) for sentence in options.sentences]
    embeddings = [encoder(tokens) for tokens in inputs]
    print("Likeness to the first sentence:")
    for sentence, embedding in zip(options.sentences, embeddings, strict=True):
        print(f"{embedding @ embeddings[0]:6.2f}  {sentence}")
    if options.time:
        random = np.random.default_rng(1)
        lengths = random.choice(np.arange(2, MAX_TOKENS + 1), 50, replace=False)
        inputs = [random.integers(len(encoder.words), size=length) for length in lengths]
        embeddings = [encoder(tokens) for tokens in inputs]
    require_close(np.stack(embeddings), np.stack([reference(tokens) for tokens in inputs]), 1e-4)
    if options.time:
        print("Fifty sentences of different lengths:")
        time_in_turn(lambda: [*map(encoder, inputs)], lambda: [*map(reference, inputs)], calls=1)


if __name__ == "__main__":
    main()
