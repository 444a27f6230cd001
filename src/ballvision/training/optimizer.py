"""Muon for the hidden convolutions and AdamW for the rest."""

from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class Stepper(Protocol):
    """An optimizer as the training loop uses it."""

    def step(self, learning_rate: float) -> None: ...
    def state_dict(self) -> Any: ...
    def load_state_dict(self, states: Any) -> None: ...


def _matrix(weight: Tensor) -> Tensor:
    """A channels-last kernel as a matrix that shares its memory. Muon takes only matrices."""
    return weight.detach().permute(0, 2, 3, 1).view(len(weight), -1)


class _WithoutBfloat16(TorchFunctionMode):
    """PyTorch's Muon insists on bfloat16, which a processor without it does 15 times slower."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if kwargs and kwargs.get("dtype") is torch.bfloat16:
            kwargs = kwargs | {"dtype": torch.float32}
        return func(*args, **(kwargs or {}))


class ConvOptimizer:
    def __init__(self, net: nn.Module, weight_decay: float, muon: bool) -> None:
        """Without Muon, AdamW takes all."""
        named = dict(net.named_parameters())
        hidden = {name: p for name, p in named.items() if p.ndim == 4 and "head" not in name}
        self._kernels = [(kernel, _matrix(kernel)) for kernel in hidden.values()]
        matrices = [matrix for _, matrix in self._kernels]
        others = [parameter for name, parameter in named.items() if name not in hidden]
        self._parts = (
            torch.optim.Muon(matrices, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw")
            if muon
            else torch.optim.AdamW(matrices, weight_decay=weight_decay, fused=True),
            torch.optim.AdamW(others, weight_decay=0, fused=True),
        )
        self._net = net

    def step(self, learning_rate: float) -> None:
        for kernel, matrix in self._kernels:
            assert kernel.grad is not None
            matrix.grad = _matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        for part in self._parts:
            part.param_groups[0]["lr"] = learning_rate
            with _WithoutBfloat16():
                part.step()
        self._net.zero_grad()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
