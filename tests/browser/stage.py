"""A real `moorline serve` and a real Chromium, for the browser tests and the canvas benchmark."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

TOKEN = "a-token-for-the-browser-tests"
WEB = Path(__file__).parents[2] / "web"


@contextmanager
def serving(db, **settings):
    """Yields the server's address. It sees none of the user's own settings."""
    config = db.with_suffix(".toml")
    config.touch()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MOORLINE_", "OPENAI_"))}
    settings |= {"token": TOKEN, "config": config}
    env |= {f"MOORLINE_{name.upper()}": str(value) for name, value in settings.items()}
    command = [Path(sys.executable).with_name("moorline"), "serve", "--db", db, "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://\S+)/\?token=", line) for line in server.stdout)
            if not (link := next(filter(None, links), None)):
                raise RuntimeError("`moorline serve` ended before it printed its link")
            yield link[1]
        finally:
            server.terminate()


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        raise RuntimeError("The browser tests need Chromium on PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
