"""Small PyTorch modules. scripts/check-models runs it."""

import copy

import torch
from clsweep.models import ModelError, read
from models.counting import ModelTest, flops_of, unnamed
from torch import nn


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, padding=1, bias=False),
        nn.BatchNorm2d(8),
        nn.ReLU(inplace=True),
        nn.ConvTranspose2d(8, 4, 2, stride=2),
        nn.Flatten(2),
        nn.Linear(144, 10),
        nn.GELU("tanh"),
    )


class Modules(ModelTest):
    def test_inference(self) -> None:
        workload = read(network().eval(), example=torch.ones(2, 3, 6, 6))
        self.assert_problems(
            workload.problems,
            [
                "conv n=2 c=3 h=6 w=6 k=8 r=3 s=3 pad=1 bias=1 act=relu const=filter",
                "conv n=2 c=4 h=12 w=12 k=8 r=2 s=2 stride=2 pass=bwd-data bias=1 const=filter",
                "gemm m=8 n=10 k=144 tb=1 bias=1 act=gelu_tanh const=b",
            ],
        )
        self.assertTrue(workload.problems[2].endswith(" name=5"))
        self.assertEqual((workload.left_out, workload.notes), ([], []))

    def test_training_leaves_the_module_as_it_was(self) -> None:
        module = network()
        before = copy.deepcopy(module.state_dict())
        self.assert_problems(
            read(module, example=torch.ones(2, 3, 6, 6), backward=True).problems,
            [
                "conv n=2 c=3 h=6 w=6 k=8 r=3 s=3 pad=1",
                "conv n=2 c=4 h=12 w=12 k=8 r=2 s=2 stride=2 pass=bwd-data bias=1",
                "gemm m=8 n=10 k=144 tb=1 bias=1 act=gelu_tanh",
                "gemm m=8 n=144 k=10",
                "gemm m=10 n=144 k=8 ta=1",
                "conv n=2 c=4 h=12 w=12 k=8 r=2 s=2 stride=2",
                "conv n=2 c=4 h=12 w=12 k=8 r=2 s=2 stride=2 pass=bwd-filter",
                "conv n=2 c=3 h=6 w=6 k=8 r=3 s=3 pad=1 pass=bwd-filter",
            ],
        )
        torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)
        self.assertEqual({parameter.grad for parameter in module.parameters()}, {None})

    def test_fused_attention_shows_its_products_over_a_range(self) -> None:
        layer = nn.TransformerEncoderLayer(16, 2, 40, batch_first=True).eval()
        workload = read(
            layer, {"tokens": "2..9"}, lambda tokens: {"src": torch.ones(1, tokens, 16)}
        )
        self.assert_problems(
            workload.problems,
            [
                "gemm m=2..9 n=48 k=16 tb=1 bias=1 const=b",
                "gemm m=2..9 n=2..9 k=8 batch=2 tb=1",
                "gemm m=2..9 n=8 k=2..9 batch=2",
                "gemm m=2..9 n=16 k=16 tb=1 bias=1 const=b",
                "gemm m=2..9 n=40 k=16 tb=1 bias=1 act=relu const=b",
                "gemm m=2..9 n=16 k=40 tb=1 bias=1 const=b",
            ],
        )
        self.assertTrue(torch.backends.mha.get_fastpath_enabled())

    def test_recurrent_layers(self) -> None:
        problems = read(nn.LSTM(6, 10), example=torch.ones(7, 3, 6)).problems
        self.assertEqual(sum(map(flops_of, problems)), 2 * 7 * 3 * 40 * (6 + 10))

    def test_types_layouts_and_modules_without_weights(self) -> None:
        image = torch.ones(1, 3, 5, 5).to(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            self.assertEqual(
                unnamed(read(nn.Conv2d(3, 4, 1, bias=False), example=image).problems),
                ["conv n=1 c=3 h=5 w=5 k=4 r=1 s=1 type=bf16 layout=nhwc const=filter"],
            )
        with torch.device("meta"):
            workload = read(
                nn.Sequential(nn.Conv1d(3, 4, 2), nn.SiLU()), example=torch.ones(1, 3, 9)
            )
        self.assertEqual(
            unnamed(workload.problems),
            ["conv n=1 c=3 h=1 w=9 k=4 r=1 s=2 bias=1 act=silu const=filter"],
        )

    def test_what_is_left_out_is_explained(self) -> None:
        workload = read(nn.Sequential(nn.Conv3d(1, 1, 1)), example=torch.ones(1, 1, 2, 2, 2))
        self.assertEqual((workload.problems, workload.left_out), ([], ["0: a 3-D convolution"]))
        workload = read(nn.Bilinear(2, 3, 4), example=(torch.ones(1, 2), torch.ones(1, 3)))
        self.assertIn("_trilinear is not read", workload.left_out[0])

    def test_bad_arguments(self) -> None:
        with self.assertRaisesRegex(ModelError, "needs an example"):
            read(network())
        with self.assertRaisesRegex(ModelError, "not int"):
            read(7)
        with self.assertRaisesRegex(ModelError, "--training"):
            read("model.onnx", backward=True)
        with self.assertRaisesRegex(ModelError, "has a gradient"):
            read(nn.ReLU(), example=torch.ones(1), backward=True)
