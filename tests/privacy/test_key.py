"""Without its key a store still opens, and nothing sealed is harmed."""

import pytest
from sqlalchemy import select

from moorline.errors import StoreError
from moorline.formats import export
from moorline.store.keys import key_file
from moorline.store.schema import nodes, sessions
from tests.crashes import hashed
from tests.prompts import text

PHONE = "13812345678"
SAID = f"My phone number is {PHONE}. I connect to postgres://app:s3cret99@db/main."


def sealed(engine):
    with engine.runtime.store.database.read() as connection:
        columns = (connection.scalars(select(table.c.sealed)) for table in (nodes, sessions))
        return {value for column in columns for value in column if value}


@pytest.mark.parametrize("mishap", ["missing", "wrong", "unreadable"])
def test_placeholders_show_and_the_values_return_with_the_key(open_engine, caplog, mishap):
    engine = open_engine()
    node = engine.session("chat", title=f"Call {PHONE}").add("user", SAID)
    file, before = key_file(engine.runtime.store.database), sealed(engine)
    key = file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    file.unlink()
    if mishap != "missing":
        file.write_bytes(b"another" if mishap == "wrong" else b"\xff\xfe")

    locked = open_engine(embedder=hashed)
    chat = locked.session("chat")
    assert str(file) in caplog.text
    assert file.exists() == (mishap != "missing")
    assert "[phone:" in chat.title and "[phone:" in text(chat.context("What is my number?"))
    assert "[key:" in export([chat], "markdown").text
    for attempt in (
        lambda: chat.add("user", "Ring 13912345678"),
        lambda: chat.edit(node.id, tags=["a"]),
        lambda: chat.update(project="p"),
    ):
        with pytest.raises(StoreError, match=file.name):
            attempt()
    chat.pin(node.id)
    chat.add("assistant", "Plain text can still be stored.")
    locked.session("plain").add("user", "I live in Oslo.")
    locked.wait()
    assert locked.session("plain").memory.facts() and not chat.memory.facts(history=True)
    assert sealed(locked) == before

    file.write_text(f"\ufeff{key.strip()}\r\n")
    engine = open_engine()
    engine.wait()
    chat = engine.session("chat")
    assert (chat.node(node.id).content, chat.title) == (SAID, f"Call {PHONE}")
    assert not any("[phone:" in memory.content for memory in chat.nodes(memories=True))


def test_a_key_given_as_a_setting_makes_no_file(open_engine, caplog):
    engine = open_engine(key="from a secret manager")
    engine.session("chat").add("user", SAID)
    assert not key_file(engine.runtime.store.database).exists()
    assert open_engine(key="from a secret manager\n").session("chat").nodes()[0].content == SAID
    assert open_engine(key="mistyped").session("chat").nodes()[0].locked
    assert "MOORLINE_KEY is not the one" in caplog.text and "mistyped" not in caplog.text
