"""Makes GGUF files with the gguf package."""

import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path

import gguf
import numpy as np
import safetensors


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


def llama_3_8b_tensors() -> dict[str, tuple[str, tuple[int, ...]]]:
    """With the types that llama.cpp gives them in Q4_K_M."""
    words, width, hidden = 128256, 4096, 14336
    tensors: dict[str, tuple[str, tuple[int, ...]]] = {
        "token_embd": ("Q4_K", (words, width)),
        "output_norm": ("F32", (width,)),
        "output": ("Q6_K", (words, width)),
    }
    for block in range(32):
        finer = "Q4_K" if 4 <= block < 28 and block % 3 else "Q6_K"
        for name, each in {
            **dict.fromkeys(("attn_norm", "ffn_norm"), ("F32", (width,))),
            **dict.fromkeys(("attn_q", "attn_output"), ("Q4_K", (width, width))),
            "attn_k": ("Q4_K", (width // 4, width)),
            "attn_v": (finer, (width // 4, width)),
            **dict.fromkeys(("ffn_gate", "ffn_up"), ("Q4_K", (hidden, width))),
            "ffn_down": (finer, (width, hidden)),
        }.items():
            tensors[f"blk.{block}.{name}"] = each
    return {f"{name}.weight": each for name, each in tensors.items()}


def write_llama_3_8b(path: Path) -> Path:
    """That model's tensors, and a made-up vocabulary with as many tokens and merges as it has."""
    words = 128256
    writer = gguf.GGUFWriter(None, "llama")
    writer.add_head_count(32)
    writer.add_head_count_kv(8)
    writer.add_token_list([f"w{number}" for number in range(words)])
    writer.add_token_types([1] * words)
    writer.add_token_merges([f"w {number}" for number in range(280147)])
    return write_sparse(writer, path, llama_3_8b_tensors())


@functools.cache
def random_weights(type_name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Valid blocks whose values are about 0.02 either side of 0. A norm's weights are 1."""
    if type_name == "F32":
        return np.ones(shape, np.float32)
    values, block_bytes = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[type_name]]
    size = math.prod(shape) // values * block_bytes
    words = np.random.default_rng(0).bit_generator.random_raw(size // 8)
    blocks = words.view(np.uint8).reshape(-1, block_bytes)
    step = 1.2e-4
    if type_name == "Q4_K":
        # Each run's minimum is 7.5 of its steps.
        blocks[:, :4] = np.array([step, 7.5 * step], np.float16).view(np.uint8)
        blocks[:, 8:12] = blocks[:, 4:8]
        blocks[:, 12:16] = blocks[:, 12:16] % 16 * 17
    else:
        blocks[:, 192:208] = blocks[:, 192:208] % 32 - 16
        blocks[:, 208:] = np.array([step], np.float16).view(np.uint8)
    return blocks.reshape(shape[0], -1)


def write_random_llama_3_8b(path: Path) -> None:
    """A model of 4.9 GB that llama.cpp can run. It reads text a byte at a time."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_K_M)
    writer.add_block_count(32)
    writer.add_context_length(8192)
    writer.add_embedding_length(4096)
    writer.add_feed_forward_length(14336)
    writer.add_head_count(32)
    writer.add_head_count_kv(8)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    writer.add_token_list(tokens + [f"w{number}" for number in range(len(tokens), 128256)])
    for name, (type_name, shape) in llama_3_8b_tensors().items():
        kind = gguf.GGMLQuantizationType[type_name]
        writer.add_tensor(name, random_weights(type_name, shape), raw_dtype=kind)
    write_whole(writer)


def write_whole(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def convert_llama(folder: Path, path: Path) -> None:
    """From Hugging Face's files of SmolLM2, which are in bf16, to f16."""
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([token for token, _, _ in gguf.BpeVocab(folder).all_tokens()])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        values = bits.view(np.float32).reshape(tensor["shape"])
        if "q_proj" in name or "k_proj" in name:
            # RoPE pairs the two halves of a head there, and neighbours here.
            halves = values.reshape(-1, 2, head_size // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        stored = values.astype(np.float16) if values.ndim > 1 else values
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)
    write_whole(writer)
