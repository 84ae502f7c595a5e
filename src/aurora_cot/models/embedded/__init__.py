"""The model on the user's own machine: OpenVINO's server or llama.cpp's, reached over loopback."""

from aurora_cot.models.embedded.gguf_weights import fetch
from aurora_cot.models.embedded.names import is_local
from aurora_cot.models.embedded.server import Endpoint, serve, warm_servers

__all__ = ["Endpoint", "fetch", "is_local", "serve", "warm_servers"]
