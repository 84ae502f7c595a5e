import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_api

from aurora_cot.core.errors import ModelError
from aurora_cot.models import embedded
from tests.support import parts


@pytest.fixture(autouse=True)
def on_llama_cpp(isolated_user, monkeypatch):
    """Whatever this processor prefers. Tests of the other engine say so."""
    monkeypatch.setenv("AURORA_ENGINE", "llama.cpp")


@pytest.fixture(scope="session")
def small_name():
    return "local:HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small_file(small_name):
    try:
        return embedded.fetch(small_name)
    except ModelError as error:
        parts.missing(str(error))


class Hub(BaseHTTPRequestHandler):
    """Serves `server.repos`, a dict of repository to file name to bytes, and refuses the rest."""

    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        path = self.path.partition("?")[0].removeprefix("/api/models").lstrip("/")
        repo, _, name = path.partition("/resolve/main/")
        files = self.server.repos.get(repo)
        if files is None or (name and name not in files):
            return self.send_error(403 if files is None else 404)
        listing = {"id": repo, "siblings": [{"rfilename": file} for file in files]}
        body = files[name] if name else json.dumps(listing).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if self.server.drops else body)
        return None

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback, and an empty cache."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.repos, server.requests, server.drops = {}, [], False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(hf_api.api, "endpoint", url)
    for name, value in {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ASSETS_CACHE": str(tmp_path / "assets"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    yield server
    server.shutdown()
    server.server_close()
