"""The HTTP door: the proxy, the REST API and the page."""

from moorline.server.app import create_app
from moorline.server.running import serve

__all__ = ["create_app", "serve"]
