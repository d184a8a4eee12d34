import os

import pytest

from moorline import Engine
from moorline.embed.minilm import LocalEmbedder
from moorline.llm import windows
from tests.postgres import Postgres, programs
from tests.upstream import Upstream

DATABASES = ("sqlite", "postgresql")
ON_BOTH_DATABASES = ("engine", "privacy", "promises", "store")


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


def pytest_generate_tests(metafunc):
    """Tests in some folders run on both databases, unless they are marked with one."""
    if "db" in metafunc.fixturenames and metafunc.definition.path.parent.name in ON_BOTH_DATABASES:
        marked = [name for name in DATABASES if metafunc.definition.get_closest_marker(name)]
        metafunc.parametrize("db", marked or DATABASES, indirect=True)


def pytest_configure(config):
    for name in DATABASES:
        config.addinivalue_line("markers", f"{name}: `db` is on this database only")


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        pytest.skip("PostgreSQL is not installed: there is no initdb")
    with Postgres() as server:
        yield server


@pytest.fixture
def db(request, tmp_path):
    """Where a new store can be made."""
    if getattr(request, "param", None) == "postgresql":
        with request.getfixturevalue("postgres").database() as url:
            yield url
    else:
        yield str(tmp_path / "chat.db")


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
