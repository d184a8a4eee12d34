import re

from moorline.session import Session
from tests.server.calls import Canvas, refused


def test_health_follows_the_store(server):
    assert server.http.get("/health").json() == {"status": "ok"}
    server.engine.close()
    response = server.http.get("/health")
    assert response.status_code == 503
    assert "test.db" not in response.text


def test_metrics_count_by_route_and_name_nobody(server):
    chat = Canvas(server.http)
    chat.answer("Hello")
    text = server.http.get("/metrics").text
    assert 'moorline_requests_total{route="ask",status="202"} 1.0' in text
    assert "moorline_assembly_seconds_count 1.0" in text
    assert chat.id not in text


def test_the_docs_load_only_from_this_server(server):
    sources = re.findall(r'(?:src|href)="([^"]+)"', server.http.get("/docs").text)
    assert len(sources) == 3
    assert all(source.startswith("/docs/") for source in sources)
    assert all(server.http.get(source).is_success for source in sources)


def test_an_unforeseen_error_is_logged_without_its_words(server, monkeypatch, caplog):
    def fail(_, role, content, **fields):
        raise KeyError(content)

    monkeypatch.setattr(Session, "add", fail)
    response = Canvas(server.http).send("POST", "/nodes", {"content": "private words"})
    assert refused(response) == (500, "internal")
    assert "KeyError" in caplog.text and "private words" not in caplog.text
