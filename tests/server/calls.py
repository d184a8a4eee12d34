"""Short ways to call the REST API."""

import json
from contextlib import contextmanager


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refused(response):
    """The status and the error's type."""
    return response.status_code, response.json()["error"]["type"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def events(http, path, **options):
    with http.stream("GET", path, **options) as response:
        assert response.status_code == 200
        lines = response.iter_lines()
        yield (json.loads(line[5:]) for line in lines if line.startswith("data:"))


class Canvas:
    """One session, with paths relative to it."""

    def __init__(self, http, id=None, **fields):
        self.http = http
        self.id = id or ok(http.post("/api/sessions", json=fields))["id"]
        self.path = f"/api/sessions/{self.id}"

    def send(self, method, path="", body=None, **params):
        # The standard library's encoder can spell half an emoji.
        content = None if body is None else json.dumps(body)
        headers = {"Content-Type": "application/json"}
        return self.http.request(
            method, self.path + path, content=content, headers=headers, params=params
        )

    def get(self, path="", **params):
        return ok(self.send("GET", path, **params))

    def post(self, path, **body):
        return ok(self.send("POST", path, body))

    def patch(self, path="", **body):
        return ok(self.send("PATCH", path, body))

    def delete(self, path="", **params):
        return ok(self.send("DELETE", path, **params))

    def add(self, content, **fields):
        return self.post("/nodes", content=content, **fields)

    def follow(self, generation):
        return events(self.http, f"{self.path}/generations/{generation['id']}/events")

    def outcome(self, generation):
        """The text, and the last event."""
        with self.follow(generation) as stream:
            *deltas, last = stream
        return "".join(delta["text"] for delta in deltas), last

    def answer(self, text, **draft):
        """The stored reply."""
        _, last = self.outcome(self.post("/ask", text=text, **draft))
        return self.get(f"/nodes/{last['node']}")
