"""Small ONNX graphs, one for each rule. scripts/check-models runs it."""

import re
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
from clsweep.models import ModelError, OpenDimensions, read
from models.counting import ModelTest

DTYPES = {"float": np.float32, "float16": np.float16, "int8": np.int8, "uint8": np.uint8}


class Onnx(ModelTest):
    def model(self, inputs: str, body: str, weights: str = "", outputs: str = "y") -> Path:
        """In onnx's text form. Weights are written as inputs are, and hold ones."""
        model = onnx.parser.parse_model(
            '<ir_version: 9, opset_import: ["" : 20, "com.microsoft" : 1]>'
            f"test ({inputs}) => ({outputs}) {{ {body} }}"
        )
        for type, shape, name in re.findall(r"(\w+)\[(.*?)\] (\w+)", weights):
            ones = np.ones([int(size) for size in shape.split(",") if size], DTYPES[type])
            model.graph.initializer.append(onnx.numpy_helper.from_array(ones, name))
        onnx.save(model, self.home / "model.onnx")
        return self.home / "model.onnx"

    def expect(self, inputs: str, body: str, weights: str, *problems: str) -> None:
        with self.subTest(body):
            workload = read(self.model(inputs, body, weights))
            self.assertEqual(workload.left_out, [])
            self.assert_problems(workload.problems, list(problems))

    def test_products(self) -> None:
        matmul = "y = MatMul(x, w)"
        for inputs, body, weights, problem in (
            ("float16[2,3,4] x", matmul, "float16[4,5] w", "m=6 n=5 k=4 type=f16 const=b"),
            ("float[2,1,3,4] x, float[7,4,5] w", matmul, "", "m=3 n=5 k=4 batch=14"),
            ("float[4] w", matmul, "float[3,4] x", "m=3 n=1 k=4 const=a"),
            (
                "float[4,3] x",
                "y = Gemm<transA=1, transB=1>(x, w, b)",
                "float[5,4] w float[5] b",
                "m=3 n=5 k=4 ta=1 tb=1 bias=1 const=b",
            ),
            (
                "float[3,4] x, float[4,5] w, float[3,1] b",
                "y = Gemm(x, w, b)",
                "",
                "m=3 n=5 k=4 bias=m",
            ),
            ("float[3,4] x, float[4,5] w, float[3,5] c", "y = Gemm(x, w, c)", "", "m=3 n=5 k=4"),
            (
                "float[2,3,4] x, float[5,2,4] v",
                f"w = Transpose<perm=[1,2,0]>(v) {matmul}",
                "",
                "m=3 n=5 k=4 batch=2 tb=1",
            ),
        ):
            self.expect(inputs, body, weights, f"gemm {problem}")

    def test_quantised_products(self) -> None:
        weights = "int8[32,5] w float[5] s float[] t float[5] b uint8[] z int8[] zw uint8[5,1,16] q"
        for source, body, keys in (
            ("uint8", "y = MatMulInteger(x, w)", "type=i8"),
            (
                "uint8",
                "i = MatMulInteger(x, w) f = Cast<to=1>(i) g = Mul(s, f) h = Add(g, b) y = Relu(h)",
                "type=i8 out=f32 scale=1 bias=1 act=relu",
            ),
            ("uint8", "y = QLinearMatMul(x, t, z, w, t, zw, t, z)", "type=i8 out=i8"),
            ("uint8", "y = com.microsoft.QGemm(x, t, z, w, s, zw)", "type=i8 out=f32 scale=1"),
            (
                "uint8",
                "a = DequantizeLinear(x, t) v = DequantizeLinear(w, s) p = MatMul(a, v)"
                " y = QuantizeLinear(p, t)",
                "type=i8 out=i8 scale=1",
            ),
            ("float", "y = com.microsoft.DynamicQuantizeMatMul(x, w, t)", "type=i8 out=f32"),
            (
                "float",
                "y = com.microsoft.MatMulNBits<K=32, N=5, bits=4, block_size=32>(x, q, s)",
                "btype=q4_0 tb=1",
            ),
        ):
            self.expect(f"{source}[3,32] x", body, weights, f"gemm m=3 n=5 k=32 {keys} const=b")

    def test_convolutions(self) -> None:
        for inputs, body, weights, problem in (
            (
                "float[2,4,9,8] x",
                "c = Conv<group=2, strides=[2,1], pads=[1,0,2,0], dilations=[1,2]>(x, w)"
                " n = BatchNormalization(c, b, b, b, b) y = Relu(n)",
                "float[6,2,3,2] w float[6] b",
                "n=2 c=4 h=9 w=8 k=6 r=3 s=2 stride=2x1 pad=1x0x2x0 dilation=1x2 groups=2 bias=1"
                " act=relu",
            ),
            (
                "float[1,4,8] x",
                'y = Conv<auto_pad="SAME_UPPER", strides=[2]>(x, w)',
                "float[6,4,3] w",
                "n=1 c=4 h=1 w=8 k=6 r=1 s=3 stride=1x2 pad=0x0x0x1",
            ),
            (
                "float[1,4,5,5] x",
                "c = ConvTranspose<strides=[2,2], pads=[1,1,1,1], output_padding=[1,1]>(x, w)"
                " y = Add(c, b)",
                "float[4,6,3,3] w float[6,1,1] b",
                "n=1 c=6 h=10 w=10 k=4 r=3 s=3 stride=2 pad=1 pass=bwd-data bias=1",
            ),
            (
                "float[1,4,6,6] x",
                "c = Conv(x, w) y = Add(c, along_the_width)",
                "float[6,4,1,1] w float[6] along_the_width",
                "n=1 c=4 h=6 w=6 k=6 r=1 s=1",
            ),
            (
                "uint8[1,4,6,6] x",
                "y = QLinearConv(x, t, z, w, t, z, t, z)",
                "uint8[6,4,1,1] w float[] t uint8[] z",
                "n=1 c=4 h=6 w=6 k=6 r=1 s=1",
            ),
        ):
            self.expect(inputs, body, weights, f"conv {problem} const=filter")
        self.assertIn("read as f32", read(self.home / "model.onnx").notes[0])

    def test_activations_are_known_by_their_values(self) -> None:
        numbers = "zero = Constant<value=float{0}>() six = Constant<value=float{6}>()"
        for body, activation in (
            ("y = Clip(p, zero, six)", " act=relu6"),
            ("y = Clip(p, zero)", " act=relu"),
            ("y = LeakyRelu<alpha=0.2>(p)", " act=leaky_relu"),
            ("y = Gelu(p)", " act=gelu"),
            ('y = Gelu<approximate="tanh">(p)', " act=gelu_tanh"),
            ("s = Sigmoid(p) y = Mul(p, s)", " act=silu"),
            ("s = Softplus(p) t = Tanh(s) y = Mul(t, p)", " act=mish"),
            ("y = HardSwish(p)", " act=hardswish"),
            ("s = Sigmoid(p) y = Mul(s, six)", " act=sigmoid"),
            ("y = Mul(p, six)", ""),
            ("s = Mul(p, six) t = Sigmoid(s) y = Mul(t, p)", ""),
            ("r = Relu(p) y = Concat<axis=0>(r, p)", ""),
        ):
            self.expect(
                "float[3,4] x, float[4,5] w",
                f"{numbers} p = MatMul(x, w) {body}",
                "",
                f"gemm m=3 n=5 k=4{activation}",
            )

    def test_dimensions(self) -> None:
        path = self.model(
            "float[batch,rows,4] x, float[idle] z", "y = MatMul(x, w)", "float[4,5] w"
        )
        with self.assertRaisesRegex(OpenDimensions, "Add --dim rows=N,"):
            read(path)
        self.assertEqual(read(path, {"rows": range(2, 9)}), read(path, {"rows": (2, 8)}))
        problems, warnings = self.printed(path, rows="0..8", row=1)
        self.assertEqual(problems, ["gemm m=1..8 n=5 k=4 const=b name=y"])
        self.assertIn("batch: taken to be 1. To set it, add --dim batch=N", warnings)
        self.assertIn("'row' changes nothing here. The model's dimensions: batch, rows", warnings)
        self.assertIn("m=6..32 ", read(path, {"batch": "3..4", "rows": "2..8"}).problems[0])
        self.assertIn("more than 2147483647", read(path, {"rows": 2**30}).left_out[0])
        for bad in ("8..2", "many", -1, range(1, 9, 2)):
            with self.assertRaisesRegex(ModelError, "dimension rows="):
                read(path, {"rows": bad})
        path = self.model("float[3,depth] x", "y = MatMul(x, w)", "float[4,5] w")
        with self.assertRaisesRegex(ModelError, "with depth=9, MatMul y fails"):
            read(path, {"depth": 9})

    def test_sizes_and_branches_that_depend_on_the_data(self) -> None:
        path = self.model(
            "float[9,4] x, bool[9] keep, bool wide",
            "kept = Compress<axis=0>(x, keep)"
            " y = If<then_branch = a () => (p) { p = MatMul(kept, w) },"
            " else_branch = b () => (q) { q = MatMul(kept, v) }>(wide)",
            "float[4,50] w float[4,5] v",
        )
        with self.assertRaisesRegex(OpenDimensions, "--dim wide=N"):
            read(path)
        with self.assertRaisesRegex(OpenDimensions, "depends on the data.*--dim kept=N"):
            read(path, {"wide": 0})
        for wide, n in enumerate((5, 50)):
            workload = read(path, {"wide": wide, "kept": "1..9"})
            self.assert_problems(workload.problems, [f"gemm m=1..9 n={n} k=4 const=b"])

    def test_what_is_left_out_is_explained(self) -> None:
        path = self.model(
            "float[1,1,4,4,4] v, float[4,4] x, int32[4,4] i",
            'a = Conv(v, v) b = Einsum<equation="ij,jk">(x, x) c = MatMul(i, i)'
            " u = com.microsoft.Novel(x) d = MatMul(u, x) y = MatMul(x, x)",
        )
        workload = read(path)
        self.assertEqual(workload.problems, ["gemm m=4 n=4 k=4 name=y"])
        self.assertEqual(
            workload.left_out,
            [
                "a: a 3-D convolution",
                "b: the operator Einsum is not read",
                "c: GEMM does not take the type int32",
                "d: the shape that Novel gives is unknown",
            ],
        )

    def test_names_stay_names_and_weights_may_be_absent(self) -> None:
        path = self.model("float[3,4] x", "y = MatMul(x, w)", "float[4,5] w")
        model = onnx.load(path)
        model.graph.node[0].name = "é count=9\ngemm m=1 # a..b"
        onnx.save(model, path, save_as_external_data=True, location="data", size_threshold=0)
        (self.home / "data").unlink()
        self.assertEqual(
            self.printed(path), (["gemm m=3 n=5 k=4 const=b name=é_count_9_gemm_m_1___a_.b"], "")
        )

    def test_a_model_is_tuned(self) -> None:
        path = self.model("float[rows,4] x", "p = MatMul(x, w) y = Relu(p)", "float[4,5] w")
        self.run_program("tune", "--workload", path, "--dim=rows=3", "--only=plain", "--evals=1")
        self.assertEqual(self.best("gemm m=3 n=5 k=4 act=relu const=b")["match"], "exact")

    def test_bad_files(self) -> None:
        path = self.model("float[3,4] x", "y = MatMul(x, w)", "float[4,5] w")
        for content, message in (
            (path.read_bytes()[:60], "cut short"),
            (b"", "is empty"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ):
            path.write_bytes(content)
            self.assertIn(message, self.run_program("workloads", path, status=2)[1])

    def test_a_missing_extra_is_named(self) -> None:
        (self.home / "onnx.py").write_text("raise ImportError('absent')")
        self.environment["PYTHONPATH"] += f":{self.home}"
        path = self.model("float[4,4] x", "y = MatMul(x, x)")
        errors = self.run_program("workloads", path, status=2)[1]
        self.assertIn("pip install 'clsweep[onnx]'", errors)
