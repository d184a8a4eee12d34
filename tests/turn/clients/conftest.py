import pytest

from tests.turn.clients.client import Client


@pytest.fixture
def client(engine):
    """Makes clients of one engine."""
    return lambda *messages, **options: Client(engine, *messages, **options)
