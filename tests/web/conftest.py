import contextlib
import socket
import threading

import pytest
import uvicorn
from fastapi import FastAPI

from aurora_cot import Settings
from aurora_cot.graph.setup import Setup
from aurora_cot.web.api import openai_api
from aurora_cot.web.guard import Guard


@pytest.fixture
def serve_api(puppet):
    """Starts the guarded API, without the page, and gives its root URL."""
    settings = Settings(preset="paper", demonstrations="none")
    engines = {
        name: Setup(model=name, base_url=puppet.url, settings=settings)
        for name in ("openai:small", "openai:large")
    }

    def serve(key=None, plain=False, **changes):
        changed = {name: setup.model_copy(update=changes) for name, setup in engines.items()}
        app = FastAPI()
        app.mount("/v1", openai_api(changed, plain=plain))
        app.get("/")(lambda: "the page")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = uvicorn.Server(uvicorn.Config(Guard(app, key), log_config=None))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with contextlib.ExitStack() as stack:
        yield serve
