"""An error's body gives a code and arguments beside its message."""

import pytest

from tests.server.calls import Canvas, bearer


def coding(response):
    error = response.json()["error"]
    assert error.keys() == {"type", "message", "code", "arguments"}
    return error["code"], error["arguments"]


def test_the_engines_errors_keep_their_codes(server):
    assert coding(server.http.get("/api/sessions/abc")) == ("no_such_session", {"id": "abc"})


def test_the_servers_own_refusals_have_codes(server):
    assert coding(server.http.get("/api/sessions", headers=bearer("wrong")))[0] == "token_needed"
    assert coding(server.http.get("/v1/nothing"))[0] == "no_such_route"
    code, arguments = coding(server.http.post("/api/sessions", json={"colour": "red"}))
    assert (code, arguments["field"]) == ("field_invalid", "body.colour")


@pytest.mark.parametrize(
    ("path", "body"), [("/api/tokens", {"owner": ""}), ("/v1/chat/completions", {"messages": 1})]
)
def test_a_programmers_mistake_has_a_general_code(server, path, body):
    assert coding(server.http.post(path, json=body)) == ("invalid_input", {})


def test_half_an_emoji_in_an_argument_is_still_answered(server):
    response = Canvas(server.http).send("POST", "/context", {"text": "Hi", "focus": "\ud83d"})
    assert coding(response)[0] == "no_such_node"
