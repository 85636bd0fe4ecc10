"""Times the ResNet example in f16 beside eager PyTorch, on an NVIDIA GPU and with random weights.

It needs torchvision and the examples' requirements.
"""

import argparse
import copy
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import clsweep
import numpy as np
import torch
import torchvision
from torch.nn.utils import fuse_conv_bn_eval

sys.path.append(str(Path(__file__).parents[2] / "python/examples"))
from resnet import SIDE, ResNet

ROUNDS, CALLS = 7, 10


def random_model(name: str) -> torch.nn.Module:
    torch.manual_seed(1)
    model = torchvision.models.get_model(name).eval().requires_grad_(False)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.weight.uniform_(0.5, 1)
            module.bias.uniform_(-0.1, 0.1)
    return model


def folded(model: torch.nn.Module) -> torch.nn.Module:
    """With each batch normalisation folded into the convolution before it, as in the example."""
    model = copy.deepcopy(model)
    for parent in list(model.modules()):
        children = list(parent.named_children())
        for (name, conv), (norm_name, norm) in zip(children, children[1:], strict=False):
            if isinstance(norm, torch.nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, torch.nn.Identity())
    return model


def milliseconds(work: Callable[[], object], finish: Callable[[], object]) -> float:
    work()
    finish()
    start = time.perf_counter()
    for _ in range(CALLS):
        work()
    finish()
    return 1e3 * (time.perf_counter() - start) / CALLS


class Comparison:
    def __init__(self, name: str, batch: int) -> None:
        model = random_model(name)
        weights = {key: value.numpy() for key, value in model.state_dict().items()}
        images = np.random.default_rng(1).uniform(-1, 1, (batch, 3, SIDE, SIDE)).astype(np.float32)
        self.name, self.network = name, ResNet(clsweep.queue_for(), weights, half=True)
        self.ours = self.network.upload(images)
        form = {"device": "cuda", "dtype": torch.half, "memory_format": torch.channels_last}
        self.theirs = torch.from_numpy(images).to(**form)
        peers = {"its batch norms folded": folded(model), "torchvision's model as it is": model}
        self.peers = {label: peer.to(**form) for label, peer in peers.items()}

    @torch.inference_mode()
    def report(self, state: str) -> None:
        network = self.network
        found = network.logits(self.ours).get().astype(np.float32)
        for label, peer in self.peers.items():
            expected = peer(self.theirs).float().cpu().numpy()
            error = np.abs(found - expected).max() / np.abs(expected).max()
            if not error < 1e-2:
                raise SystemExit(f"{self.name} differs by {error:.1e} of the largest logit")
            rounds = [
                (
                    milliseconds(lambda: network.logits(self.ours), network.queue.finish),
                    milliseconds(lambda peer=peer: peer(self.theirs), torch.cuda.synchronize),
                )
                for _ in range(ROUNDS)
            ]
            own, other = map(statistics.median, zip(*rounds, strict=True))
            ratio = statistics.median(first / second for first, second in rounds)
            print(
                f"{self.name}, {state}: {own:.2f} ms; PyTorch with {label}: {other:.2f} ms; "
                f"{ratio:.2f} times as long; the logits differ by {error:.1e}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["resnet18", "resnet50"])
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--tune", metavar="BUDGET", help="then tune, and time again")
    options = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for name in options.models:
        comparison = Comparison(name, options.batch)
        comparison.report("as the database stands")
        if options.tune:
            clsweep.tune(comparison.network.problems(), options.tune)
            comparison.report("tuned")


if __name__ == "__main__":
    main()
