"""Sensitive values are in no file and no log, whichever way they arrive."""

import json
import threading

import httpx2
import pytest

from moorline import Policy
from moorline.formats import FORMATS, Upload, export, import_files
from moorline.graph.node import new_id
from moorline.server.running import Server
from moorline.text.redaction import find_sensitive
from tests.crashes import hashed
from tests.prompts import small_talk, text
from tests.upstream import Reply, call

CONTROL = "ordinarywords"
KEY = "sk-Qw8eRt5yUi2oPa7sDf4gHj9kLz6xCv3b"


class Phones(list):
    """Each call plants a number of its own, so that a find says which way it came."""

    def __call__(self):
        self.append(f"139{(len(self) + 1) * 7654321 % 10**8:08}")
        return self[-1]


def test_every_field_is_sealed_and_comes_back(open_engine, upstream, found):
    phone = Phones()
    engine = open_engine(
        upstream=upstream.url, model="mock", embedder=hashed, retriever=lambda _: [f"见{phone()}"]
    )
    owner, base = phone(), phone()
    document = f"# Desk {phone()}\n\nThe refund desk is on {phone()}."
    engine.knowledge(base, owner=owner).add_document(f"{phone()}.md", document, source=phone())
    names = {"owner": owner, "user": phone(), "project": phone(), "title": phone()}
    chat = engine.session(name := phone(), knowledge=base, **names)
    chat.update(capture=True)
    engine.tokens.make(owner, name=phone(), project=phone())
    chat.add("system", f"Escalate to {phone()}.")
    first = chat.add(
        "user",
        f"我的手机号是{phone()}请记住 {CONTROL}",
        name=phone(),
        title=phone(),
        tags=[phone()],
        source=f"sms:{phone()}",
        metadata={phone(): [int(phone()), float(phone()), {"deep": phone()}]},
        unknown_field=phone(),
    )
    chat.add("assistant", tool_calls=[call("dial", {"number": phone()})])
    chat.add("tool", json.dumps({"结果": f"号码{phone()}"}), tool_call_id="call_1")
    picture = {"type": "image_url", "image_url": {"url": f"https://example.com/{phone()}.png"}}
    chat.add("user", [{"type": "text", "text": f"I paid 30 yuan from {phone()}."}, picture])
    chat.add("assistant", f"Your refund has been issued to {phone()}.")
    note = chat.add("note", f"Ring {phone()}")
    chat.edit(note.id, f"Ring {phone()} instead")
    chat.memory.add(f"Always text {phone()} first.", key=phone())
    chat.memory.set_task(f"Port {phone()} to another carrier")
    upstream.script(Reply(f"Try {phone()}.", tool_calls=[call("dial", {"n": phone()})]))
    reply = chat.ask(
        f"Is the refund desk {phone()}?",
        system=f"You answer for {phone()}.",
        snippets=[f"Hotline {phone()}"],
        tools=[{"type": "function", "function": {"name": "dial", "description": phone()}}],
        policy=Policy(name=phone(), reminder=f"Mention {phone()}."),
    )
    chat.rate(reply.id, **{phone(): 1})
    engine.wait()

    assert found(CONTROL, *phone) == [CONTROL]
    engine.close()
    assert found(CONTROL, *phone) == [CONTROL]
    again = open_engine().session(name, owner=owner, user=names["user"])
    assert (again.node(first.id).message, again.title) == (first.message, names["title"])
    assert again.node(first.id).metadata == first.metadata
    assert again.prompt(reply.id).messages == upstream.requests[-1].messages
    assert again.captures()[0]["request"]["messages"] == upstream.requests[-1].messages
    assert again.search(first.content[6:17])[0].node.id == first.id


def test_an_id_is_never_taken_for_a_sensitive_value(monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "13812345678abcdef"[: 2 * size])
    assert "13812345678" in new_id() and not find_sensitive(new_id())


def test_disguised_values_are_sealed(chat, found):
    disguises = {
        "电话１３７２４６８１３５７": ["１３７２４６８", "13724681357"],
        "1 3 6 9 7 5 3 1 8 6 4": ["9 7 5 3 1 8"],
        "call 135\n8642\n9753 now": ["135\\n8642", "8642 9753"],
        "134\u200b7531\u200b8642": ["7531\u200b8642"],
        "幺三三九八五二七四一六": ["九八五二七"],
        "5555/5555/5555/4444": ["5555/4444"],
        "1101 0519 4912 3100 2X": ["4912 3100"],
        "ｓｋ－Ｚｘ８Ｃｖ７Ｂｎ６Ｍａ５Ｓｄ４Ｆｇ３": ["zx8cv7bn6", "Ｚｘ８Ｃｖ７"],
        "https://example.com/?q=ring%2013286420975": ["13286420975"],
        json.dumps({"text": "密码是tiger7731"}): ["tiger7731"],
    }
    nodes = [chat.add("user", written) for written in disguises]
    chat.add("user", [{"type": "text", "text": part} for part in ("ring 131", "9753", "8624 ok")])
    chat.add("user", "Signed in.", metadata={"password": "otter5582", "phone": 4155550186})
    assert [node.content for node in nodes] == list(disguises)
    traces = [trace for traces in disguises.values() for trace in traces]
    assert found(*traces, '"9753"', "8624 ok", "otter5582", "4155550186") == []


def test_credentials_are_sealed_in_each_syntax(open_engine, found):
    written = {
        "DB_PASSWORD={}": "supersecretpass",
        "my password for gmail is {}": "Summer2024!",
        "password: {}": "ab12(cd34efgh",
        "<password>{}</password>": "walrus tusk",
        "CREATE USER a IDENTIFIED BY '{}';": "opensesame",
        "mysql -u root -p{}": "MARMOSET",
        "curl -u kim:{} https://example.com": "bandicoot",
        "postgres://u:p@{}@h": "ssW0rd77",
        "数据库的密码我改成了{}，别外传": "Lao(hu)88",
        "Charge {}": "4012.8888.8888.1881",
        "It is {}": "07911654321",
        "加我wx{}ok": "13698527410",
    }
    engine = open_engine()
    texts = [form.format(value) for form, value in written.items()]
    for number, said in enumerate(texts):  # A session each, so that none is found as an echo.
        chat = engine.session(f"chat {number}")
        chat.add("user", said)
        chat.add("assistant", CONTROL, tool_calls=[call("run", {"command": said})])
    engine.wait()
    engine.close()
    assert found(CONTROL, "cd34efgh", *written.values()) == [CONTROL]
    chats = [open_engine().session(f"chat {number}") for number in (0, len(texts) - 1)]
    assert [chat.nodes()[0].content for chat in chats] == [texts[0], texts[-1]]


def test_exports_leave_code_intact(chat):
    code = [
        "cache_key = sha256(data)",
        "sizes = 640 480 1024",
        "token = base64.b64encode(raw)",
        "db = connect(user=user, password=password)",
        "private_key: Ed25519PrivateKey",
        "order 4111111111111111",
    ]
    chat.add("user", "DB_PASSWORD=supersecretpass for postgres://user:password@db")
    chat.add("assistant", "\n".join(code))
    for format in FORMATS:
        exported = export([chat], format).text
        assert [line for line in code if line not in exported] == []
        assert "supersecretpass" not in exported


def test_echoes_that_nothing_marks_as_sensitive_are_sealed(open_engine, upstream, found):
    """Each step is another process, which knows only what the store tells it."""

    def chat():
        return open_engine(upstream=upstream.url, model="mock").session("chat")

    chat().add("user", f"My password is heron4471 and my key is {KEY}.")
    chat().add("assistant", f"HERON-4471 is weak, and the key ends in {KEY[-12:]}.")
    chat().memory.add(f"Never share heron4471 or {KEY[5:20]}.")
    upstream.script("The door code is lynx9035.")
    system = f"{'Be brief. ' * 3}The admin password: lynx9035"
    reply = chat().ask("What is the door code?", system=system)
    chat().add("user", "I always use lynx9035 from now on.")
    open_engine().wait()
    secrets = "heron4471", "heron-4471", KEY[-12:], KEY[5:20], "lynx9035"
    assert found(*secrets) == []
    assert chat().node(reply.id).content == "The door code is lynx9035."
    for format in FORMATS:
        exported = export([chat()], format).text.lower()
        assert [secret for secret in secrets if secret.lower() in exported] == []


def test_text_cut_in_the_middle_of_a_value_is_sealed(answering, engine, found):
    card = "4012888888881881"
    answering.update(capture=True)
    for padding in range(0, 240, 9):
        words = "x" * padding
        answering.add("user", f"Help me dispute the {words} charge on {card} with key {KEY}")
        answering.add("assistant", f"Your refund has been issued {words} to {card}.")
        answering.add("user", f"I must always pay {words} with {card}, remember {KEY}.")
        answering.add("assistant", "Noted.")
    engine.wait()
    assert answering.nodes(memories=True)[-1].kind == "memory"
    for budget in (60, 150, 400):
        answering.ask("Which card was it?", budget=budget)
    assert found(card[:8], card[-8:], KEY[3:12], KEY[-9:]) == []


def test_imports_are_sealed(engine, found):
    phone = Phones()
    said = [{"role": "user", "content": f"Please ring me on {phone()}"}]
    chats = [{"title": said[0]["content"][:-2], "messages": said}, {"title": phone(), "x": 1}]
    uploads = [
        Upload(f"{phone()}.json", json.dumps(chats).encode()),
        Upload(f"{phone()}.txt", f"{CONTROL} {phone()}".encode()),
    ]
    import_files(engine, uploads, into=engine.knowledge("files"), user=phone())
    engine.wait()
    assert found(CONTROL, *(number[:9] for number in phone)) == [CONTROL]


def test_a_rewritten_question_is_sealed(open_engine, upstream, found):
    chat = open_engine(upstream=upstream.url, model="mock", memory_model="mock").session("chat")
    chat.extend(small_talk(30))
    chat.add("user", "The router password is finch6620 at home.")
    chat.add("assistant", "Noted.")
    upstream.script(json.dumps({"question": "How do I change finch6620 on the router?"}))
    reply = chat.ask("How do I change it?", budget=200)
    assert "finch6620" in chat.prompt(reply.id).trace.rewrite
    assert found("finch6620") == []


def test_a_failure_that_quotes_the_text_is_not_kept(open_engine, upstream, found, caplog):
    def embed(texts):
        raise ValueError(f"cannot embed {texts}")

    upstream.default = lambda request: Reply(status=400, error=request.messages[-1]["content"])
    engine = open_engine(upstream=upstream.url, model="mock", memory_model="mock", embedder=embed)
    chat = engine.session("chat")
    chat.extend([*small_talk(10), {"role": "user", "content": "I live in Oslo. Ring 13612340987."}])
    engine.wait()
    upstream.default = "It is."
    reply = chat.ask("Was the sourdough starter number 13612340987?", budget=100)
    assert "embedder" in str(chat.prompt(reply.id).trace.notes)
    assert "status 400" in caplog.text and "embedder" in caplog.text
    assert "Oslo" not in caplog.text and found("13612340987") == []


def test_the_proxy_seals_what_passes(open_engine, upstream, found):
    phone = Phones()
    server = Server(open_engine(upstream=upstream.url, port=0, token="token"))
    thread = threading.Thread(target=server.run)
    thread.start()
    headers = {"Authorization": "Bearer token", "X-Moorline-Project": phone()}
    try:
        for stream, status in (False, 200), (True, 200), (False, 400):
            upstream.script(Reply(f"Ring {phone()}.", status=status))
            messages = [
                {"role": "system", "content": f"You are {phone()}."},
                {"role": "user", "content": f"{CONTROL} {phone()} {KEY}"},
            ]
            response = httpx2.post(
                f"{server.url}/v1/chat/completions",
                json={"model": "mock", "messages": messages, "stream": stream, "user": phone()},
                headers=headers | {"X-Moorline-Session": phone()},
                trust_env=False,
                timeout=30,
            )
            assert response.status_code == status
            assert upstream.requests[-1].messages == messages
    finally:
        server.should_exit = True
        thread.join()
    assert found(CONTROL, KEY[3:], *phone) == [CONTROL]


@pytest.mark.sqlite
def test_a_masked_upstream_never_sees_a_value_or_its_echo(open_engine, upstream):
    chat = open_engine(upstream=upstream.url, model="mock", mask_upstream=True).session("chat")
    upstream.default = lambda request: request.messages[-1]["content"].split()[-1]
    assert chat.ask("My password is crane8842").content == "crane8842"
    chat.ask("Thanks")
    assert "crane8842" not in text(upstream.requests[0]) + text(upstream.requests[1])


@pytest.mark.sqlite
@pytest.mark.parametrize("word", ["content", "message", "assistant"])
def test_a_password_that_is_a_field_name_breaks_nothing(open_engine, word):
    chat = open_engine().session("chat")
    chat.add("user", f'password = "{word}"')
    chat.add("assistant", "Too weak.")
    without_key = open_engine(key="another").session("chat")
    assert without_key.nodes()[1].message == {"role": "assistant", "content": "Too weak."}
