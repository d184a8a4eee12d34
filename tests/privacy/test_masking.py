from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.store.masking import Secrets
from moorline.store.vault import Vault
from moorline.text.placeholders import restored

VAULT = Vault(b"key")
PIECES = st.sampled_from(
    ["13812345678", "1381234", "2345 678", "password: heron4471 ", "ＨＥＲＯＮ-4471", "\\uff11"]
) | st.text("0138 -_\\n%2\u200b\ud800İΣ中一三", max_size=6)
TEXTS = st.lists(PIECES, max_size=8).map("".join)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_masking_can_always_be_undone(text, parts):
    value = {"content": [{"type": "text", "text": part} for part in parts], "name": text}
    found = {}
    assert restored(VAULT.mask(value, found), found) == value
    assert VAULT.unseal(*VAULT.seal(value)) == (value, False)


def test_the_ordinary_words_in_a_key_are_no_echo_of_it():
    known = Secrets()
    known.learn("-----BEGIN PRIVATE KEY-----\nQw8eRt5yUi2oPa7sDf4gHj9k\n-----END PRIVATE KEY-----")
    text = "Keep a private key private."
    assert VAULT.mask(text, known=known) == text
    assert VAULT.mask("It has 5yUi2oPa in it.", known=known).startswith("It has [key:")


def test_a_password_that_is_a_word_is_no_echo_inside_other_words():
    known = Secrets()
    known.learn("DB_PASSWORD=dragon, in postgres://postgres:postgres@db")
    text = "A dragonfly on a snapdragon, in postgres."
    assert VAULT.mask(text, known=known) == text
    for echo in "Try DRAGON.", "就是dragon吧", "dragon99", "myDragonPw":
        assert "dragon" not in VAULT.mask(echo, known=known).lower()


def test_a_field_is_masked_however_short_or_odd_its_value():
    fields = {"pin": "4821", "password": 'a"b c', "cache_key": "sha256"}
    masked = VAULT.mask(fields)
    assert [name for name in fields if masked[name] == fields[name]] == ["cache_key"]
