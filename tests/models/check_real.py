"""Real models' FLOPs, beside onnxruntime's profile or PyTorch's counter. scripts/check-models runs
it."""

import json
import math
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from clsweep.models import read
from huggingface_hub import hf_hub_download, snapshot_download
from models.counting import ModelTest, flops_of
from models.gguf_files import convert_llama
from torch.utils.flop_counter import FlopCounterMode

PIPER = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def profiled_flops(event: dict[str, Any]) -> int:
    """Of a node that onnxruntime ran, from the shapes that it saw."""
    operator = event["op_name"]
    if not any(word in operator for word in ("Conv", "Gemm", "MatMul")):
        return 0
    first, second, *_ = (next(iter(shape.values())) for shape in event["input_type_shape"])
    (output,) = event["output_type_shape"][0].values()
    if "Conv" not in operator:
        return int(2 * math.prod(output) * first[-1])
    return int(
        2 * math.prod(first if operator == "ConvTranspose" else output) * math.prod(second[1:])
    )


def counted_flops(module: Any, inputs: dict[str, Any], backward: bool = False) -> int:
    with FlopCounterMode(display=False) as counter, torch.set_grad_enabled(backward):
        logits = module(**inputs).logits
        if backward:
            logits.sum().backward()
    return int(counter.get_total_flops())


class RealModels(ModelTest):
    def compare(self, title: str, problems: list[str], expected: int, missing: int = 0) -> None:
        found = sum(map(flops_of, problems))
        print(f"\n{title}: {len(problems)} problems, {found:,} of {expected:,} FLOPs")
        self.assertEqual(found, expected - missing)

    def run_onnx(self, path: Path | str, inputs: dict[str, Any]) -> tuple[int, Any]:
        """The FLOPs, and the first output."""
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_profiling = True
        options.profile_file_prefix = str(self.home / "profile")
        # A packed operand is missing from the profile.
        options.add_session_config_entry("session.disable_prepacking", "1")
        session = onnxruntime.InferenceSession(path, options)
        output = session.run(None, inputs)[0]
        events = json.loads(Path(session.end_profiling()).read_text())
        return sum(profiled_flops(e["args"]) for e in events if e["cat"] == "Node"), output

    def test_minilm(self) -> None:
        names = "input_ids", "attention_mask", "token_type_ids"
        for kind, file in (("f32", "model.onnx"), ("int8", "model_quantized.onnx")):
            path = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")
            problems, warnings = self.printed(path, batch_size=2, sequence_length=77)
            flops, _ = self.run_onnx(path, dict.fromkeys(names, np.ones((2, 77), np.int64)))
            self.compare(f"MiniLM in {kind}", problems, flops)
            self.assertEqual(warnings, "")
            keys = " type=i8 out=f32 scale=1" * (kind == "int8")
            self.assertIn(f"m=154 n=1536 k=384{keys} bias=1 act=gelu const=b count=6", problems[3])

    def test_piper(self) -> None:
        path = hf_hub_download("rhasspy/piper-voices", PIPER)
        errors = self.run_program("workloads", path, "--dim=phonemes=50", status=2)[1]
        self.assertRegex(errors, "depends on the data.*Add --dim Range=N,")
        flops, audio = self.run_onnx(
            path,
            {
                "input": np.arange(50, dtype=np.int64)[None],
                "input_lengths": np.array([50], np.int64),
                "scales": np.array([0, 1, 0], np.float32),
            },
        )
        samples_in_a_frame = 256
        problems, _ = self.printed(path, phonemes=50, Range=audio.size // samples_in_a_frame)
        self.compare("Piper", problems, flops)

    def check_module(self, title: str, kind: Any, name: str, inputs: dict[str, Any]) -> None:
        module = kind.from_pretrained(name)
        forward, training = (read(module, None, inputs, backward) for backward in (False, True))
        self.assertEqual(forward.left_out + training.left_out, [])
        # PyTorch's counter does not know the CPU's fused attention.
        module = kind.from_pretrained(name, attn_implementation="eager")
        self.compare(f"{title} as a module", forward.problems, counted_flops(module, inputs))
        self.compare(f"{title}, training", training.problems, counted_flops(module, inputs, True))

        path = self.home / "exported.onnx"
        module.config.use_cache = False
        torch.onnx.export(module, (), path, kwargs=inputs, verbose=False)
        flops, _ = self.run_onnx(path, {key: value.numpy() for key, value in inputs.items()})
        self.compare(f"{title} as ONNX", self.printed(path)[0], flops)

    def test_resnet(self) -> None:
        kind = transformers.ResNetForImageClassification
        inputs = {"pixel_values": torch.ones(1, 3, 224, 224)}
        self.check_module("ResNet-50", kind, "microsoft/resnet-50", inputs)

    def test_whisper(self) -> None:
        kind = transformers.WhisperForConditionalGeneration
        inputs = {
            "input_features": torch.ones(1, 80, 3000),
            "decoder_input_ids": torch.ones(1, 20, dtype=torch.int64),
        }
        self.check_module("whisper-tiny", kind, "openai/whisper-tiny", inputs)

    def test_smollm2(self) -> None:
        folder = snapshot_download(
            "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
        )
        whole, quantised = self.home / "f16.gguf", self.home / "q4_k_m.gguf"
        convert_llama(Path(folder), whole)
        subprocess.run(
            ["llama-quantize", whole, quantised, "Q4_K_M"], check=True, capture_output=True
        )
        problems, warnings = self.printed(quantised, tokens=64)
        module = transformers.AutoModelForCausalLM.from_pretrained(
            folder, attn_implementation="eager", dtype=torch.float32
        )
        inputs = {"input_ids": torch.ones(1, 64, dtype=torch.int64)}
        # PyTorch makes RoPE's angles with a product, of positions and frequencies.
        angles = 2 * 64 * (module.config.head_dim // 2)
        self.compare("SmolLM2-135M as GGUF", problems, counted_flops(module, inputs), angles)
        self.assertEqual(warnings, "")
