"""Turns the tensors of a GGUF language model into products. The file holds no graph, so their
names say what is done with them."""

import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import Inexpressible, ModelError, OpenDimensions, require
from .products import Findings, Product, gemm

gguf = require("gguf")
GGUFReader: Any = gguf.GGUFReader

WEIGHT_TYPES = ("f32", "f16", "bf16", "q8_0", "q4_0", "q5_0", "q4_k", "q6_k")
# Matrices that are looked up, or applied element by element.
NO_PRODUCT = re.compile(r"(embd|token_types|norm|rel_b|lerp\w*)\.weight$")
# That of the feed-forward layer, by the start of the architecture's name.
ACTIVATIONS = {
    "silu": ("llama", "qwen", "mistral", "smollm", "granite", "olmo", "deepseek", "stablelm"),
    "gelu_tanh": ("gemma", "gpt2", "starcoder", "phi2"),
    "gelu": ("bert", "falcon", "gptneox"),
}


class Header(GGUFReader):  # type: ignore[misc]
    """Steps over the vocabulary, for which the package would make a million small arrays."""

    def _get_field_parts(self, offset: int, raw_type: int) -> Any:
        kinds = gguf.GGUFValueType
        if raw_type == kinds.ARRAY and self.byte_order == "I":
            data = memoryview(self.data)
            kind, count = struct.unpack_from("=IQ", data, offset)
            end = offset + 12
            if kind == kinds.STRING:
                for _ in range(count):
                    end += 8 + struct.unpack_from("=Q", data, end)[0]
                return end - offset, [], [], [kinds.ARRAY]
            if count > 4096:
                size = self.gguf_scalar_to_np[kind]().itemsize
                return 12 + count * size, [], [], [kinds.ARRAY]
        return super()._get_field_parts(offset, raw_type)


def header_of(path: Path) -> Header:
    try:
        return Header(path)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, OverflowError, struct.error) as error:
        raise ModelError(
            f"{path.name} is damaged, cut short, or too new for the gguf package: {error}"
        ) from error


def parts_of(path: Path) -> list[Path]:
    """The files of a model that is split."""
    found = re.fullmatch(r"(.*)-\d{5}(-of-(\d{5})\.gguf)", path.name)
    numbers = range(1, int(found[3]) + 1) if found else ()
    return [path.with_name(f"{found[1]}-{n:05}{found[2]}") for n in numbers if found] or [path]


class GgufModel:
    def __init__(self, path: Path) -> None:
        headers = [header_of(part) for part in parts_of(path)]
        self._fields = headers[0].fields
        self._tensors = {tensor.name: tensor for header in headers for tensor in header.tensors}
        field = self._fields.get("general.architecture")
        self._architecture = str(field.contents()) if field else "unknown"
        if "token_embd.weight" not in self._tensors:
            raise ModelError(
                f"only language models are read from GGUF, and this one ({self._architecture}) "
                "has no token_embd.weight"
            )

    def _setting(self, key: str, block: int = 0) -> Any:
        field = self._fields.get(f"{self._architecture}.{key}")
        value = field.contents() if field else None
        return value[block] if isinstance(value, list) else value

    def read(self, sizes: Mapping[str, int]) -> Findings:
        if "tokens" not in sizes:
            raise OpenDimensions({"tokens": "the number of tokens in one step"})
        tokens = sizes["tokens"]
        length = sizes.get("sequence_length", tokens)
        found = Findings(dimensions=["tokens", "sequence_length"])
        matrices = {
            name.removesuffix(".weight"): tensor
            for name, tensor in self._tensors.items()
            if name.endswith(".weight") and len(tensor.shape) > 1 and not NO_PRODUCT.search(name)
        }
        # A decoder with no output matrix uses its embeddings for one.
        if self._setting("attention.causal") is not False and not self._setting("pooling_type"):
            matrices.setdefault("output", self._tensors["token_embd.weight"])
        for name, tensor in matrices.items():
            try:
                if name.endswith(".attn_output"):
                    found.products += self._attention(name, tokens, length)
            except Inexpressible as reason:
                found.left_out.append((name.removesuffix("_output"), str(reason)))
            try:
                found.products.append(self._weighted(name, tensor, tokens))
            except Inexpressible as reason:
                found.left_out.append((name, str(reason)))
                continue
            if name.endswith("_exps"):
                found.notes.append((name, "read as if the tokens were spread evenly over experts"))
        return found

    def _weighted(self, name: str, tensor: Any, tokens: int) -> Product:
        k, n, *more = map(int, tensor.shape)
        rows, count = tokens, 1
        if name.endswith("_exps") and len(more) == 1:
            routed = tokens * (self._setting("expert_used_count") or 1)
            rows, count = -(-routed // more[0]), min(routed, more[0])
        elif more or "conv" in name:
            raise Inexpressible("the file does not say how this tensor is used")
        type = tensor.tensor_type.name.lower()
        if type not in WEIGHT_TYPES:
            raise Inexpressible(f"GEMM takes no weights in {type}")
        product = gemm(rows, n, k, type="f32")
        product.name, product.count = name, count
        product.keys |= {
            "btype": "same" if type == "f32" else type,
            "tb": "1",
            "bias": f"{f'{name}.bias' in self._tensors:d}",
            "act": self._activation(name),
            "const": "b",
        }
        return product

    def _activation(self, name: str) -> str:
        gate = name.replace("ffn_up", "ffn_gate")
        is_first = name == gate or f"{gate}.weight" not in self._tensors
        if is_first and re.search(r"\.ffn_gate(_exps|_shexp)?$", gate):
            for activation, architectures in ACTIVATIONS.items():
                if self._architecture.startswith(architectures):
                    return activation
        return "none"

    def _attention(self, output: str, tokens: int, length: int) -> list[Product]:
        block = re.match(r"blk\.(\d+)\.", output)
        heads = self._setting("attention.head_count", int(block[1])) if block else None
        if not heads or self._setting("attention.kv_lora_rank"):
            raise Inexpressible("the file does not give the shape of this attention")
        values = int(self._tensors[f"{output}.weight"].shape[0]) // heads
        # Some models have heads of two widths, so the tensors are a better guide than the settings.
        queries = self._tensors.get(output.replace("attn_output", "attn_q.weight"))
        keys = int(queries.shape[1]) // heads if queries else values
        keys = min(keys, self._setting("attention.key_length") or keys)
        scores = gemm(tokens, length, keys, heads, type="f32")
        scores.keys["tb"] = "1"
        context = gemm(tokens, values, length, heads, type="f32")
        scores.name, context.name = (output.replace("output", w) for w in ("scores", "context"))
        return [scores, context]
