import httpx
import pytest

from aurora_cot.core.errors import AuroraError
from aurora_cot.models.embedded import serve
from tests.support import parts

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def endpoint(isolated_user, monkeypatch):
    """The real small model, converted and served by OpenVINO. Tests share one server."""
    monkeypatch.setenv("AURORA_ENGINE", "openvino")
    monkeypatch.setenv("AURORA_THREADS", "1")
    try:
        return serve(SMALL)
    except AuroraError as error:
        parts.missing(str(error))


@pytest.fixture
def client(endpoint):
    key = {"Authorization": f"Bearer {endpoint.api_key}"}
    root = endpoint.base_url.removesuffix("/v1")
    with httpx.Client(base_url=root, headers=key, trust_env=False, timeout=200) as client:
        yield client
