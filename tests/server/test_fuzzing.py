"""Schemathesis finds no 500, and no answer that departs from the OpenAPI document.

MOORLINE_TEST_EXAMPLES sets how many requests each operation gets.
"""

import json
import os
import random

import jsonschema_rs
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.core import NOT_SET

from moorline.text.tokens import well_formed
from tests.postgres import programs
from tests.server.calls import Canvas, ok

EXAMPLES = int(os.environ.get("MOORLINE_TEST_EXAMPLES", 4))
AWKWARD = ("\ud83d", "\0", "a\udc00b", "", "root", "new", "13812345678", "x" * 5000)
NAMING_NODES = {"id", "parent", "focus", "after", "topic", "source", "target", "links", "ids"}
LEFT_ALONE = {"kind", "role", "type", "state", "status", "relation"}


def furnished(server):
    """The ids of a new session and its parts, so that requests get past "not found"."""
    chat = Canvas(server.http)
    generation = chat.post("/ask", text="Which database?")
    nodes = [generation["question"], chat.outcome(generation)[1]["node"]]
    nodes += [chat.add("A note", kind="note")["id"], chat.add("Gone", kind="doc")["id"]]
    nodes += [chat.add("Gone too")["id"], chat.post("/memories", type="fact", text="No tea")["id"]]
    for node in nodes[3:5]:
        chat.delete(f"/nodes/{node}")
    named = {"session": [chat.id], "generation": [generation["id"]], "memory": nodes[-1:]}
    return named | {"node": nodes, "topic": nodes[:2]}


def seasoned(value, dice, nodes, field=""):
    """Generated JSON, with real ids and with the strings that generators leave out."""
    if isinstance(value, dict):
        return {key: seasoned(item, dice, nodes, key) for key, item in value.items()}
    if isinstance(value, list):
        return [seasoned(item, dice, nodes, field) for item in value]
    if isinstance(value, str) and field in NAMING_NODES and dice.random() < 0.8:
        return dice.choice(nodes)
    if isinstance(value, str) and field not in LEFT_ALONE and dice.random() < 0.4:
        return dice.choice(AWKWARD)
    return value


def conforms(response, schema, document):
    # Schemathesis's own check cannot read the schema of a tuple. Neither takes half an emoji.
    answer = json.loads(well_formed(json.dumps(response.json(), ensure_ascii=False)))
    jsonschema_rs.validate(schema | {"components": document["components"]}, answer)


# PostgreSQL is the stricter: it takes no NUL in text, and no number past 64 bits.
@pytest.mark.parametrize("db", ["postgresql" if programs() else "sqlite"], indirect=True)
def test_no_request_breaks_the_api(start, upstream, db):
    server = start(db=db)
    schema = schemathesis.openapi.from_dict(ok(server.http.get("/openapi.json")))
    # The feed never ends.
    for result in schema.exclude(path="/api/events").get_all_operations():
        fuzz(result.ok(), server, upstream)


def fuzz(operation, server, upstream):
    ids, dice = furnished(server), random.Random(operation.label)
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases = st.one_of(cases, cases, operation.as_strategy(GenerationMode.NEGATIVE))

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases)
    def run(case):
        for name in case.path_parameters or ():
            if name in ids and dice.random() < 0.9:
                case.path_parameters[name] = dice.choice(ids[name])
        body = seasoned(case.body, dice, ids["node"])
        if "/settings" in case.path and isinstance(body, dict):
            body["base_url"] = upstream.url  # The server must call no other address.
        if body is NOT_SET or isinstance(body, bytes):
            content = None if body is NOT_SET else body
        else:
            content = json.dumps(body, default=str)
        response = server.http.request(
            case.method,
            case.formatted_path,
            params={name: str(value) for name, value in (case.query or {}).items()},
            content=content,
            headers={"Content-Type": "application/json"},
        )
        assert response.status_code < 500 and "Moorline failed" not in response.text, content
        if response.is_success and response.content and "/export" not in case.path:
            documented = operation.definition.raw["responses"][str(response.status_code)]
            if described := documented["content"].get("application/json"):
                conforms(response, described["schema"], operation.schema.raw_schema)

    run()
