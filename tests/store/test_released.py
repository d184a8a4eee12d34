"""What the first release stored opens whole."""

import copy
import zipfile

import pytest
from sqlalchemy import delete

from moorline import ConflictError, backups
from moorline.formats import import_files
from moorline.store.schema import access_tokens
from moorline.turn.request import Grant
from moorline.wire.chat.reading import bare
from tests.prompts import text
from tests.store import released
from tests.turn.clients.client import Client, user

RECORDED = released.recorded()


@pytest.fixture(autouse=True)
def _no_revocations_from_other_tests(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def test_its_backup_is_restored_whole(open_engine, db):
    backups.restore(released.BACKUP, db)
    assert released.shelves_of(open_engine(), RECORDED["owners"]) == RECORDED["shelves"]


@pytest.mark.sqlite
def test_its_store_opens_whole(open_engine, db, tmp_path):
    with zipfile.ZipFile(released.BACKUP) as archive:
        archive.extractall(tmp_path)
    engine = open_engine(tmp_path / "moorline.db")
    assert released.shelves_of(engine, RECORDED["owners"]) == RECORDED["shelves"]


def test_its_export_is_imported_whole(open_engine):
    engine = open_engine(key=released.key())
    assert not import_files(engine, [released.EXPORT]).skipped
    kept = [shelf for shelf in RECORDED["shelves"].values() if shelf["names"][0] == "local"]
    found = released.shelves_of(engine, ["local"], prompts=False).values()
    assert {s["names"][2]: s for s in found} == {s["names"][2]: s | {"prompts": {}} for s in kept}


@pytest.fixture
def engine(open_engine, db):
    backups.restore(released.BACKUP, db)
    return open_engine()


def client_of(engine, name, **options):
    chat = RECORDED["chats"][name]
    session = chat["headers"].get("X-Moorline-Session", "")
    return Client(engine, *copy.deepcopy(chat["messages"]), name=session, **options)


def test_its_names_are_found_whatever_the_masking_rules_now_say(engine):
    owner, name = "07911123456", "9000000000000001"
    assert engine.session(name, owner=owner, user="07700900123").path()
    assert engine.knowledge(name, owner=owner).nodes()
    engine.delete_owner(owner)
    assert not engine.tokens.find(RECORDED["tokens"]["numbered"])


def test_its_knowledge_base_with_a_wordless_file_answers(engine):
    chat = engine.session("new", knowledge="odd")
    assert "25 days" in text(chat.context("How much annual leave do I get?"))


@pytest.mark.parametrize("name", ["named", "unnamed"])
@pytest.mark.parametrize("reshaped", [False, True])
def test_its_tombstones_still_match(engine, name, reshaped):
    chat = client_of(engine, name)
    if reshaped:
        chat.messages[2:4] = map(bare, chat.messages[2:4])
    for said in "Go on", "And on":
        prompt = text(chat.say(said))
        assert "erased" not in prompt and "muted" not in prompt and "Hello from" in prompt
        assert chat.session.id == RECORDED["chats"][name]["session"]


def test_its_tombstones_match_in_side_calls(engine):
    turns = RECORDED["chats"]["named"]["messages"]
    paste = f"User: {turns[4]['content']}\nUser: {turns[6]['content'][:30]}"
    sent = Client(engine, side_call=True).send([user(paste)])
    assert text(sent) == "User: [deleted]\nUser: [deleted]"


def test_the_people_that_it_put_together_come_apart(engine):
    bob = client_of(engine, "bob", knowledge=("manuals",))
    assert "Elm Road" not in text(bob.say("Which road do I live on?"))
    token = engine.tokens.find(RECORDED["tokens"]["local"])
    son = client_of(engine, "pooled too", grant=Grant(token.project, token.personal))
    assert "flowerpot" not in text(son.say("Where is the spare key?"))
    assert not token.admin


def test_a_name_that_it_gave_to_two_people_supplies_no_history(engine):
    shared, alone = (RECORDED["chats"][name]["session"] for name in ("bob", "unnamed"))
    with pytest.raises(ConflictError):
        Client(engine, name=shared, only_new=True).say("Where do I live?")
    assert "Hello from" in text(Client(engine, name=alone, only_new=True).say("Go on"))


def test_a_token_that_it_revoked_is_not_restored(engine, db):
    with engine.runtime.store.database.write() as connection:  # It kept no list of them.
        connection.execute(delete(access_tokens).filter_by(owner="local"))
    backups.restore(released.BACKUP, db, replace=True)
    found = [engine.tokens.find(token) for token in RECORDED["tokens"].values()]
    assert [bool(token) for token in found] == [False, True]


@pytest.mark.sqlite
def test_what_it_left_in_clear_is_sealed(open_engine, db, tmp_path):
    with zipfile.ZipFile(released.BACKUP) as archive:
        archive.extractall(tmp_path)
    assert b"07700900123" in (tmp_path / "moorline.db").read_bytes()
    open_engine(tmp_path / "moorline.db").wait()
    assert not any(b"07700900123" in file.read_bytes() for file in tmp_path.glob("moorline.db*"))


def test_the_reasons_in_its_receipts_get_their_codes(engine):
    chats = (chat for owner in RECORDED["owners"] for chat in engine.sessions(owner=owner))
    traces = [chat.prompt(node.id).trace for chat in chats for node in chat.nodes() if node.cut]
    codes = {item.why.code for trace in traces for item in trace.items}
    assert {"question", "all_fits"} <= codes and "" not in codes
