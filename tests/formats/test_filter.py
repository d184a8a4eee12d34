"""One filter for every way in which files come."""

import json

import pytest

from moorline.documents import choosing
from moorline.documents.secrets import holds_private_key, is_secret_name
from moorline.formats import NothingImportedError, Upload, import_files
from tests.documents.samples import KEPT, LEFT_OUT, PRIVATE_KEY, PROJECT, pdf, write_tree
from tests.formats.samples import zipped


def uploads(root):
    return [Upload(name, text.encode(), folder="shop") for name, text in PROJECT.items()]


ROUTES = {
    "add_files": lambda engine, base, root: base.add_files(root),
    "folder": lambda engine, base, root: import_files(engine, root, into=base),
    "zip": lambda engine, base, root: import_files(
        engine, Upload("shop", zipped(PROJECT)), into=base
    ),
    "uploads": lambda engine, base, root: import_files(engine, uploads(root), into=base),
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_leaves_out_the_same_and_says_so(engine, tmp_path, route):
    base = engine.knowledge("kb")
    report = ROUTES[route](engine, base, write_tree(tmp_path / "shop", PROJECT))
    assert {left.path.rpartition("shop/")[2]: left.reason for left in report.excluded} == LEFT_OUT
    assert set(KEPT) <= {node.title.removeprefix("shop/") for node in base.nodes()}
    assert not any("LEAK" in node.content for node in base.nodes())


def test_naming_all_that_a_project_holds_leaks_nothing(engine, tmp_path):
    root, base = write_tree(tmp_path / "shop", PROJECT), engine.knowledge("kb")
    named = [path for folder in ("app", "wiki", "chats") for path in (root / folder).iterdir()]
    report = import_files(engine, named, into=base)
    assert sorted(node.title for node in base.nodes()) == ["main.ts", "package.json", "steps.md"]
    assert "Left out (dependencies and caches): " in str(report)


def test_what_is_no_secret_is_taken_when_it_is_named(engine, tmp_path):
    files = {".gitignore": "dist", "a.lock": "v1", ".notes/b.md": "B", "node_modules/c.md": "C"}
    root, base = write_tree(tmp_path / "shop", files), engine.knowledge("kb")
    given = [*root.iterdir(), Upload("/home/li/.cache/d.md", b"D"), Upload("../e.md", b"E")]
    assert len(import_files(engine, given, into=base).documents) == 6


@pytest.mark.parametrize("name", ["prod.env", "app/server.key", "wiki/deploy.txt"])
def test_a_named_secret_needs_leave_and_a_folders_never_gets_it(engine, tmp_path, name):
    root, base = write_tree(tmp_path / "shop", PROJECT), engine.knowledge("kb")
    with pytest.raises(NothingImportedError, match="may hold keys or passwords"):
        import_files(engine, root / name, into=base)
    assert [left.reason for left in base.add_files(root / name).excluded] == ["secret"]
    base.add_files(root, allow_secrets=True)
    assert not any("LEAK" in node.content for node in base.nodes())
    (node,) = base.add_files(root / name, allow_secrets=True).documents
    assert "LEAK" in node.content


def test_a_link_does_not_bring_in_what_it_leads_to(engine, tmp_path):
    root, base = write_tree(tmp_path / "shop", PROJECT), engine.knowledge("kb")
    (root / "settings.md").symlink_to(root / "prod.env")
    (root / "git.md").symlink_to(root / ".git/config")
    base.add_files(root, root / "settings.md")
    assert not any("LEAK" in node.content for node in base.nodes())


def test_a_key_is_found_in_any_kind_of_document(engine):
    with pytest.raises(NothingImportedError, match="may hold keys"):
        file = Upload("a.pdf", pdf(PRIVATE_KEY.splitlines()))
        import_files(engine, file, into=engine.knowledge("kb"))


def test_the_rest_of_a_zipped_export_is_reported(engine):
    files = {name: text for name, text in PROJECT.items() if name.startswith("chats/")}
    report = import_files(engine, Upload("a.zip", zipped(files | {"chats/files/cv.md": "CV"})))
    assert "Left out (the rest of a chat export): a.zip/chats/files/cv.md" in str(report)


def test_too_many_folders_are_refused(engine, monkeypatch):
    monkeypatch.setattr(choosing, "_MOST_FOLDERS", 5)
    with pytest.raises(NothingImportedError, match="at most 5 folders"):
        import_files(engine, Upload("a.zip", zipped(PROJECT)))


SECRET_NAMES = """
    .env PROD.ENV .env.local .env.example .env-prod prod.env.bak app.env.production prod.env~ .envrc
    server.key server.key.old tls.pem a.p12 a.pfx a.jks AuthKey_1.p8 a.ppk vault.kdbx office.ovpn
    id_rsa id_ed25519_work id_rsa.txt deploy_id_rsa credentials credentials.json aws-credentials.csv
    client_secret_12.apps.json service-account.json serviceAccountKey.json secrets.yaml token.json
    secrets.prod.json passwords.txt li_accessKeys.csv api_key.txt db_password .netrc .npmrc .pypirc
    .pgpass .git-credentials kubeconfig prod.tfvars terraform.tfstate.backup wp-config.php 密码.txt
"""
PLAIN_NAMES = """
    environment.md env.py vite.env.d.ts secrets.py secrets.md credentials.rst id_rsa.pub tokens.json
    keys.md monkey.txt password-policy.txt trade-secrets.txt auth.py keyboard.json test.txt 2024.txt
"""


def test_secrets_are_known_by_name():
    assert [name for name in SECRET_NAMES.split() if not is_secret_name(name)] == []
    assert list(filter(is_secret_name, PLAIN_NAMES.split())) == []


def test_private_keys_are_known_by_content():
    body = "MC4CAQAw" * 8
    keys = [
        *(PRIVATE_KEY.replace("PRIVATE", f"{kind} PRIVATE") for kind in ("RSA", "EC", "OPENSSH")),
        json.dumps({"private_key": PRIVATE_KEY}),
        PRIVATE_KEY.replace("\n", "\n    "),
        f"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: DES,0F\n\n{body}",
        f"-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n{body}",
        f"PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n{body}",
        "AGE-SECRET-KEY-1" + "Q" * 58,
        f"user:\n  client-key-data: {body}",
    ]
    others = [
        "The file starts with `-----BEGIN PRIVATE KEY-----`.",
        PRIVATE_KEY.replace(body, "MC4C...") + PRIVATE_KEY.replace("PRIVATE", "PUBLIC"),
    ]
    assert all(map(holds_private_key, keys)) and not any(map(holds_private_key, others))
