import gzip
import json

import pytest

from moorline import InvalidInputError, LimitError
from moorline.evaluate import DriftCase, cases, read_cases

CASE = {
    "id": "a",
    "history": [{"role": "user", "content": "我住在杭州\u2028", "at": "2026-03-01T09:00:00"}],
    "probes": [{"question": "我住哪儿？", "need": [0], "kind": "fact"}],
}
LINE = json.dumps(CASE, ensure_ascii=False)


@pytest.fixture
def read(tmp_path):
    def written_and_read(data, name="cases.jsonl"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_cases(tmp_path / name)

    return written_and_read


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{LINE}\r\n\r\n{LINE}\r\n",
        json.dumps([CASE, CASE], indent=2),
        json.dumps(CASE, indent=2) * 2,
        f"{LINE}\n{LINE}".replace('"role": "user"', '"Role": "User"').replace("need", "NEED"),
        f"{LINE}\n{LINE}".replace("[0]", '["0"]').replace('"at"', '"name": null, "at"'),
    ],
)
def test_files_as_people_save_them_read_alike(read, text):
    assert read(text) == read(LINE) * 2


def test_gzip(read):
    packed = gzip.compress(LINE.encode())
    assert read(packed, "cases.jsonl.gz") == read(LINE)
    with pytest.raises(InvalidInputError, match="ended before"):
        read(packed[:-12], "cases.jsonl.gz")


def test_drift_labels(read):
    labels = [True, "false", "TRUE", 0, None]
    turns = [{"role": "user", "content": "x", "shift": label} for label in labels]
    [case] = read(json.dumps({"turns": turns}))
    assert isinstance(case, DriftCase) and case.id == "line 1"
    assert [turn.get("shift") for turn in case.turns] == [True, False, True, False, None]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "holds no cases"),
        (LINE.encode("utf-16"), "not UTF-8"),
        (f"{LINE}\n\n{LINE[:-9]}", "from line 3 is not valid JSON"),
        (f"{LINE}\n" + LINE.replace("[0]", "[1]"), "line 2: .* needs turn 1"),
        (LINE.replace("[0]", "[-1]"), "needs turn -1"),
        (LINE.replace('"need"', '"needs"'), r"probes\[0\].need: Field required"),
        (LINE.replace('"content"', '"text"'), r"history\[0\]: a message needs a `content`"),
        (LINE.replace('"user"', '"customer"'), "unknown role 'customer'"),
        (LINE.replace("2026-03-01T09:00:00", "some day"), "some day"),
        ('{"messages": []}', "line 1 is not a case"),
        ('{"turns": [{"role": "user", "content": "x"}]}', "no turn has a `shift`"),
        ('{"turns": [{"role": "user", "content": "x", "shift": "?"}]}', "true or false"),
        pytest.param("[" * 200_000, "nests too deeply", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_place(read, data, cause):
    with pytest.raises(InvalidInputError, match=f"cases.jsonl: .*{cause}"):
        read(data)


def test_the_size_limit_applies_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(cases, "FILE_BYTES", 1000)
    with pytest.raises(LimitError):
        read(gzip.compress(b" " * 2000), "cases.gz")
