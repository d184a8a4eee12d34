import pytest

from moorline.llm import windows
from tests.upstream import Upstream


@pytest.fixture
def upstream(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    windows._entry.cache_clear()
    with Upstream() as server:
        yield server
