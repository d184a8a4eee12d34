import os

import pytest

from moorline import Engine
from moorline.llm import windows
from moorline.text.minilm import LocalEmbedder
from tests.upstream import Upstream


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_own_settings(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("MOORLINE_", "OPENAI_")) and not name.startswith("MOORLINE_TEST_"):
                patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        yield


@pytest.fixture
def db(tmp_path):
    return str(tmp_path / "chat.db")


@pytest.fixture
def open_engine(db):
    """Opens engines on one store. By default they use words alone, and work only in `wait`."""
    engines = []

    def opened(location=db, **options):
        engines.append(Engine(location, **{"embedder": "none", "background": False} | options))
        return engines[-1]

    yield opened
    for engine in engines:
        engine.close()


@pytest.fixture
def engine(open_engine):
    return open_engine()


@pytest.fixture
def chat(engine):
    return engine.session("chat")


@pytest.fixture
def upstream():
    windows._entry.cache_clear()
    with Upstream() as server:
        yield server


@pytest.fixture
def answering(open_engine, upstream):
    """A session whose model is `upstream`."""
    return open_engine(upstream=upstream.url, model="mock").session("chat")


@pytest.fixture(scope="session")
def embedder():
    local = LocalEmbedder()
    assert local.wait(), local.status
    return local
