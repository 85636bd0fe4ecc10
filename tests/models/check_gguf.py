"""Small GGUF files, and the cost of reading a large one. scripts/check-models runs it."""

import time
from pathlib import Path

import gguf
from clsweep.models import ModelError, OpenDimensions, read
from models.counting import ModelTest
from models.gguf_files import write_llama_3_8b, write_sparse
from support import CLSWEEP

EMBEDDINGS = {"token_embd.weight": ("Q8_0", (100, 256))}


class Gguf(ModelTest):
    def decoder(self) -> Path:
        writer = gguf.GGUFWriter(None, "qwen2moe")
        writer.add_head_count([4])
        writer.add_expert_used_count(2)
        tensors = {
            "blk.0.attn_norm.weight": ("F32", (256,)),
            "blk.0.attn_q.weight": ("Q4_K", (256, 256)),
            "blk.0.attn_q.bias": ("F32", (256,)),
            "blk.0.attn_v.weight": ("Q5_K", (64, 256)),
            "blk.0.attn_output.weight": ("F16", (256, 256)),
            "blk.0.ffn_gate_inp.weight": ("F32", (8, 256)),
            "blk.0.ffn_gate_exps.weight": ("Q4_0", (8, 512, 256)),
            "blk.0.ffn_up_exps.weight": ("Q4_0", (8, 512, 256)),
        }
        return write_sparse(writer, self.home / "model.gguf", EMBEDDINGS | tensors)

    def test_a_decoder(self) -> None:
        workload = read(self.decoder(), {"tokens": "1..64", "sequence_length": 99})
        self.assert_problems(
            workload.problems,
            [
                "gemm m=1..64 n=256 k=256 btype=q4_k tb=1 bias=1 const=b",
                "gemm m=1..64 n=99 k=64 batch=4 tb=1",
                "gemm m=1..64 n=64 k=99 batch=4",
                "gemm m=1..64 n=256 k=256 btype=f16 tb=1 const=b",
                "gemm m=1..64 n=8 k=256 tb=1 const=b",
                "gemm m=1..16 n=512 k=256 btype=q4_0 tb=1 act=silu const=b count=8",
                "gemm m=1..16 n=512 k=256 btype=q4_0 tb=1 const=b count=8",
                "gemm m=1..64 n=100 k=256 btype=q8_0 tb=1 const=b",
            ],
        )
        self.assertEqual(workload.left_out, ["blk.0.attn_v: GEMM takes no weights in q5_k"])
        self.assertIn("spread evenly", workload.notes[0])

    def test_a_split_encoder_has_no_logits(self) -> None:
        writer = gguf.GGUFWriter(None, "bert")
        writer.add_causal_attention(False)
        first = write_sparse(writer, self.home / "a-00001-of-00002.gguf", EMBEDDINGS)
        with self.assertRaisesRegex(ModelError, "a-00002-of-00002.gguf: No such file"):
            read(first, {"tokens": 5})
        rest = {"blk.0.ffn_up.weight": ("F32", (64, 256))}
        write_sparse(gguf.GGUFWriter(None, "bert"), self.home / "a-00002-of-00002.gguf", rest)
        self.assert_problems(
            read(first, {"tokens": 5}).problems, ["gemm m=5 n=64 k=256 tb=1 act=gelu const=b"]
        )

    def test_bad_files_and_open_dimensions(self) -> None:
        path = self.decoder()
        with self.assertRaisesRegex(OpenDimensions, "--dim tokens=N"):
            read(path)
        whole = path.read_bytes()
        for size in (0, 3, 30, 200, len(whole) // 2):
            path.write_bytes(whole[:size])
            with self.assertRaisesRegex(ModelError, "cut short"):
                read(path, {"tokens": 1})
        with self.assertRaisesRegex(ModelError, r"only language models .*\(clip\)"):
            read(write_sparse(gguf.GGUFWriter(None, "clip"), path, {}), {"tokens": 1})

    def test_a_large_file_takes_little_time_and_memory(self) -> None:
        path = write_llama_3_8b(self.home / "large.gguf")
        start = time.monotonic()
        output, peak = self.run_program(
            *("--format=%M", CLSWEEP, "workloads", path, "--dim=tokens=1..512"), program="time"
        )
        seconds, gigabytes, megabytes = (
            time.monotonic() - start,
            path.stat().st_size / 1e9,
            int(peak) * 1024 / 1e6,
        )
        print(f"\nGGUF of {gigabytes:.1f} GB: {seconds:.2f} s, {megabytes:.0f} MB")
        self.assertIn("gemm m=1..512 n=4096 k=14336 btype=q4_k tb=1 const=b count=16", output)
        self.assertGreater(gigabytes, 4)
        self.assertLess(seconds, 20)
        self.assertLess(megabytes, 1000)
