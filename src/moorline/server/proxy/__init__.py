"""The OpenAI-compatible door. It decodes and relays; `Engine.begin` decides what is sent."""

from moorline.server.proxy.routes import router

__all__ = ["router"]
