import openai
import pytest

from moorline.llm import windows


@pytest.fixture(autouse=True)
def _ports_are_reused():
    windows._entry.cache_clear()


@pytest.fixture
def sdk(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.token, max_retries=0) as client:
        yield client
