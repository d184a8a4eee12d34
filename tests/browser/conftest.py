import pytest
from playwright.sync_api import expect

from moorline import Engine, Model
from tests.browser.canvas import Canvas
from tests.browser.stage import chromium, serving
from tests.upstream import Upstream

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def upstream():
    with Upstream() as running:
        yield running


@pytest.fixture(scope="package")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("canvas") / "store.db"


@pytest.fixture(scope="package")
def address(db, upstream):
    # With words alone and no background work, nothing changes unless a test changes it.
    settings = {"upstream": upstream.url, "model": "mock", "embedder": "none", "background": False}
    with serving(db, **settings) as url:
        yield url


@pytest.fixture(scope="package")
def engine(db, address, upstream):
    """The server's store, opened from this process to arrange and check what the page shows."""
    with Engine(db, model=Model("mock", upstream.url), embedder="none", background=False) as opened:
        yield opened


@pytest.fixture
def chat(engine, request):
    return engine.session(request.node.name, title=request.node.name)


@pytest.fixture
def canvas(browser, address, upstream):
    upstream.requests.clear()
    with browser.new_context(
        viewport={"width": 1440, "height": 900}, reduced_motion="reduce"
    ) as tab:
        canvas = Canvas(tab.new_page(), address)
        yield canvas
    assert not canvas.faults
