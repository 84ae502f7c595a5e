"""Until benchmarks/held_out.py uses `openvino_weights.folder_of`."""

from aurora_cot.models.embedded.openvino_weights import _CONVERSION

__all__ = ["_CONVERSION"]
