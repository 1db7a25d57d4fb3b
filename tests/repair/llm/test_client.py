import _thread
import socket
import threading

import pytest
from model_servers import answering, body, completion, model_at, prompt, recorded
from remote_servers import scripted

from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.repair.llm import KEY_VARIABLE, Model, client
from sleuth.repair.llm.client import Question
from sleuth.telemetry.remote.transport import is_loopback
from sleuth.trials.environment import trial_environment

QUESTION = Question(subject="a word", instructions="Answer.", briefing=lambda tokens: "sky " * tokens, schema={})
KEY = "k3y-0f-a-scripted-s3rver"
FINE = completion("fine")


def error(status, message, headers=None):
    return status, {"error": {"message": message}}, headers


@pytest.mark.parametrize(
    "url",
    ["", "localhost:8080", "ftp://127.0.0.1", "http://", "http://u:hunter22@127.0.0.1:x", "http://h/?key=hunter22"],
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(SleuthError, match="address of the model") as raised:
        model_at(url)
    assert "hunter22" not in str(raised.value)


@pytest.mark.parametrize(("key", "login"), [("two\nlines", ""), ("clé-secrète", ""), (KEY, "ann:hunter22@")])
def test_an_unusable_key_is_refused_and_not_repeated(monkeypatch, key, login):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with pytest.raises(SleuthError, match=KEY_VARIABLE) as raised:
        model_at(f"http://{login}127.0.0.1")
    assert key not in str(raised.value)


@pytest.mark.parametrize(
    ("given", "real", "tries"),
    [
        ("", "/v1", 1),
        ("/v1/", "/v1", 1),
        ("/v1/chat/completions", "/v1", 1),
        ("/api/v1", "/api/v1", 1),
        ("/v1beta/openai", "/v1beta/openai", 1),
        ("/llm", "/llm/v1", 2),
        ("/", "", 2),
    ],
)
def test_the_api_is_found_once(given, real, tries):
    with scripted(lambda got: FINE if got.path == f"{real}/chat/completions" else (404, b"no")) as (url, requests):
        model = model_at(url + given)
        assert not requests
        assert [model.ask(QUESTION, 300).text for _ in range(2)] == ["fine", "fine"]
    assert len(requests) == tries + 1


def test_a_real_server_lists_its_model_and_answers(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")
    with answering(*recorded("schema"), name=None) as (model, requests):
        answer = model.ask(QUESTION, 300)
    assert ("colour" in answer.text, answer.is_cut) == (True, False)
    assert [(each.command, each.path) for each in requests] == [("GET", "/v1/models"), ("POST", "/v1/chat/completions")]
    assert (requests[1].headers["authorization"], requests[1].headers["content-type"]) == (
        f"Bearer {KEY}",
        "application/json",
    )
    assert model.notes == [
        f"Asked SmolLM2-135M-Instruct at {requests[0].headers['host']} for a word: sent the redacted diagnosis"
        " (1,207 characters in 1 request)."
    ]


def test_a_real_server_cuts_an_answer_and_refuses_a_key():
    with answering(*recorded("cut_short"), name=None) as (model, _):
        assert model.ask(QUESTION, 300).is_cut
    with answering(*recorded("wrong_key"), name=None) as (model, _):
        assert model.ask(QUESTION, 300) is None
    assert model.notes[-1].endswith(f"HTTP 401: Invalid API Key. No key was sent; set {KEY_VARIABLE}.")


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: recorded("small_context")[1],
        lambda: error(400, "This model's maximum context length is 2048 tokens. However, you requested 12000."),
    ],
)
def test_the_diagnosis_is_cut_to_the_context_that_the_server_names(refusal):
    with answering(refusal(), FINE) as (model, requests):
        assert model.ask(QUESTION, 8000).text == "fine"
        model.ask(QUESTION, 8000)
    assert len(requests) == 3
    assert all(len(prompt(each)) / 3 + body(each)["max_tokens"] < 2048 for each in requests[1:])


def test_a_context_that_stays_too_small_is_tried_only_twice():
    with answering((413, b"<html>")) as (model, requests):
        assert model.ask(QUESTION, 8000) is None
    assert [len(prompt(each)) // 1000 for each in requests] == [32, 16]
    assert "context is too small" in model.notes[-1]


def test_parameters_that_a_server_rejects_are_left_out():
    def picky(request):
        sent = body(request)
        if "max_tokens" in sent:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in sent:
            return error(400, "'temperature' does not support 0 with this model.")
        if sent["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return (422, {"detail": [{"msg": "extra fields not permitted"}]}) if "response_format" in sent else FINE

    with scripted(picky) as (url, requests):
        model = model_at(url)
        assert [model.ask(QUESTION, 300).text for _ in range(2)] == ["fine", "fine"]
    assert len(requests) == 6
    assert set(body(requests[-1])) == {"model", "messages", "stream", "max_completion_tokens"}
    assert prompt(requests[-1]).startswith("Answer.\n\nsky")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (error(401, f"Incorrect key {KEY}\x1b[2J"), "Check the key that was sent."),
        (error(404, "model 'tiny' not found"), "Name a model that it has with --model."),
        ((404, b"<html>Not here</html>"), "HTTP 404. Give --model-url the base"),
        (error(429, "slow down", {"Retry-After": "20"}), "try again after 20"),
        (error(503, "Loading model"), "HTTP 503: Loading model. Try again later"),
        (error(400, "no"), "HTTP 400: no."),
        (error(200, "upstream failed"), "upstream failed"),
        ((200, b"<html>"), "is not a JSON object"),
        ((200, b"[" * 100_000), "is not a JSON object"),
        ((200, {"choices": []}), "is not a chat completion"),
        ((200, {"choices": [{"message": {"content": 7}}]}), "is not a chat completion"),
        ((200, b'{"cho', {"Content-Length": 99}), "is cut short"),
        ((200, b"", {"Content-Length": 2 * 1024**2}), "is over 1 MB"),
        ((307, b"", {"Location": "/moved?token=hunter22"}), "redirects to /moved; nothing was sent there"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_trouble_is_a_note_with_a_way_forward(monkeypatch, reply, said):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with answering(reply) as (model, requests):
        assert model.ask(QUESTION, 300) is None
    assert said in model.notes[-1]
    assert model.notes[0].startswith("Asked tiny")
    assert not any(text in "".join(model.notes) for text in (KEY, "\x1b", "--timeout", "--header"))
    assert len(requests) <= 2
    assert all(each.path.endswith("/chat/completions") for each in requests)


def test_a_login_in_the_address_is_sent_and_never_shown():
    with scripted(lambda got: error(401, f"ann:hunter22 as {got.headers['authorization']}")) as (url, requests):
        said = []
        model = Model(url.replace("//", "//ann:hunter22@"), "m", Redactor(), seconds_left=lambda: 9, say=said.append)
        model.ask(QUESTION, 300)
    assert requests[0].headers["authorization"] == "Basic YW5uOmh1bnRlcjIy"
    assert not any(text in "".join(model.notes + said) for text in ("hunter22", "YW5uOmh1bnRlcjIy"))


def test_no_trial_inherits_the_key():
    variables = trial_environment({KEY_VARIABLE: KEY, "OTHER": "1"})
    assert (KEY in variables.values(), variables["OTHER"]) == (False, "1")


def test_a_server_without_models_gets_no_diagnosis():
    with answering((200, {"data": [7, {"id": None}]}), name=None) as (model, requests):
        assert model.ask(QUESTION, 300) is None
    assert [each.command for each in requests] == ["GET"]
    assert ["lists no models" in each for each in model.notes] == [True]


def test_nothing_is_said_to_be_sent_to_a_server_that_is_down():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        model = model_at(f"http://127.0.0.1:{held.getsockname()[1]}")
        assert model.ask(QUESTION, 300) is None
    assert ["cannot be reached" in each for each in model.notes] == [True]


def test_the_time_limit_holds():
    over = threading.Event()
    with scripted(lambda _: over.wait(20) and None) as (url, requests):
        late, slow = model_at(url, seconds=-1), model_at(url, seconds=0.2)
        assert late.ask(QUESTION, 300) is None
        assert (requests, late.notes) == ([], ["No time was left to ask the model. Allow more time."])
        assert slow.ask(QUESTION, 300) is None
        over.set()
    assert "did not finish its answer in 0.2 s" in slow.notes[-1]


def test_a_wait_is_announced_and_ends_at_ctrl_c(monkeypatch):
    monkeypatch.setattr(client, "_SECONDS_BETWEEN_WORDS", 0)
    over = threading.Event()

    def say(text):
        if text.startswith("Waiting for the model"):
            _thread.interrupt_main()

    with scripted(lambda _: over.wait(20) and None) as (url, _):
        model = Model(url, "tiny", Redactor(), seconds_left=lambda: 20, say=say)
        with pytest.raises(KeyboardInterrupt):
            model.ask(QUESTION, 300)
        over.set()
    assert model.notes[0].startswith("Asked tiny")


def test_no_proxy_comes_between_it_and_a_local_server(monkeypatch):
    with scripted(lambda _: FINE) as (proxy, proxied), answering(FINE) as (model, requests):
        for name, value in (("http_proxy", proxy), ("no_proxy", "")):
            monkeypatch.setenv(name, value)
        model.ask(QUESTION, 300)
    assert (len(proxied), len(requests)) == (0, 1)
    local = ("0.0.0.0:8080", "[::1]", "[::ffff:127.0.0.1]", "llm.localhost", "localhost.")
    assert all(is_loopback(f"http://{host}") for host in local)
    assert not any(is_loopback(f"http://{host}") for host in ("localhost.example", "192.0.2.1", "notlocalhost"))
