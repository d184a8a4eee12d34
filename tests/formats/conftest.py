import pytest

from moorline import Engine


@pytest.fixture
def open_engine(tmp_path):
    engines = []

    def opened(name, **settings):
        engines.append(Engine(tmp_path / name, embedder="none", background=False, **settings))
        return engines[-1]

    yield opened
    for engine in engines:
        engine.close()


@pytest.fixture
def engine(open_engine):
    return open_engine("chat.db")
