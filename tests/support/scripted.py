"""An OpenAI-compatible server on loopback whose replies and faults a test scripts.

with ScriptedServer(lambda prompt: "The answer is 4.") as server:
    graph = build_graph(model="openai:scripted", base_url=server.url)
"""

import contextlib
import json
import re
import select
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response as it is sent. A body that is neither text nor bytes is sent as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message, code=None, headers=None, **fields):
    """An error in OpenAI's shape."""
    return Raw(status, {"error": {"message": message, "code": code, **fields}}, headers or {})


def completion(*contents, finish_reason="stop", usage=(10, 5), **message_fields):
    """A chat completion with one choice for each content; `usage` is (in, out) or None."""
    body = {"id": "scripted", "object": "chat.completion", "created": 0, "model": "scripted"}
    body["choices"] = [
        {
            "index": index,
            "message": {"role": "assistant", "content": content, **message_fields},
            "finish_reason": finish_reason,
        }
        for index, content in enumerate(contents)
    ]
    if usage:
        body["usage"] = {
            "prompt_tokens": usage[0],
            "completion_tokens": usage[1],
            "total_tokens": sum(usage),
        }
    return Raw(200, body)


def with_logprobs(response, *tokens):
    """Give a completion's first choice these (token, log-probability) pairs."""
    content = [{"token": token, "logprob": value, "top_logprobs": []} for token, value in tokens]
    response.body["choices"][0]["logprobs"] = {"content": content}
    return response


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def count_tokens(text):
    return max(1, len(text) // 4)


class ScriptedServer:
    """Answers each choice of each request with `respond(text of the last message)`, after `delay`.

    `fault(call)` sees every request first, as a `Call`. It returns None for the usual reply, a
    `Raw` to send instead, or the result of `call.drop()`, `hang()`, `trickle()` or `stream()`.
    `respond`, `delay` and `fault` may be replaced while the server runs.
    """

    def __init__(self, respond, delay=0.0, *, fault=None, record=True):
        self.respond, self.delay, self.fault, self.record = respond, delay, fault, record
        self.requests = []  # JSON bodies in order of arrival, unless `record` is off
        self.pages = {}  # a `Raw` for each path that may be fetched
        self.count = 0
        self.active = 0
        self.peak = 0  # the most requests in progress at once
        self.hung_up = threading.Event()  # a client left while `hang` or `trickle` held it
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._connections = set()

    def __enter__(self):
        self._http = _Listener(("127.0.0.1", 0), Call)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()
        for connection in self._connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def text_for(self, call):
        return self.respond(call.prompt)

    @property
    def prompts(self):
        """The text of the last message of each request."""
        return [text_of(body["messages"][-1]) for body in self.requests]


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024


class Call(BaseHTTPRequestHandler):
    """One request: its `body`, `prompt`, `step`, `number` (from 1), `path` and `headers`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    _HANDLED = object()

    def handle(self):
        self.script = self.server.script
        self.script._connections.add(self.connection)
        try:
            with contextlib.suppress(ConnectionError):
                super().handle()
        finally:
            self.script._connections.discard(self.connection)

    def do_POST(self):
        script = self.script
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            self.drop()
            return
        self.body = json.loads(sent)
        self.prompt = text_of(self.body.get("messages", [{}])[-1])
        self.step = self.headers.get("X-Aurora-Step")
        with script._lock:
            script.count += 1
            script.active += 1
            script.peak = max(script.peak, script.active)
            self.number = script.count
            if script.record:
                script.requests.append(self.body)
        try:
            reply = (script.fault and script.fault(self)) or self.usual_reply()
        finally:
            with script._lock:
                script.active -= 1
        if reply is not self._HANDLED:
            self._send(reply)

    def do_GET(self):
        self._send(self.script.pages.get(self.path) or Raw(404, "Not found"))

    def usual_reply(self):
        self.script._stopping.wait(self.script.delay)
        texts = [self.script.text_for(self) for _ in range(self.body.get("n") or 1)]
        read = sum(count_tokens(text_of(message)) for message in self.body["messages"])
        return completion(*texts, usage=(read, sum(map(count_tokens, texts))))

    def drop(self):
        """Close the connection without a reply."""
        self.close_connection = True
        return self._HANDLED

    def hang(self):
        """Say nothing until the client leaves."""
        while self._client_waits():
            pass
        return self.drop()

    def trickle(self):
        """Send a body that never ends, a space at a time."""
        self._send_head(200, {"Content-Type": "application/json", "Content-Length": 10**6})
        try:
            while self._client_waits():
                self.wfile.write(b" ")
        except ConnectionError:
            self.script.hung_up.set()
        return self.drop()

    def stream(self, pieces):
        """Send each piece of text as an event when the iterable yields it."""
        self._send_head(200, {"Content-Type": "text/event-stream", "Connection": "close"})
        for piece in pieces:
            delta = {"role": "assistant", "content": piece}
            self.wfile.write(_event({"choices": [{"index": 0, "delta": delta}]}).encode())
        self.wfile.write(_as_events(completion("").body).encode())
        return self.drop()

    def _client_waits(self):
        if select.select([self.connection], [], [], 0.05)[0]:
            self.script.hung_up.set()
            return False
        return not self.script._stopping.is_set()

    def _send(self, reply):
        body, kind = reply.body, "text/plain"
        if isinstance(body, dict) and body.get("choices") and self.body.get("stream"):
            body, kind = _as_events(body), "text/event-stream"
        elif not isinstance(body, str | bytes):
            body, kind = json.dumps(body), "application/json"
        data = body.encode() if isinstance(body, str) else body
        self._send_head(
            reply.status, {"Content-Type": kind, "Content-Length": len(data), **reply.headers}
        )
        self.wfile.write(data)

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


def _as_events(body):
    chunks = []
    for choice in body["choices"]:
        message = choice["message"]
        words = re.findall(r"\s*\S+|\s+", message["content"] or "")
        deltas = [{**message, "content": ""}, *({"content": word} for word in words)]
        chunks += [{"choices": [{"index": choice["index"], "delta": delta}]} for delta in deltas]
        last = {"index": choice["index"], "delta": {}, "finish_reason": choice["finish_reason"]}
        chunks.append({"choices": [last | {"logprobs": choice.get("logprobs")}]})
    if "usage" in body:
        chunks.append({"choices": [], "usage": body["usage"]})
    signed = {key: body[key] for key in ("model", "system_fingerprint") if key in body}
    return "".join(_event(signed | chunk) for chunk in chunks) + "data: [DONE]\n\n"


def _event(chunk):
    head = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return f"data: {json.dumps(head | chunk)}\n\n"
