import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.text.redaction import find_sensitive

RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}"
VALUES = {
    "phone": [
        "13812345678",
        "１３８１２３４５６７８",
        "138 1234 5678",
        "138-1234-5678",
        "1 3 8 1 2 3 4 5 6 7 8",
        "138\n1234\n5678",
        "138\u200b12345678",
        "幺三八一二三四五六七八",
        "+86 138 1234 5678",
        "+8613812345678",
        "010-62345678",
        "(415) 555-0132",
        "415.555.0132",
        "1-800-555-0199",
        "+1 (415) 555-0132",
        "+44 20 7946 0958",
        "+33 6 12 34 56 78",
    ],
    "id": ["11010519491231002X", "110105 19491231 002x", "440304199001011234"],
    "card": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "3782 822463 10005",
        "6205 5000 0000 0000 004",
    ],
    "key": [
        *(prefix + RANDOM for prefix in ["sk-", "sk-proj-", "sk_live_", "ghp_", "hf_", "AIza"]),
        "AKIA" + RANDOM[:16].upper(),
        f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
        f"{PEM}\n-----END RSA PRIVATE KEY-----",
    ],
}


def found(text):
    return [(text[span.start : span.end], span.kind) for span in find_sensitive(text)]


@pytest.mark.parametrize(("value", "kind"), [(v, k) for k in VALUES for v in VALUES[k]])
def test_values_are_found_wherever_they_stand(value, kind):
    for around in "{}", "请记下{}谢谢", "Use {}.", "a,{},b", "first\n{}\nlast":
        assert found(around.format(value)) == [(value, kind)]
    if value.isascii():
        for before in "号码", "line\n":  # escaped, these end in a digit and a letter
            arguments = json.dumps({"text": before + value})
            assert found(arguments) == [(json.dumps(value)[1:-1], kind)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("13812345678 13912345678", ["13812345678", "13912345678"]),
        ("微信wx13812345678", ["13812345678"]),
        ("2024 4111 1111 1111 1111 12 27", ["4111 1111 1111 1111"]),
        ("+1 415 555 0132 2024", ["+1 415 555 0132"]),
        ('{"phone_number": "4155550132"}', ["4155550132"]),
        ("电话是62345678", ["62345678"]),
        ("卡号：6222 0212 3456 7890 123", ["6222 0212 3456 7890 123"]),
        ("身份证号110105491231002", ["110105491231002"]),
        (f"export MY_API_KEY={RANDOM}", [RANDOM]),
        (json.dumps(json.dumps({"apiKey": RANDOM})), [RANDOM]),
        (f"Authorization: Bearer {RANDOM}", [RANDOM]),
        (f"api_key='sk-{RANDOM}'", [f"sk-{RANDOM}"]),
        ("我的密码是hunter22请保密", ["hunter22"]),
        ('password = "correcthorse"', ["correcthorse"]),
        ("postgresql://app:s3cret@db/main", ["s3cret"]),
        (f"{PEM}\nwhy is it refused?", [PEM]),
    ],
)
def test_neighbours_and_labels(text, values):
    assert [value for value, _ in found(text)] == values


@pytest.mark.parametrize(
    "text",
    [
        "",
        "2024-01-15 10:30:00, 2024年1月15日, 20240115, 15.01.2024, 2024-01-15T10:30:00+08:00",
        "It costs $1,299,000.00, or 1 299 000 元, up +12.5% from 1999-2004",
        "订单号 202401151234567890, order #112-4567890-1234567, ISBN 978-0-306-40615-7",
        "at 1705314600 or 1705314600123 from 192.168.100.200, score 0.4111111111111111",
        "4111 1111 1111 1112",
        "commit 9fa13812345678cd, id 550e8400-e29b-41d4-a716-446655440000",
        "the task-management-dashboard-2024 uses sk-learn-compatible-estimators",
        'api_key = os.environ["KEY"]; token = tokens[0]; max_tokens=100000',
        'api_key="your-api-key", password="${PASSWORD}". The password is required.',
        "the bearer responsibility, the secret is patience",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert found(text) == []


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([v for values in VALUES.values() for v in values])
        | st.text("0123456789 -+\\un\ud800İ中", max_size=8)
    ).map("".join)
)
def test_spans_are_ordered_and_apart(text):
    edges = [edge for span in find_sensitive(text) for edge in span[:2]]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize("unit", ["1", "1 ", "sk-", "eyJ-", "token=", "://a:", "\\", PEM[:31]])
def test_long_repetitive_text_is_read_to_its_end(unit):
    assert found(unit * 30_000 + "。13812345678")[-1] == ("13812345678", "phone")


@pytest.mark.parametrize(
    "label",
    [
        "密码 ",
        "密码",
        "口令是",
        "passphrase: ",
        "DB_PASS=",
        "--password ",
        "run --api-key ",
        "--hf-token ",
    ],
)
def test_a_secret_after_an_option_or_a_bare_chinese_label(label):
    assert find_sensitive(f"{label}abc12345") == [(len(label), len(label) + 8, "key")]


@pytest.mark.parametrize("text", ["the token 1234567", "--password --verbose2", "密码 manager"])
def test_a_label_and_a_space_alone_mark_no_secret(text):
    assert find_sensitive(text) == []
