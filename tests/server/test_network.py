"""Every client of ours, behind the proxies that users have. All of it happens on loopback."""

import mimetypes
import os
import select
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from moorline import doctor
from moorline.errors import ModelError
from moorline.llm import Model
from moorline.server import canvas
from tests.server.calls import Canvas, ok
from tests.upstream import DEFAULT_TEXT

HI = [{"role": "user", "content": "Hi"}]
FAR = "http://model.invalid"


@contextmanager
def serving(server):
    server.daemon_threads, server.seen = True, []
    server.address = f"127.0.0.1:{server.server_address[1]}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


class Socks(StreamRequestHandler):
    """SOCKS 5 that notes the host asked for, and leads to `server.target` whatever it is."""

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        by_name = read(4)[3] == 3
        self.server.seen.append(read(read(1)[0] if by_name else 4))
        read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", self.server.target)) as onward:
            other = {self.connection: onward, onward: self.connection}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


class Mirror(BaseHTTPRequestHandler):
    """A hub that offers every file through Xet too, as a mirror that relays headers does."""

    def do_HEAD(self):
        self.send_response(404 if "xet" in self.path else 200)
        headers = {"ETag": f'"{sha1(self.path.encode()).hexdigest()}"', "X-Repo-Commit": "0" * 40}
        route = f"http://{self.server.address}/xet-token"
        headers |= {"X-Xet-Hash": "a" * 64, "X-Xet-Refresh-Route": route, "Content-Length": "2"}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.server.seen.append(self.path.rpartition("/")[2])
        self.do_HEAD()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        pass


@pytest.fixture
def socks(upstream, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with serving(ThreadingTCPServer(("127.0.0.1", 0), Socks)) as server:
        server.target = upstream.port
        yield server


def use_every_client(start, upstream, url):
    upstream.pages["/v1/models"]["data"][0]["max_model_len"] = 9000
    assert Model("mock", url).window().tokens == 9000
    *_, check = doctor.examine(None, upstream=url, embedder="none")
    assert check.state == "ok", check.finding
    http = start(upstream=url).http
    assert Canvas(http).answer("Hi")["content"] == DEFAULT_TEXT
    proxied = ok(http.post("/v1/chat/completions", json={"model": "mock", "messages": HI}))
    assert proxied["choices"][0]["message"]["content"] == DEFAULT_TEXT


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_far_model_is_reached_through_socks(start, upstream, socks, monkeypatch, scheme):
    monkeypatch.setenv("all_proxy", f"{scheme}://{socks.address}")
    use_every_client(start, upstream, f"{FAR}/v1")
    assert set(socks.seen) == {b"model.invalid"}


@pytest.mark.parametrize(
    ("variable", "scheme", "host"),
    [
        ("http_proxy", "http", "127.0.0.1"),
        ("HTTP_PROXY", "http", "localhost"),
        ("all_proxy", "socks5", "127.0.0.1"),
        ("all_proxy", "socks4", "localhost"),
    ],
)
def test_a_model_on_this_machine_is_reached_directly(
    start, upstream, socks, monkeypatch, variable, scheme, host
):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{dead.getsockname()[1]}")
        use_every_client(start, upstream, f"http://{host}:{upstream.port}/v1")


def test_a_proxy_of_an_unknown_kind_is_named_and_not_gone_around(socks, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks4://me:secret@{socks.address}")
    with pytest.raises(ModelError, match="all_proxy") as raised:
        Model("mock", f"{FAR}/v1", retries=0).complete(HI)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("far", [False, True])
def test_the_embedder_comes_from_the_mirror_and_not_through_xet(socks, tmp_path, far):
    program = "from moorline.embed.minilm import LocalEmbedder; LocalEmbedder().wait()"
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Mirror)) as mirror:
        socks.target = mirror.server_address[1]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")}
        environment |= {"XDG_CACHE_HOME": str(tmp_path), "all_proxy": f"socks5://{socks.address}"}
        environment["HF_ENDPOINT"] = FAR if far else f"http://{mirror.address}"
        subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert mirror.seen == ["config.json", "tokenizer.json", "model.safetensors"]
    assert bool(socks.seen) == far


def test_files_have_their_types_whatever_the_system_says(start, tmp_path, monkeypatch):
    types = {
        "/": "text/html",
        "/favicon.svg": "image/svg+xml",
        "/assets/a.js": "text/javascript",
        "/assets/a.css": "text/css",
        "/assets/a.woff2": "font/woff2",
        "/docs/assets/swagger-ui-bundle.js": "text/javascript",
        "/docs/assets/swagger-ui.css": "text/css",
        "/docs/assets/favicon.png": "image/png",
    }
    monkeypatch.setattr(canvas, "PAGE", tmp_path)
    (tmp_path / "assets").mkdir()
    for name in "index.html", "favicon.svg", "assets/a.js", "assets/a.css", "assets/a.woff2":
        (tmp_path / name).touch()
    for suffix in ".html", ".svg", ".js", ".css", ".woff2", ".png":
        mimetypes.add_type("text/plain", suffix)  # As reading Windows' registry does.
    http = start().http
    assert {path: http.get(path).headers["content-type"].split(";")[0] for path in types} == types
