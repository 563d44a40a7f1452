"""Makes a frozen network quick on the processor at hand, for one sentence at a time."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_USUAL_ROWS = 32


def quick_type() -> torch.dtype:
    """bfloat16 is three times as fast where the processor has it, and far slower elsewhere."""
    found: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if found.get("avx512_bf16") or found.get("amx_bf16") else torch.float32


def pack_weights(network: nn.Module) -> None:
    """Lays out each linear layer's matrix once, which PyTorch would do again for every sentence.

    That takes up to half of the time. The two operators are those that PyTorch's compiler uses.
    """
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if is_x86 and hasattr(torch.ops.mkldnn, "_reorder_linear_weight"):
        for layer in network.modules():
            if type(layer) is nn.Linear:
                packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)
                vars(layer)["forward"] = partial(_linear, packed, layer.bias)


def _linear(packed: Tensor, bias: Tensor | None, rows: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")
