"""The structs that CMSIS-NN's kernels have in common."""

from typing import Any

from kernproof.ops._quant import Requantised
from kernproof.spec.call import Buffer, Input, SizeOf


def dims(n: int, h: int, w: int, c: int) -> dict[str, int]:
    return {"n": n, "h": h, "w": w, "c": c}


def context(buffer: Buffer | None) -> dict[str, Any]:
    return {"buf": buffer, "size": SizeOf(buffer)}


def offsets(input_zero_point: int, layer: Requantised) -> dict[str, Any]:
    return {
        "input_offset": -input_zero_point,
        "output_offset": layer.zero_point,
        "activation": {"min": layer.low, "max": layer.high},
    }


def bias_arguments(layer: Requantised) -> dict[str, Any]:
    return {
        "bias_dims": dims(1, 1, 1, layer.output.shape[-1]),
        "bias_data": None if layer.bias is None else Input("bias", layer.bias),
    }


def per_channel_scales(layer: Requantised) -> dict[str, Any]:
    return {"multiplier": Input("multiplier", layer.multiplier), "shift": Input("shift", layer.shift)}
