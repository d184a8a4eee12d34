"""Run by `scripts/check-install`, with only an installed Moorline and this folder's upstream."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
from openai import OpenAI
from upstream import DEFAULT_TEXT, Upstream

moorline = Path(sys.executable).with_name("moorline")
os.environ["MOORLINE_EMBEDDER"] = "none"

demo = subprocess.run([moorline, "demo"], check=True, capture_output=True, text=True)
assert "Moorline" in demo.stdout

with Upstream() as upstream:
    command = [moorline, "serve", "--db", "chat.db", "--port", "0", "--upstream", upstream.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://[^/]+)/\?token=\S+", line) for line in server.stdout)
            link = next(filter(None, links))
            browser = httpx2.Client(base_url=link[1], follow_redirects=True, timeout=60)
            script = re.search(r'src="\.?(/assets/[^"]+\.js)"', browser.get(link[0]).text)[1]
            browser.get(script).raise_for_status()
            assert browser.get("/api/sessions").json()["items"]

            client = OpenAI(base_url=f"{link[1]}/v1", api_key="any")
            hello = [{"role": "user", "content": "Hello"}]
            reply = client.chat.completions.create(model="mock", messages=hello)
            assert reply.choices[0].message.content == DEFAULT_TEXT
        finally:
            server.terminate()
print("The installed package runs the demo, the canvas and the proxy.")
