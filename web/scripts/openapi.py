"""Prints the server's OpenAPI document, from which the page's types are generated."""

import json

from moorline import Engine
from moorline.server.app import create_app

with Engine(":memory:", background=False, embedder="none") as engine:
    print(json.dumps(create_app(engine).openapi()))
