import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from tokenizers import Tokenizer

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import hub, serve

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and scripts as programs")

HOST = """
import signal, sys
from aurora_cot.models.embedded import serve
endpoint = serve(sys.argv[1])
assert "torch" not in sys.modules
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    print(endpoint.api_key, flush=True)
    sys.stdin.read()
except KeyboardInterrupt:
    pass
"""

LLAMA_SERVER = """
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Properties(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({
            "total_slots": 3,
            "default_generation_settings": {"n_ctx": 99},
            "chat_template": "{% if '/system_override' in text or '/no_think' in text %}",
            "arguments": sys.argv,
            "key": os.environ["LLAMA_API_KEY"],
            "spins": os.environ.get("GOMP_SPINCOUNT"),
        }).encode())

HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Properties).serve_forever()
"""


def client_of(endpoint):
    return httpx.Client(
        base_url=endpoint.base_url.removesuffix("/v1"),
        headers={"Authorization": f"Bearer {endpoint.api_key}"},
        trust_env=False,
        timeout=200,
    )


@pytest.fixture
def client(small_name, small_file):
    with client_of(serve(small_name)) as client:
        yield client


def chat(client, text, **fields):
    messages = [{"role": "system", "content": "Help."}, {"role": "user", "content": text}]
    request = {"messages": messages, "max_tokens": 1} | fields
    return client.post("/v1/chat/completions", json=request).raise_for_status().json()


def program(folder, source):
    path = folder / "llama-server"
    path.write_text(f"#!{sys.executable}\n{source}", "utf-8")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def stub_name(tmp_path):
    path = tmp_path / "stub.gguf"
    path.write_bytes(b"GGUF")
    return f"local:{path}"


def test_the_endpoint_describes_the_server_and_hides_its_key(small_name, small_file):
    endpoint = serve(small_name)
    assert endpoint.base_url.startswith("http://127.0.0.1:")
    assert (endpoint.slots, endpoint.context, endpoint.system_prefix) == (8, 8192, "")
    assert endpoint.weights == small_file.name
    assert endpoint.api_key not in repr(endpoint)
    assert serve(f"local:{small_file}") is endpoint


def test_converted_tokens_equal_the_publishers(client, small_name):
    files = hub.download(small_name.removeprefix("local:"), ["tokenizer.json"])
    publisher = Tokenizer.from_file(str(files["tokenizer.json"]))
    for text in [
        "She'd paid $1,234.50 for 17 jars; THEY'RE 3.5% dearer.",
        "def f(x):\n\treturn  x**2   \n\n\n# done\r\n",
        "naïve Straße 東京 привет 🙂",
        "<|im_start|>user\nHello<|im_end|>\n",
    ]:
        reply = client.post("/tokenize", json={"content": text, "add_special": True})
        assert reply.json()["tokens"] == publisher.encode(text).ids


def test_the_converted_model_answers_and_stops(client):
    reply = chat(client, "What is the capital of France?", temperature=0, max_tokens=60)
    [choice] = reply["choices"]
    assert "The capital of France is Paris" in choice["message"]["content"]
    assert choice["finish_reason"] == "stop"


def test_the_server_wants_its_key_and_has_no_page(client):
    assert client.get("/").status_code == 404
    del client.headers["Authorization"]
    assert client.post("/v1/chat/completions", json={"messages": []}).status_code == 401


def test_five_samples_differ(client):
    reply = chat(client, "Invent a name for a boat.", n=5, temperature=1.5, max_tokens=12)
    texts = [choice["message"]["content"] for choice in reply["choices"]]
    assert len(texts) == 5
    assert len(set(texts)) > 1


def test_a_prefix_is_not_read_again_after_more_prompts_than_slots(client):
    prefix = "Otters float on their backs. " * 24
    first = chat(client, prefix + "Why?", n=5)["timings"]
    for number in range(9):
        chat(client, f"{number} is a number.")
    again = chat(client, prefix + "When?", n=5)["timings"]
    assert first["prompt_n"] > 150
    assert again["prompt_n"] < 12


def test_a_prompt_beyond_the_context_is_refused_unread(client):
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        chat(client, "word " * 9000)
    assert refusal.value.response.json()["error"]["type"] == "exceed_context_size_error"


def test_a_cut_off_file_is_reported_in_one_line(small_file, tmp_path, capfd):
    path = tmp_path / "cut.gguf"
    with small_file.open("rb") as file:
        path.write_bytes(file.read(5_000_000))
    with pytest.raises(ModelError, match=r"^.*file bounds.*cut\.gguf is damaged, delete it.*$"):
        serve(f"local:{path}")
    assert capfd.readouterr() == ("", "")


@posix
@pytest.mark.parametrize(
    ("ending", "own_program"),
    [("SIGINT", False), ("SIGKILL", False), ("SIGINT", True), ("SIGKILL", True)],
)
def test_the_server_starts_silently_offline_and_ends_with_its_host(
    small_name, small_file, tmp_path, ending, own_program
):
    dead_proxy = "http://127.0.0.1:9"
    env = os.environ | {"HF_HUB_OFFLINE": "1", "http_proxy": dead_proxy, "no_proxy": ""}
    if own_program:
        env["AURORA_LLAMA_SERVER"] = program(tmp_path, LLAMA_SERVER)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOST, small_name], env=env, **pipes) as host:
        key = host.stdout.readline().decode().strip()
        assert key, host.stderr.read()
        servers = psutil.Process(host.pid).children(recursive=True)
        assert len(servers) == 1 + own_program
        assert not any(key in " ".join(server.cmdline()) for server in servers)
        host.send_signal(getattr(signal, ending))
        host.wait(30)
        out, errors = host.communicate()
    assert (out, errors) == (b"", b"")

    _, left = psutil.wait_procs(servers, timeout=10)
    assert all(server.status() == psutil.STATUS_ZOMBIE for server in left)


@posix
def test_a_named_program_is_started_once_with_the_same_tuning(stub_name, tmp_path, monkeypatch):
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, LLAMA_SERVER))
    monkeypatch.setenv("AURORA_THREADS", "3")
    with ThreadPoolExecutor(4) as pool:
        [endpoint] = set(pool.map(serve, [stub_name] * 4))
    with client_of(endpoint) as client:
        seen = client.get("/props").json()
    assert "--threads 3 --parallel 8" in " ".join(seen["arguments"])
    assert seen["key"] == endpoint.api_key
    assert (endpoint.slots, endpoint.context) == (3, 99)
    assert endpoint.system_prefix == "/system_override /no_think"


@posix
def test_a_server_that_died_is_started_anew(stub_name, tmp_path, monkeypatch):
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, LLAMA_SERVER))
    before = set(psutil.Process().children())
    first = serve(stub_name)
    [child] = set(psutil.Process().children()) - before
    child.children()[0].kill()
    child.wait(30)
    assert serve(stub_name).api_key != first.api_key


@posix
@pytest.mark.parametrize(("policy", "spins"), [({}, "3000"), ({"OMP_WAIT_POLICY": "active"}, None)])
def test_threads_spin_briefly_unless_the_user_says(stub_name, tmp_path, monkeypatch, policy, spins):
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, LLAMA_SERVER))
    for name in ("GOMP_SPINCOUNT", "OMP_WAIT_POLICY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in policy.items():
        monkeypatch.setenv(name, value)
    with client_of(serve(stub_name)) as client:
        assert client.get("/props").json()["spins"] == spins


@posix
def test_a_missing_openmp_library_is_named(stub_name, tmp_path, monkeypatch):
    source = "raise ImportError('libgomp.so.1: cannot open shared object file')"
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, source))
    with pytest.raises(ModelError, match="apt install libgomp1"):
        serve(stub_name)


@posix
def test_a_program_that_fails_is_quoted(stub_name, tmp_path, monkeypatch):
    source = "raise SystemExit('error: invalid argument: --kv-unified')"
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, source))
    with pytest.raises(ModelError, match=r"invalid argument: --kv-unified.*recent llama-server"):
        serve(stub_name)


@pytest.mark.parametrize(
    ("variable", "value"),
    [("AURORA_LLAMA_SERVER", "no-such-program"), ("AURORA_THREADS", "0"), ("AURORA_THREADS", "²")],
)
def test_a_bad_variable_is_named(stub_name, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=variable):
        serve(stub_name)
