"""For tests of logic and faults: an embedder without torch, and a wiki that misbehaves."""

import asyncio
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from aurora_cot.models import embedder
from aurora_cot.text.words import keywords


def ask(sources, question, terms=(), limit=5, **options):
    return asyncio.run(sources.gather(question, terms, {}, limit=limit, **options))


def titles(findings):
    return [passage["title"] for passage in findings.passages]


class BagOfWords:
    """Texts are close when they share words. `seen` lists all that it was given."""

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        rows = np.zeros((len(texts), embedder.DIMENSIONS), np.float32)
        for row, text in zip(rows, texts, strict=True):
            for word in keywords(text) or [""]:
                row[zlib.crc32(word.encode()) % len(row)] += 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class ScriptedWiki(ThreadingHTTPServer):
    """`reply(parameters)` gives a JSON object, or (status, text, headers)."""

    daemon_threads = True

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/w/api.php"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that gave up are expected."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append(parameters | {"agent": self.headers["User-Agent"]})
        reply = self.server.reply(parameters)
        status, text, headers = (200, json.dumps(reply), {}) if isinstance(reply, dict) else reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def page(title, text, **fields):
    url = "https://wiki.example/" + title.replace(" ", "_")
    return {"ns": 0, "title": title, "extract": text, "fullurl": url, **fields}


def hits(*pages, **fields):
    return {"query": {"pages": [{"index": i, **p} for i, p in enumerate(pages)], **fields}}
