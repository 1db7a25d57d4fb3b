"""Secrets go, and everything else stays. The secrets here are made from parts, so that scanners pass them by."""

import json
import random
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import pytest

from sleuth.failure.inert import inert
from sleuth.failure.redaction import PLACEHOLDER, Redactor

FILL = "a1B2c3D4e5F6g7H8i9J0" * 4
VALUE = "Zq7" + "vT9x" + "Lm42" + "Rw8k"
CARD = "4111" + "1111" * 3
KEY_LINES = ["MII" + FILL[:61], "Ek" + FILL[3:65], "q9Zx7w=="]
BEGIN, END = (f"-----{mark} RSA PRIVATE " + "KEY-----" for mark in ("BEGIN", "END"))

SHAPED = [
    "gh" + "p_" + FILL[:36],
    "gh" + "p_" + FILL[:8] + "..." + FILL[23:36],
    "github" + "_pat_" + FILL[:22] + "_" + FILL[:40],
    "gl" + "pat-" + FILL[:20],
    "AK" + "IA" + FILL[:16].upper(),
    "AI" + "za" + FILL[:35],
    "xo" + "xb-1234567890-" + FILL[:24],
    "sk" + "_live_" + FILL[:24],
    "sk" + "-ant-api03-" + FILL,
    "sk" + "-" + FILL[:48],
    "np" + "m_" + FILL[:36],
    "S" + "G." + FILL[:22] + "." + FILL[:43],
    "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxIn0." + FILL[:43],
    "ana.o'neil+billing@mail.example.co.uk",
    "josé@example.org",
    CARD,
    "5555 5555 " + "5555 4444",
    "3782-822463" + "-10005",
]
PLACES = [
    "password=§",
    "login failed user=ana password=§ attempt=3",
    "export DB_PASSWORD=§",
    "AWS_SECRET_ACCESS_KEY = §",
    "STRIPE_KEY=§x",
    "  client_secret: §",
    "spring.datasource.password=§",
    "-Djavax.net.ssl.keyStorePassword=§ -jar app.jar",
    '{"apiKey":"§","page":2}',
    "{'user': 'ana', 'password': '§'}",
    '{:password=>"§"}',
    "[password] => §",
    'Config { token: Some("§") }',
    "{User:ana Password:§}",
    'password: str = "§"',
    "const token = `§`;",
    'assert password == "§"',
    'os.environ["API_TOKEN"] = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    'source.setPassword("§");',
    "<password>§</password>",
    '<property name="db.password" value="§"/>',
    "- name: DB_PASSWORD\n  value: §",
    "deploy --token § --force",
    "Command '['deploy', '--password', '§']' returned 1",
    "curl -s -u ana:§ https://example.com",
    "mysql -u root -p§ shop",
    "docker login -u ana -p § registry.example.com",
    "CREATE USER ana WITH PASSWORD '§';",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver=x;UID=sa;PWD=§;",
    "AccountName=shop;AccountKey=§;EndpointSuffix=example.net",
    "postgres://shop:§@db.example.com:5432/shop",
    "redis://:§@cache:6379",
    "https://§§@example.com/shop.git",
    "shop:§@tcp(db:3306)/shop",
    "GET /v1/orders?page=2&access_token=§&sort=id HTTP/1.1",
    "https://example.com/blob?sv=2024&sig=§",
    "Authorization: Bearer §",
    "authorization: Basic §",
    "{'Authorization': 'Token §'}",
    "map[Authorization:[Bearer §]]",
    "X-Api-Key: §",
    "Cookie: sid=§",
    "Set-Cookie: sid=§; Path=/; HttpOnly",
    "cookies={'sid': '§'}",
    "//registry.example.com/:_authToken=§",
    "İİİİ password=§",
    "password='§",
]
READABLE = [
    "commit 3f2a1c9d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39 sha256:" + "9f86d081" * 8,
    "request_id=550e8400-e29b-41d4-a716-446655440000 session_id=550e8400-e29b-41d4-a716-446655440000",
    f"order_id={CARD} at 1766643004120431 took 0.{CARD}s, 4111111111111112",
    "at run (/app/node_modules/.pnpm/vitest@1.2.3/node_modules/@vitest/runner/dist/index.js:12:3)",
    "render@app.bundle.js:1:200 load@http://localhost:3000/@vite/client.ts:4:1 main@index.js",
    "golang.org/x/net@v0.25.0/http2/server.go:2363 pkg@1.0.0-beta.rc logo@2x.png getty@tty1.service",
    "git@example.com:acme/shop.git ssh://deploy@example.com/srv deploy@web.example.com:~/app$",
    "at java.base@17.0.2/java.lang.Thread.run(Thread.java:833) com.acme.Cart@1b6d3586",
    "y = x@self.weight",
    "token = get_token()",
    "token = tokens[0]",
    'token = "identifier"',
    "password = request.form['password']",
    "password = self.password",
    "self.password = password",
    "password = new_password",
    "password2 = password1",
    "connect(user=user, password=password)",
    "connect(password=pw, secret=args.secret, api_key=None)",
    "def login(user: str, password: str, token: Token | None = None):",
    "password: string;",
    "pub secret: Vec<u8>,",
    "if password == confirmation:",
    'password = input("Password: ")',
    'url = "password=" + password + "&x=1"',
    'PASSWORD = os.environ["PASSWORD"]',
    'SECRET_KEY=${SECRET_KEY} password=$PASSWORD password="{password}" password=*** password=%s',
    'ACCESS_TOKEN = "access_token"',
    "postgres://{user}:{password}@{host}/db postgres://shop:***@db/shop",
    "KeyError: 'password'",
    "SyntaxError: Unexpected token: x",
    "Unexpected token: utf8mb4",
    "invalid password: too short",
    "{'password': 'This field is required.'}",
    'FATAL: password authentication failed for user "shop" (using password: YES)',
    "Authorization: Bearer token is missing",
    "headers = {'Authorization': f'Bearer {token}'}",
    "the --password option is required",
    "--- PASS: TestLogin2Factor (0.00s)",
    "FAILED tests/test_auth.py::test_password: assert1 failed",
    "src/auth/token.go:12: secret.py:3: auth::token::parse",
    "cat: /etc/passwd: Permission denied",
    "PWD=/home/dev/shop secret=/run/secrets/db",
    "max_tokens=4096 cache_key=user42profile next_page_token=abc123def456 key=order42",
    "npm_config_user_agent task-1234567890abcdefghijklmnop",
    "    pass",
    "password is required; the secret was rotated",
    "    password=self.pw",
    "{ password: newPassword, secret: user.secret }",
    "def merge(cookie, lookup=defaults):",
    "user, password = parts",
    "credentials = ec2_metadata_json",
    "the --username and --password options are needed",
]


def redact(text):
    return Redactor().redact(text)


def blanked(text):
    return PLACEHOLDER.sub("§", text)


@pytest.mark.parametrize("secret", SHAPED, ids=range(len(SHAPED)))
@pytest.mark.parametrize("place", ["rejected § today.", "('§')", r'"one\n§\ttwo"', "to=§&x=1"])
def test_secret_of_a_known_shape_goes_wherever_it_stands(secret, place):
    assert blanked(redact(place.replace("§", secret))) == place


@pytest.mark.parametrize("place", PLACES)
def test_only_the_value_goes(place):
    assert blanked(redact(place.replace("§", VALUE))) == re.sub("§[§x]", "§", place)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("password=§ user=ana", "swordfish"),
        ("password: §", "swordfish"),
        ("secret: §", "topsecret"),
        ("user=ana password=§", "SuperSecret"),
        ("password=§ user=ana", "correct.horse"),
        ("the password is § now", "hunter2x9"),
        ("token=§", "qwertzuiopasdfgh"),
        ("[db]\npassword = §", "swordfish"),
        ("login --password § --force", "swordfish"),
        ("PGPASSWORD=§ psql", "my_secret"),
        ("DB_PASSWORD=§", "p&s;w(rd!x"),
        ('password = "§"', "correct horse battery staple"),
        ('"password": "§"', r"a\"b\\c"),
        ("amqp://ana:§@broker/vhost", "p@ss/w#rd"),
        ("token=§ next", FILL * 20),
        ('token="§" next', FILL * 20),
    ],
    ids=range(16),
)
def test_awkward_values_go_whole(place, value):
    assert blanked(redact(place.replace("§", value))) == place


@pytest.mark.parametrize("text", READABLE)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "layout",
    [
        lambda lines: "\n".join(lines),
        lambda lines: "\\n".join(lines),
        lambda lines: " ".join(lines),
        lambda lines: "\n".join(f'    "{line}\\n" +' for line in lines),
        lambda lines: "\n".join(f"10:00:00 INFO {line}" for line in lines),
        lambda lines: "\n".join(lines[:-1]),
        lambda lines: "\n".join(lines[1:]),
    ],
    ids=["block", "escaped", "one line", "source", "logged", "no end", "no beginning"],
)
def test_private_key_goes_and_the_lines_stay(layout):
    text = f"loading the key:\n{layout([BEGIN, *KEY_LINES, END])}\nValueError: bad key\n"
    redactor = Redactor()
    redacted = redactor.redact(text)
    assert not any(line[-8:] in redacted for line in KEY_LINES)
    assert redacted.count("\n") == text.count("\n")
    assert redacted.startswith("loading the key:\n")
    assert redacted.endswith("\nValueError: bad key\n")
    assert redactor.counts == {"key": 1}


def test_one_value_gets_one_placeholder_also_where_it_is_bare():
    redactor = Redactor()
    text = redactor.redact(f"denied '{VALUE}'\npassword={VALUE}\nsecret={VALUE}2 a@example.com b@example.com")
    assert text == (
        "denied '[REDACTED-PASSWORD-1]'\npassword=[REDACTED-PASSWORD-1]\n"
        "secret=[REDACTED-SECRET-1] [REDACTED-EMAIL-1] [REDACTED-EMAIL-2]"
    )
    assert redactor.redact(f"b@example.com\\n{VALUE}") == "[REDACTED-EMAIL-2]\\n[REDACTED-PASSWORD-1]"
    assert redactor.counts == {"password": 1, "secret": 1, "email": 2}


def test_value_is_known_again_in_another_encoding():
    assert blanked(redact("db://ana:k9%40zz%21top@db refused k9@zz!top")) == "db://ana:§@db refused §"


def test_password_that_is_a_word_leaves_paths_and_names_alone():
    text = 'password=§\nFile "/srv/billing/billing.py", in billing_run\nrefused § today'
    assert blanked(redact(text.replace("§", "billing"))) == text
    assert redact("password=postgres\nstarting postgres").endswith("starting postgres")


def test_mixtures_keep_their_lines_and_their_json_or_xml_valid():
    chance = random.Random(1)
    pieces = [*(place.replace("§", VALUE) for place in PLACES), *SHAPED, *READABLE, BEGIN, *KEY_LINES]
    for _ in range(1500):
        whole, other = chance.choice(pieces), chance.choice(pieces)
        cut = other[: chance.randrange(len(other) + 1)]
        text = whole + chance.choice(" \n") + cut
        assert redact(text).count("\n") == text.count("\n")
        record = redact(json.dumps({"a": text, "b": cut, "password": 123456, "card": int(CARD)}))
        assert list(json.loads(record)) == ["a", "b", "password", "card"]
        report = redact(f"<a m={quoteattr(text)} n={quoteattr(cut)}><b>{escape(text)}</b><c><![CDATA[{cut}]]></c></a>")
        element = ElementTree.fromstring(report)
        assert ([child.tag for child in element], list(element.attrib)) == (["b", "c"], ["m", "n"])


@pytest.mark.parametrize("place", PLACES)
def test_secret_goes_when_escaped_and_redacting_twice_changes_nothing(place):
    text = place.replace("§", VALUE)
    assert redact(redact(text)) == redact(text)
    if "\n" not in place:
        assert VALUE not in redact(json.dumps("first\n" + text))


@pytest.mark.parametrize(
    "noise",
    [
        "\x1b[1;31m",
        "\x9b2J",
        "\x1b]0;title\x07",
        "\x1b]8;;https://example.com\x1b\\",
        "\x1bPq#0\x1b\\",
        "\x1b(B",
        "\x1bc",
        *"\x00\r\u202e\u200b\U000e0041\ud800",
    ],
    ids=ascii,
)
def test_inert_removes(noise):
    assert inert(f"a\t{noise}é\n") == "a\té\n"


def test_sequence_that_never_ends_hides_nothing():
    assert inert("\x1b]0;title\nKeyError") == "0;title\nKeyError"
