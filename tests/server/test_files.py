import json

import pytest

from tests.server.calls import Canvas, ok, refused

CHAT = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}


def imported(http, filename, data, **params):
    response = http.post("/api/import", content=data, params={"filename": filename, **params})
    *progress, last = map(json.loads, response.iter_lines())
    assert all(0 <= line["done"] <= line["total"] == len(data) for line in progress)
    return last["report"]


def test_a_chat_export_becomes_a_session_once(server):
    data = json.dumps(CHAT).encode()
    report = imported(server.http, "chats.jsonl", data, project="old")
    assert (report["conversations"], report["messages"], report["error"]) == (1, 2, None)
    assert Canvas(server.http, report["sessions"][0]).get()["project"] == "old"
    again = imported(server.http, "chats.jsonl", data)
    assert (again["sessions"], again["unchanged"]) == ([], 1)


def test_a_document_goes_to_a_session_or_a_knowledge_base(server):
    chat, data = Canvas(server.http, knowledge=["wiki"]), "# 退款\n\n退款需要七个工作日。".encode()
    (node,) = imported(server.http, "a.md", b"# Notes", session=chat.id)["nodes"]
    assert chat.get(f"/nodes/{node}")["title"] == "a.md"

    (node,) = imported(server.http, "退款.md", data, knowledge="wiki")["nodes"]
    items = chat.post("/context", text="退款需要几个工作日？")["trace"]["items"]
    (base,) = ok(server.http.get("/api/knowledge"))["items"]
    assert any((item["session"], item["node"]) == (base["id"], node) for item in items)
    wiki = Canvas(server.http, base["id"])
    assert "七个工作日" in wiki.get(f"/nodes/{node}")["content"]
    assert refused(wiki.send("POST", "/ask", {"text": "Hi"})) == (422, "invalid")


def test_a_bad_file_is_named_with_its_cause(server):
    report = imported(server.http, "a.txt", "退款".encode("gbk"), session=Canvas(server.http).id)
    assert "a.txt" in report["error"] and "UTF-8" in report["error"]
    assert (report["code"], report["arguments"]) == ("file_not_utf8", {"place": "a.txt"})
    assert [(s["code"], s["arguments"]) for s in report["skipped"]] == [("file_not_utf8", {})]


def test_an_export_is_a_download_that_masks_unless_asked(server):
    chat = Canvas(server.http, title="套餐")
    chat.add("我的电话是13812345678")
    masked = chat.send("GET", "/export", format="markdown")
    assert masked.headers["content-disposition"].endswith("%E5%A5%97%E9%A4%90.md")
    assert masked.headers["x-moorline-masked"] == "1" and "13812345678" not in masked.text
    assert "13812345678" in chat.send("GET", "/export", format="markdown", reveal=True).text


def test_a_form_is_refused_and_not_stored_as_the_document(server):
    chat = Canvas(server.http)
    response = server.http.post(
        "/api/import", params={"filename": "a.md", "session": chat.id}, files={"file": b"Hi"}
    )
    assert refused(response) == (422, "invalid") and chat.get("/nodes")["items"] == []


@pytest.mark.parametrize(
    ("filename", "folder", "path", "reason"),
    [
        ("prod.env", "", "prod.env", "secret"),
        ("keys\\server.key", "shop", "shop/keys/server.key", "secret"),
        ("shop/node_modules/a/README.md", "", "shop/node_modules/", "dependencies"),
        (".git/config", "shop", "shop/.git/", "hidden"),
        ("export/user.json", "", "export/user.json", "account"),
    ],
)
def test_an_upload_is_filtered_whether_or_not_it_was_offered(
    server, filename, folder, path, reason
):
    chat, data = Canvas(server.http), b'{"email": "li@example.com"}'
    report = imported(server.http, filename, data, session=chat.id, folder=folder)
    assert report["excluded"] == [{"path": path, "reason": reason}]
    assert path in report["error"] and chat.get("/nodes")["items"] == []


def test_a_secret_comes_in_only_by_name_and_when_allowed(server):
    options = {"session": Canvas(server.http).id, "allow_secrets": True}
    assert imported(server.http, "prod.env", b"A=1", **options)["documents"] == 1
    assert imported(server.http, "prod.env", b"A=1", folder="shop", **options)["documents"] == 0


def test_the_server_says_which_paths_it_wants(server):
    paths = ["package.json", "src/", "dist/", "env/pyvenv.cfg", "env/bin/"]
    choice = ok(server.http.post("/api/import/choose", json={"folder": "shop", "paths": paths}))
    assert choice["wanted"] == ["package.json", "src/"]
    assert [left["path"] for left in choice["excluded"]] == ["shop/dist/", "shop/env/"]


def test_a_replacement_is_reported_and_can_be_refused_or_undone(server):
    chat = Canvas(server.http)
    (node,) = imported(server.http, "a.md", b"First", session=chat.id)["nodes"]
    report = imported(server.http, "a.md", b"Second", session=chat.id, existing="refuse")
    assert (report["refused"], report["documents"]) == (["a.md"], 0)
    report = imported(server.http, "a.md", b"Second", session=chat.id)
    assert report["replaced"] == [{"file": "a.md", "session": chat.id, "node": node, "version": 2}]
    assert chat.post(f"/nodes/{node}/revert", version=2)["content"] == "First"
    assert refused(chat.send("POST", f"/nodes/{node}/revert", {"version": 2})) == (409, "conflict")
