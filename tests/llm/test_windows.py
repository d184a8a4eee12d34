import pytest

from moorline.llm import Model, ModelWindow, find_window, windows
from tests.upstream import Upstream


def test_a_setting_wins_and_asks_nobody(upstream):
    assert Model("gpt-4o", upstream.url, window=999).window() == ModelWindow(999, "setting")
    assert upstream.lookups == []


@pytest.mark.parametrize(
    "pages",
    [
        {"/v1/models": {"data": [{"id": "other"}, {"id": "gpt-4o", "max_model_len": 8192}]}},
        {"/v1/models": {"data": [{"id": "gpt-4o", "context_length": 8192, "top_provider": None}]}},
        {"/props": {"default_generation_settings": {"n_ctx": 8192}}},
    ],
)
def test_the_server_is_believed_before_the_catalogue_and_asked_once(upstream, pages):
    upstream.pages = pages
    assert find_window(upstream.url, None, "gpt-4o") == ModelWindow(8192, "upstream")
    upstream.lookups.clear()
    assert find_window(upstream.url, None, "gpt-4o") == ModelWindow(8192, "upstream")
    assert upstream.lookups == []


def test_ollama_is_assumed_small_until_it_reports(upstream, monkeypatch):
    monkeypatch.setattr(windows, "_LIFETIME", dict.fromkeys(windows._LIFETIME, 0))
    model = Model("qwen3", upstream.url)
    upstream.pages["/api/ps"] = {"models": []}
    assert model.window() == ModelWindow(4096, "assumed", truncates=True)
    for loaded in [{"name": "qwen3:latest", "context_length": 32768}], []:
        upstream.pages["/api/ps"] = {"models": loaded}
        assert model.window() == ModelWindow(32768, "upstream", truncates=True)


@pytest.mark.parametrize("page", ["<html>", [], {"data": 3, "models": None}])
def test_a_server_that_does_not_say_leaves_it_to_the_catalogue(upstream, page):
    upstream.pages = dict.fromkeys(["/v1/models", "/props", "/api/ps"], page)
    assert find_window(upstream.url, "k", "openai/gpt-4o") == ModelWindow(128_000, "catalogue")
    assert find_window(upstream.url, "k", "home-made") is None


def test_the_catalogues_figure_is_not_kept_for_a_server_that_was_not_up_yet():
    with Upstream() as stopped:
        assert stopped.port
    assert find_window(stopped.url, "early", "gpt-4o") == ModelWindow(128_000, "catalogue")
    with Upstream(port=stopped.port) as ollama:
        ollama.pages["/api/ps"] = {"models": []}
        assert find_window(ollama.url, "early", "gpt-4o") == ModelWindow(
            4096, "assumed", truncates=True
        )
