"""Runs a torch.nn.Module once, and records the operators that PyTorch dispatches."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from .epilogue import Dataflow, Step
from .errors import Inexpressible, ModelError, require
from .products import Findings, Product
from .torch_products import products_of

torch = require("torch")
trees = require("torch.utils._pytree")
attention = require("torch.nn.attention")
StorageWeakRef = require("torch.multiprocessing.reductions").StorageWeakRef
TorchDispatchMode: Any = require("torch.utils._python_dispatch").TorchDispatchMode

ELEMENTWISE = {
    *("add", "sub", "mul", "div", "pow", "neg", "exp", "log1p", "erf", "clamp", "clamp_min"),
    *("relu", "hardtanh", "tanh", "sigmoid", "gelu", "silu", "leaky_relu", "hardswish"),
    *("hardsigmoid", "softplus", "mish", "clone"),
}


def tensors_in(tree: object) -> list[Any]:
    leaves = trees.tree_leaves(tree)
    return [leaf for leaf in leaves if torch.is_tensor(leaf) and leaf.layout == torch.strided]


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    """A value is what one storage holds between two writes, so views share their base's."""

    def __init__(self, constants: list[Any]) -> None:
        super().__init__()
        self.found = Findings()
        self.layers: list[str] = []
        self._values: dict[object, int] = {}
        self._numbers = itertools.count()
        self._constants = set(map(self._value, constants))
        self._dataflow: Dataflow | None = Dataflow()
        self._results: list[tuple[Product, int]] = []

    def _value(self, tensor: Any, written: bool = False) -> int:
        storage = StorageWeakRef(tensor.untyped_storage())
        if written or storage not in self._values:
            self._values[storage] = next(self._numbers)
        return self._values[storage]

    def _is_constant(self, tensor: Any) -> bool:
        return self._value(tensor) in self._constants

    def __torch_dispatch__(
        self, call: Any, _: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        options = options or {}
        result = call(*arguments, **options)
        operator = call.overloadpacket.__name__
        inputs, outputs = tensors_in((arguments, options)), tensors_in(result)
        step = Step([self._value(tensor) for tensor in inputs])
        if call.is_view or operator == "_unsafe_view":
            # A part, or another order, cannot share an epilogue with the whole.
            is_whole = all(t.numel() == inputs[0].numel() and t.is_contiguous() for t in outputs)
            if self._dataflow and not is_whole and operator not in ("detach", "alias"):
                self._dataflow.add(step)
            return result
        name = self.layers[-1] if self.layers else operator
        products = []
        try:
            if any(torch.is_tensor(a) and a.layout != torch.strided for a in arguments):
                if "mm" in operator:
                    raise Inexpressible("an operand is sparse")
            else:
                products = products_of(operator, arguments, self._is_constant)
        except Inexpressible as reason:
            self.found.left_out.append((name, str(reason)))
        self._describe(step, call, arguments, options)
        written = [self._value(tensor, written=True) for tensor in outputs]
        if inputs and self._constants.issuperset(step.inputs):
            self._constants.update(written)
        step.output = written[0] if written else None
        for product in products:
            product.name = name
            self.found.products.append(product)
        if self._dataflow:
            self._dataflow.add(step)
            self._results += [(product, written[0]) for product in products]
        return result

    def _describe(self, step: Step, call: Any, arguments: Any, options: Any) -> None:
        operator = call.overloadpacket.__name__.removesuffix("_")
        if operator in ("native_batch_norm", "cudnn_batch_norm") and not arguments[5]:
            step.addend = (arguments[0].shape[1], *[1] * (arguments[0].dim() - 2))
        if operator not in ELEMENTWISE or tensors_in(options):
            return
        tensors = tensors_in(arguments)
        if operator == "add" and len(tensors) == 2 and sum(map(self._is_constant, tensors)) == 1:
            step.addend = tuple(next(filter(self._is_constant, tensors)).shape)
        # The closure must not keep the tensors alive.
        template = [... if torch.is_tensor(argument) else argument for argument in arguments]

        def run(inputs: list[list[float]]) -> list[float]:
            probes = (torch.tensor(numbers, device="cpu") for numbers in inputs)
            filled = [next(probes) if argument is ... else argument for argument in template]
            try:
                return list(call(*filled, **options).tolist())
            except RuntimeError:
                return [math.nan] * len(inputs[0])

        step.elementwise = run

    def end_forward_pass(self, outputs: list[Any]) -> None:
        if self._dataflow:
            self._dataflow.add(Step([self._value(tensor) for tensor in outputs]))
            for product, value in self._results:
                if product.keys["type"] != "i8":
                    self._dataflow.fuse(product, value)
        self._dataflow = None


@contextlib.contextmanager
def unfused(module: Any) -> Iterator[None]:
    """Makes attention and recurrent layers show their products."""
    switches = torch.backends
    before = switches.mha.get_fastpath_enabled(), switches.mkldnn.enabled, switches.cudnn.enabled
    switches.mha.set_fastpath_enabled(False)
    if any(isinstance(layer, torch.nn.RNNBase) for layer in module.modules()):
        switches.mkldnn.enabled = switches.cudnn.enabled = False
    try:
        with attention.sdpa_kernel(attention.SDPBackend.MATH):
            yield
    finally:
        switches.mha.set_fastpath_enabled(before[0])
        switches.mkldnn.enabled, switches.cudnn.enabled = before[1:]


@contextlib.contextmanager
def naming_layers(module: Any, layers: list[str]) -> Iterator[None]:
    """Keeps the names of the submodules that are running in `layers`."""

    def leave(*_: object) -> None:
        layers.pop()

    with contextlib.ExitStack() as hooks:
        for name, layer in module.named_modules():
            if name and not isinstance(layer, torch.jit.ScriptModule):
                hooks.enter_context(
                    layer.register_forward_pre_hook(lambda *_, name=name: layers.append(name))
                )
                hooks.enter_context(layer.register_forward_hook(leave))
        yield


@contextlib.contextmanager
def keeping_buffers(module: Any) -> Iterator[None]:
    """A module in training mode updates its statistics as it runs."""
    saved = [(buffer, buffer.clone()) for buffer in module.buffers()]
    try:
        yield
    finally:
        with torch.no_grad():
            for buffer, before in saved:
                if buffer.shape == before.shape:
                    buffer.data.copy_(before)


def read_module(module: Any, example: Any, backward: bool, sizes: Mapping[str, int]) -> Findings:
    if not isinstance(module, torch.nn.Module):
        raise ModelError(f"a model is a path or a torch.nn.Module, not {type(module).__name__}")
    if example is None:
        raise ModelError("a torch.nn.Module needs an example input")
    given = example(**sizes) if callable(example) else example
    keywords = dict(given) if isinstance(given, Mapping) else {}
    arguments = () if keywords else given if isinstance(given, tuple) else (given,)
    weights = [*module.parameters(), *module.buffers()]
    recorder = Recorder([t for t in tensors_in(weights) if not (backward and t.requires_grad)])
    recorder.found.dimensions = list(sizes) if callable(example) else []
    with (
        torch.inference_mode(False),
        torch.set_grad_enabled(backward),
        unfused(module),
        keeping_buffers(module),
    ):
        with naming_layers(module, recorder.layers), recorder:
            outputs = tensors_in(module(*arguments, **keywords))
        recorder.end_forward_pass(outputs)
        if backward:
            ends = [tensor for tensor in outputs if tensor.requires_grad]
            starts = [t for t in tensors_in((weights, arguments, keywords)) if t.requires_grad]
            if not ends:
                raise ModelError("backward is set, but no output of the module has a gradient")
            gradients = [torch.ones_like(tensor) for tensor in ends]
            recorder.layers.append("backward")
            with recorder:
                torch.autograd.grad(ends, starts, gradients, allow_unused=True)
    return recorder.found
