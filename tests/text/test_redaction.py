import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sealing import ALPHABETS, FORMS, secrets, share_missed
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
        | st.sampled_from(
            ["password", "密码", " is ", "=", '"', "://", ":", "@", "curl -u ", "%20"]
        )
        | st.text("0123456789 -+\\un\ud800İ中", max_size=8)
    ).map("".join)
)
def test_spans_are_ordered_and_apart(text):
    edges = [edge for span in find_sensitive(text) for edge in span[:2]]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    "unit",
    [
        *["1", "1 ", "sk-", "eyJ-", "token=", "://a:", "://a:@", "\\", PEM[:31], "<password>"],
        *["password='a''", "password is ", "密码是“", 'mysql " -', "curl -u ", "identified by "],
    ],
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    text = unit * (100_000 // len(unit)) + "\n。13812345678"
    assert found(text)[-1] == ("13812345678", "phone")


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


@pytest.mark.parametrize(("text", "start", "end"), list(secrets("tuning")))
def test_a_secret_is_found_whole_in_each_way_of_writing_it(text, start, end):
    [(value, _)] = found(text)
    assert value.removeprefix("admin/") == text[start:end]


@pytest.mark.parametrize(
    "marked",
    [
        "password: «ab12(cd34efgh» and more",
        "password: «abc,def;ghi»",
        "password=«hunter2»&next=1",
        "password: «$ecret99»",
        "password: «qGmQZqfo»",
        "token=«Ko3azrzhZ»",
        "token=«tm2Ml8m7xbz6»",
        "DB_PASSWORD=«my_db_password»",
        'x = {"password": "«p@ss word!»"}',
        "my password is «iloveyou»",
        "my password is «correct horse battery staple»",
        "the password is «Tr0ub4dor&3», keep it safe",
        "我的密码是«abc123»（不要外传）",
        "我的password是«abc12345»",
        "密码是“«我爱中国123»”",
        "运行mysql -uroot -p«abc123»就行",
        "Run `mysql -uroot -p«abc123»` now",
        "curl -H \"X: y\" -u 'a:«b c»' https://example.com",
        "sshpass -p «berry» ssh -p 2222 host",
        'alter user a identified by "«x y»";',
        "postgres://u:«pa%20ss»@h/db",
        "postgres://u:«p@ss/w0rd»@db.example.com/db",
        "https://u:«p»@example.com/@scope/name",
        f"token={'«' + RANDOM * 20 + '»'} ends here",
    ],
)
def test_a_value_ends_where_its_syntax_says(marked):
    text, value = marked.replace("«", "").replace("»", ""), marked.split("«")[1].split("»")[0]
    assert found(text) == [(value, "key")]
    assert found(json.dumps({"text": text}, ensure_ascii=False)) == [(value, "key")]


NO_SECRETS = r"""
cache_key = sha256(data)
640 480 1024
password = getpass.getpass()
password = input("Password: ")
def login(user, password):⏎    conn = connect(user=user, password=password)
connect(host=h, password=pw)
password: string;
password: SecretStr
const password = req.body.password;
password = request.form['password']
password=args.password,
self.password = hashed
password = await hash(x)
password = new String(x)
password: z.string().min(8),
password: { type: String, required: true },
password = models.CharField(max_length=128)
password VARCHAR(255) NOT NULL,
token = tokens[i+1]
token = jwt.encode(payload, SECRET_KEY, algorithm="HS256")
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD_FILE=/run/secrets/db
password: ${{ secrets.PW }}
password: "{{ vault_pw }}"
password: !vault |
PWD=/home/kim
OLDPWD=/root
<input type="password" name="password" placeholder="Password">
<input type="password" value="">
<label for="password">Password</label>
<label for="password">Passwort:</label>
<Password>{value}</Password>
"password": "Password must have 8 characters"
if (password === confirm) {
if password == "":
"Server=x;Password=" + pw + ";"
f"postgres://{user}:{password}@{host}/db"
https://example.com:8080/a@b.com
http://localhost:3000/@vite/client
https://example.com/a:b@c
docker run --name mysql -p 3306:3306 mysql
mysql -u root -p shop
mysql -P3306 -h db
mkdir -p build && ssh -p 2222 host
curl -u $USER:$TOKEN https://x
docker run -u 1000:1000 app
The users are identified by their email address.
I forgot my password. Can you help?
My password is wrong, it says.
The password is case-sensitive.
the password is at least 12 characters
Your password was reset on 2024-01-15.
Password reset link expires in 24 hours
The password for the account is stored in 1Password.
password policy: minimum length 12
The secret is patience.
The secret to success: consistency
My boarding pass is AB1234
pass: 12, fail: 0
password = "x" * 20
const LED_PIN = 13; pin = 1024
max_token = 100000
token: 128000
key = "user:1234:profile"
sort_key = "created_at_2024"
api_key = config.api_key
api_key: Optional[str] = None
secret_key = os.urandom(24)
password: the password to use
Args:⏎    password: Password used for login.
:param password: user password
密码使用bcrypt加密
密码长度至少为8位
密码是AES256加密的
密码加密算法是bcrypt
忘记密码怎么办？iPhone15
修改密码的接口是/api/v1/user/password
密码输入框是input标签
密码存储在MySQL里
把密码改为BCrypt存储
密码：String
// 密码⏎private String password;
令牌是JWT
密钥是RSA2048
密码学是CS101的内容
print("Enter password:", end="")
print("password:", password)
userPassword = passwordField.value
password2 = form.cleaned_data.get("password2")
$password = $_POST['password'];
password := os.Getenv("X")
password = line.split(":")[1]
password = "".join(chars)
password = ''.join(random.choice(c) for _ in range(8))
password = a if b else c
password = -1
Password: ********
my password manager is Bitwarden
Use `password` to log in
The default password is `None`.
private_key: ed25519.Ed25519PrivateKey,
digest = 0x13700000139 + 0.13812345678
sha 13812345678abcdef0123456789abcdef, blob Qk9x13812345678Zm9v
sizes 192 384 768 1536 3072
[-12.5 +4.0614962j]
""".strip()


@pytest.mark.parametrize("line", NO_SECRETS.splitlines())
def test_code_and_talk_about_secrets_are_left_alone(line):
    assert found(line.replace("⏎", "\n")) == []


@pytest.mark.parametrize("form", FORMS)
def test_random_passwords_are_seldom_missed(form):
    for alphabet in ALPHABETS.values():
        assert share_missed(form, alphabet, draws=200) < 0.05


def test_a_card_needs_an_issuer_or_a_word_that_says_it_is_one():
    assert found("7111 1111 1111 1114") == []
    assert found("my debit card, 7111 1111 1111 1114") == [("7111 1111 1111 1114", "card")]
    assert found("order 4111111111111111, 订单号：4111111111111111") == []
    assert found("card for the order: 4111111111111111") == [("4111111111111111", "card")]


def test_few_random_numbers_pass_for_cards():
    chance = random.Random(0)
    numbers = [str(chance.randrange(10**15, 10**16)) for _ in range(2000)]
    assert sum(bool(found(number)) for number in numbers) < 0.035 * len(numbers)


@pytest.mark.parametrize("secret", ["Summer.Time9", "Tiger(2024)", "{Spring2024}", "<Hunter22>"])
@pytest.mark.parametrize("setting", ["DB_PASSWORD=%s", "my password is %s", '"password": "%s"'])
def test_words_and_a_number_are_a_password_though_they_could_be_code(setting, secret):
    text = setting % secret
    assert [text[span.start : span.end] for span in find_sensitive(text)] == [secret]
