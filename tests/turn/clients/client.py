"""A chat client that talks to the engine directly, with the model's replies given."""

from moorline import Request
from moorline.llm import ModelWindow
from moorline.wire import Completion


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


class Client:
    def __init__(self, engine, *messages, keeps=None, window=None, **options):
        self.engine, self.messages, self.options = engine, list(messages), options
        self.keeps, self.window = keeps, window

    def begin(self, messages):
        window = ModelWindow(self.window, "setting") if self.window else None
        self.last = self.engine.begin(
            Request(messages=messages, model="mock", window=window, **self.options)
        )
        return self.last

    def send(self, messages, reply="Noted."):
        """With no reply, the upstream failed."""
        exchange = self.begin(messages)
        exchange.finish(*[Completion(assistant(reply), finish_reason="stop")] if reply else [])
        return exchange

    def say(self, text, reply=None):
        self.messages.append(user(text))
        self.sent = self.messages[-(self.keeps or len(self.messages)) :]
        exchange = self.send(self.sent, reply := reply or f"About {text}")
        self.messages.append(assistant(reply))
        assert not exchange.failure
        return exchange

    @property
    def session(self):
        return self.last.session and self.engine.open(
            self.last.session.id, owner=self.last.session.owner
        )

    @property
    def stored(self):
        return [node.content for node in self.session.nodes()]

    def node(self, text):
        return next(node.id for node in self.session.nodes() if node.content == text)
