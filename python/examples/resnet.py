"""Classifies an image with timm's ResNet-18 or -50 on clsweep, checked against onnxruntime."""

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
from PIL import Image, ImageOps
from pyopencl.array import Array, to_device
from pyopencl.tools import ImmediateAllocator, MemoryPool
from resnet_onnx import graph_of
from safetensors.numpy import load_file

SIDE = 224
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
EPSILON = 1e-5


class ResNet:
    def __init__(self, queue: cl.CommandQueue, weights: dict[str, Values], half: bool) -> None:
        self.queue, self.weights, self.half = queue, weights, half
        self.dtype = np.dtype(np.float16 if half else np.float32)
        self.memory = MemoryPool(ImmediateAllocator(queue))
        self.kernels = kernels_of(queue, "resnet.cl", *["-DHALF"] * half)
        self.kernels["mean_pool"].set_scalar_arg_dtypes([None, None, np.int32])
        self.layers: list[clsweep.Conv2d] = []
        self.stem = self.conv("conv1", "bn1", 2, "relu")
        names = sorted({name.partition(".conv")[0] for name in weights if ".conv" in name})
        self.blocks = [self.block(name) for name in names]
        matrix, bias = (weights[name].astype(self.dtype) for name in ("fc.weight", "fc.bias"))
        self.classifier = clsweep.Linear(matrix, bias, queue=queue)

    def arranged(self, values: Values) -> Values:
        """Tensor cores are fastest with the channels last, and a CPU with them first."""
        return np.ascontiguousarray(
            values.transpose(0, 2, 3, 1) if self.half else values, self.dtype
        )

    def conv(self, name: str, norm: str, stride: int, act: str | None) -> clsweep.Conv2d:
        """With its batch normalisation folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        factor = gain / np.sqrt(variance + EPSILON)
        filters = self.weights[f"{name}.weight"] * factor[:, None, None, None]
        layer = clsweep.Conv2d(
            self.arranged(filters),
            (shift - mean * factor).astype(self.dtype),
            stride,
            padding=filters.shape[-1] // 2,
            act=act,
            layout="nhwc" if self.half else "nchw",
            queue=self.queue,
        )
        self.layers.append(layer)
        return layer

    def block(self, name: str) -> tuple[list[clsweep.Conv2d], clsweep.Conv2d | None]:
        """Its main path, and any convolution on its shortcut."""
        stride = 2 if name in ("layer2.0", "layer3.0", "layer4.0") else 1
        strides = [1, stride, 1] if f"{name}.conv3.weight" in self.weights else [stride, 1]
        path = [
            self.conv(f"{name}.conv{i}", f"{name}.bn{i}", step, "relu")
            for i, step in enumerate(strides, 1)
        ]
        if f"{name}.downsample.0.weight" not in self.weights:
            return path, None
        return path, self.conv(f"{name}.downsample.0", f"{name}.downsample.1", stride, None)

    def problems(self) -> list[str]:
        """Of the calls so far."""
        return [str(layer.problem) for layer in (*self.layers, self.classifier)]

    def sizes(self, x: Array) -> tuple[int, int, int]:
        """The batch, the channels and the side."""
        return x.shape[0], x.shape[3 if self.half else 1], x.shape[2]

    def max_pool(self, x: Array) -> Array:
        batch, channels, side = self.sizes(x)
        less = side // 2
        shape = (batch, less, less, channels) if self.half else (batch, channels, less, less)
        out = Array(self.queue, shape, self.dtype, allocator=self.memory)
        if self.half:
            items, group = (channels // 8, less, batch * less), (8, 8, 2)
        else:
            items, group = (less // 8, batch * channels * less, 1), (less // 8, 8, 1)
        self.kernels["max_pool"](self.queue, items, group, out.data, x.data)
        return out

    def mean_pool(self, x: Array) -> Array:
        batch, channels, side = self.sizes(x)
        out = Array(self.queue, (batch, channels), self.dtype, allocator=self.memory)
        items = channels // 8 if self.half else channels, batch
        self.kernels["mean_pool"](self.queue, items, (32, 1), out.data, x.data, side * side)
        return out

    def upload(self, images: Values) -> Array:
        return to_device(self.queue, self.arranged(images), self.memory)

    def logits(self, images: Array) -> Array:
        """It only enqueues."""
        x = self.max_pool(self.stem(images))
        for path, shortcut in self.blocks:
            y = x
            for layer in path[:-1]:
                y = layer(y)
            # beta adds the shortcut before the activation.
            x = path[-1](y, x if shortcut is None else shortcut(x), beta=1)
        return self.classifier(self.mean_pool(x))

    def __call__(self, images: Values) -> Values:
        return np.asarray(self.logits(self.upload(images)).get(), np.float32)


def pixels_of(path: str) -> Values:
    image = ImageOps.fit(Image.open(path).convert("RGB"), (SIDE, SIDE), Image.Resampling.BICUBIC)
    return np.asarray((np.asarray(image) / 255 - MEAN) / DEVIATION, np.float32).transpose(2, 0, 1)


def main() -> None:
    parser = parser_for(__doc__, "timm/resnet18.a1_in1k")
    parser.add_argument("image")
    parser.add_argument("--batch", type=int, default=1, help="copies of the image")
    parser.add_argument("--half", action="store_true", help="run in f16")
    options = parser.parse_args()
    images = np.stack([pixels_of(options.image)] * options.batch).copy()
    weights = load_file(model_file(options.model, "model.safetensors"))
    network = ResNet(clsweep.queue_for(options.device), weights, options.half)
    if options.tune:
        network(images)
        clsweep.tune(network.problems(), options.tune, device=options.device)

    logits = network(images)
    shares = np.exp(logits[0] - logits[0].max())
    for label in np.argsort(-shares)[:3]:
        print(f"{shares[label] / shares.sum():6.1%}  ImageNet class {label}")
    session = session_of(graph_of(weights))
    require_close(logits, session.run(None, {"images": images})[0], 2e-2 if options.half else 1e-3)
    if options.time:
        time_in_turn(lambda: network(images), lambda: session.run(None, {"images": images}), 10)


if __name__ == "__main__":
    main()
