"""The OpenAI-compatible door. What to send is decided in `moorline.histories`."""

from moorline.server.proxy.routes import router

__all__ = ["router"]
