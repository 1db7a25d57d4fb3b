"""What is taken out of events, what stays, and what is remembered."""

import random
import re

from sinks import ENVELOPE, event, everything_on_disk, log, logs, sink_in_thread

from sleuth.failure.redaction import PLACEHOLDER, Redactor
from sleuth.failure.redaction.memory import Memory
from sleuth.telemetry import privacy
from sleuth.telemetry.model import Event, Kind, Level
from sleuth.telemetry.privacy import Privacy

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4"


def made(message="m", **attributes):
    return Event(kind=Kind.LOG, time=1, level=Level.INFO, message=message, attributes=attributes)


def redacted(*events, key=b"key"):
    return Privacy(key).redacted(events)


def test_values_under_sensitive_names_become_ids():
    names = """password db.password userPassword api_key client_secret cvv authorization request.headers.x-api-key
        http.request.header.authorization http.request.header.cookie http.response.header.set-cookie
        request.cookies.sid request.headers.x-csrf-token request.headers.x-forwarded-for request.env.REMOTE_ADDR
        request.data request.data.note http.request.body.data request_body user.email user.username user.name
        user.ip_address user.geo.city client.address customer_name email phoneNumber last_name card_number
        password_hash""".split()
    for value in ("plainword", 12345678):
        (found,) = redacted(made(**dict.fromkeys(names, value)))
        assert [name for name in names if not PLACEHOLDER.fullmatch(str(found.attributes[name]))] == []


def test_ordinary_attributes_stay_as_they_are():
    names = """user user.id user_id user.plan name service.name server.address http.request.body.size key cache_key
        token input_tokens author request.url request.method request.headers.user-agent db.statement body order_id
        password_length session.id code.function.name response.status request_id data""".split()
    original = made(**dict.fromkeys(names, "blue"), has_password=True, api_key=None, **{"client.address": "127.0.0.1"})
    assert redacted(original) == [original]


def test_what_one_place_marks_as_secret_leaves_every_other():
    marked = {
        "password": "plum-tart-9",
        "http.request.header.authorization": '["Bearer k8Hq2Lm0Zx7Vb"]',
        "request.headers.cookie": "theme=dark; sid=s7Ytq0Pl3Mn",
        "request.data": '{"pin": 1, "password": "fig-roll-22"}',
        "request.query_string": "sig=Zk29sLq0Pw8Xn4Rt&page=2",
        "user.username": "jo.example7",
        "token": "Qw7Er9Ty1Ui3Op5",
        "auth": "open-sesame-now",
    }
    bare = "plum-tart-9 k8Hq2Lm0Zx7Vb s7Ytq0Pl3Mn fig-roll-22 Zk29sLq0Pw8Xn4Rt jo.example7 Qw7Er9Ty1Ui3Op5"
    bare += " open-sesame-now"
    keeper = Privacy(b"key")
    found = [*keeper.redacted([made(bare), made(**marked)]), *keeper.redacted([made(note=bare)])]
    assert [word for word in bare.split() if word in repr(found)] == []
    assert found[1].attributes["request.query_string"].endswith("&page=2")


def test_ids_depend_on_the_value_and_the_key_alone():
    events = [made("from ann@example.com", **{"user.email": name}) for name in ("Ann@example.com", "bob@example.com")]
    ann, bob = redacted(*events)
    assert ann.message == f"from {ann.attributes['user.email']}"
    assert redacted(*events[::-1]) == [bob, ann]
    assert len({each.attributes["user.email"] for each in (ann, bob, *redacted(*events, key=b"other"))}) == 4
    assert (Redactor().redact(ann.message), redacted(ann)) == (ann.message, [ann])


def test_many_texts_at_once_lose_what_each_would_lose_alone():
    pieces = [
        f"{TOKEN}",
        f"{TOKEN[:9]}\x1b[0m{TOKEN[9:]}",
        "password=Tr0ub4dor",
        "password:",
        "postgres://u:Hx83kdPq@db/x",
        "4111 1111 1111 1111",
        "4111 1111 1111 1112",
        "a@example.com",
        "a%40example.com",
        "a%41example.com",
        "password=Tr1ub4dor",
        "Tr1ub4dor",
        "Tr2ub4dor",
        "secret=deadbeef12",
        "deadbeef12",
        "-----BEGIN PRIVATE KEY-----",
        "Authorization:",
        "plain",
        "\0",
        "\n",
    ]
    rng = random.Random(3)
    for _ in range(150):
        texts = [" ".join(rng.choices(pieces, k=rng.randint(1, 2))) for _ in range(12)]
        keeper = Privacy(b"key")
        together = [each.message for each in keeper.redacted([made(text) for text in texts])]
        assert together == [keeper.text(text) for text in texts], texts


def test_a_long_text_is_cut_after_it_is_redacted():
    half = privacy.LONGEST_TEXT // 2
    (found,) = redacted(made(f"{'a' * (half - 15)} {TOKEN} {'b' * 3 * half} end"))
    assert ("ghp_" in found.message, found.message[-4:]) == (False, " end")
    assert re.search(r"\[65,5\d\d characters left out\]", found.message)


def test_the_memory_is_bounded_and_keeps_the_recent(monkeypatch):
    monkeypatch.setattr(privacy, "_GENERATION_CHARS", 10_000)
    keeper = Privacy(b"key")
    for number in range(2000):
        keeper.redacted([made(f"u{number}@example.com", password=f"Zq{number}xLw9")])
    assert 50 < keeper.remembered < 200
    assert "Zq1999xLw9" not in keeper.text("saw Zq1999xLw9")


def test_no_secret_reaches_the_disk_and_users_stay_countable_after_a_restart(tmp_path):
    frame = {"filename": "a.py", "lineno": 1, "context_line": f"call('{TOKEN}')", "vars": {"x": "local-secret-1"}}
    error = event(
        exception={"values": [{"type": "E", "value": "for ann@example.com", "stacktrace": {"frames": [frame]}}]},
        user={"id": 7, "email": "ann@example.com", "ip_address": "203.0.113.9"},
        request={"data": {"note": "dear diary"}, "headers": [["Authorization", "Basic YW5uOnBsdW0"]]},
        breadcrumbs=[{"message": "crumb-secret-1"}],
        tags={TOKEN: "named", "diag.tag": TOKEN},
    )
    secrets = [TOKEN, "ann@example.com", "203.0.113.9", "dear diary", "YW5uOnBsdW0", "local-secret", "crumb-secret"]
    with sink_in_thread(tmp_path) as sink:
        assert sink.send(f"/run/{TOKEN}{ENVELOPE}", error).status == 200
        assert sink.send(f"/run/{TOKEN}{ENVELOPE}", b"junk").status == 400
        assert [each for each in secrets if each.encode() in everything_on_disk(tmp_path)] == []
    with sink_in_thread(tmp_path) as sink:
        sink.send(ENVELOPE, logs(*(log("m", **{"user.email": f"{name}@example.com"}) for name in ("ann", "bob"))))
        assert len({each.attributes["user.email"] for each in sink.events()}) == 2
        assert [each.id for each in sink.events(where=(("user.email", "ann@example.com"),))] == [1, 2]
        assert [each.id for each in sink.events(where=(("user.ip_address", "203.0.113.9"),))] == [1]
    assert (tmp_path / ".sleuth/telemetry/key").stat().st_mode & 0o077 == 0


def test_a_redactor_takes_another_naming_and_memory():
    memory = Memory()
    redactor = Redactor(naming=lambda kind, value: f"<{kind} {len(value)}>", memory=memory)
    redactor.remember("ann.smith7", "person")
    assert redactor.redact(f"ann.smith7 {TOKEN}") == "<person 10> <token 28>"
    assert (len(memory), redactor.counts) == (1, {})
