"""The small models that embed, rank and check. They run on ONNX Runtime, without torch."""

from aurora_cot.models.encoders.encoder import Encoder, Reading

__all__ = ["Encoder", "Reading"]
