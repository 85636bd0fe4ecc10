"""Makes GGUF files with the gguf package."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import gguf
import numpy as np
from safetensors.torch import load_file


def write_sparse(
    writer: gguf.GGUFWriter, path: Path, tensors: Mapping[str, tuple[str, tuple[int, ...]]]
) -> Path:
    """Each tensor is a type and a shape. The file has a hole where their values would be."""
    total = 0
    for name, (type_name, shape) in tensors.items():
        kind = gguf.GGMLQuantizationType[type_name]
        values, block_bytes = gguf.GGML_QUANT_SIZES[kind]
        size = math.prod(shape) // values * block_bytes
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, kind)
        total += size + writer.data_alignment
    writer.write_header_to_file(path)
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("ab") as file:
        file.truncate(path.stat().st_size + total)
    return path


def write_llama_3_8b(path: Path) -> Path:
    """That model's tensors, and a made-up vocabulary with as many tokens and merges as it has."""
    words, width, hidden = 128256, 4096, 14336
    writer = gguf.GGUFWriter(None, "llama")
    writer.add_head_count(32)
    writer.add_head_count_kv(8)
    writer.add_token_list([f"w{number}" for number in range(words)])
    writer.add_token_types([1] * words)
    writer.add_token_merges([f"w {number}" for number in range(280147)])
    tensors = {"token_embd": ("Q4_K", (words, width)), "output": ("Q6_K", (words, width))}
    for block in range(32):
        for name, shape in {
            **dict.fromkeys(("attn_q", "attn_output"), (width, width)),
            **dict.fromkeys(("attn_k", "attn_v"), (width // 4, width)),
            **dict.fromkeys(("ffn_gate", "ffn_up"), (hidden, width)),
            "ffn_down": (width, hidden),
        }.items():
            tensors[f"blk.{block}.{name}"] = "Q4_K", shape
    return write_sparse(writer, path, {f"{name}.weight": each for name, each in tensors.items()})


def convert_llama(folder: Path, path: Path) -> None:
    """From Hugging Face's files, in f16. Only for its shapes: rows are not reordered for RoPE."""
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([token for token, _, _ in gguf.BpeVocab(folder).all_tokens()])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.half() if tensor.dim() > 1 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
