"""Clients that send the whole history with every request, as OpenAI's API has them do."""

from moorline.histories.exchange import Exchange, prepare
from moorline.histories.history import Chat

__all__ = ["Chat", "Exchange", "prepare"]
