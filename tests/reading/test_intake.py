"""Encodings, archives, unusable input, several inputs, and the limits."""

import bz2
import codecs
import gzip
import io
import lzma
import random
import zipfile

import pytest
from support import read_text

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.limits import MAX_FAILURES, MAX_FRAMES, MAX_LINE_CHARS, MAX_MESSAGE_CHARS, MAX_TEXT_CHARS
from sleuth.failure.redaction import Redactor
from sleuth.reading import unpacking
from sleuth.reading.reader import Input, read

SECRET = "Zq7" + "vT9x" + "Lm42" + "Rw8k"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
PASSED = "============ test session starts ============\ntests/test_a.py .. [100%]\n======= 2 passed in 0.01s =======\n"


def trace(message="Größe", function="total"):
    return f'Traceback (most recent call last):\n  File "cart.py", line 13, in {function}\nValueError: {message}\n'


TEXT = "starting\n" + trace()


class Pipe(io.RawIOBase):
    """Cannot seek, and gives a few bytes at a time."""

    def __init__(self, content):
        self._content = io.BytesIO(content)

    def read(self, size):
        return self._content.read(7)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def read_all(repo, **contents):
    inputs = [Input(name, io.BytesIO(text.encode())) for name, text in contents.items()]
    return read(inputs, Repository(repo), Redactor())


def refusal(content, repo):
    with pytest.raises(SleuthError) as caught:
        read_text(content, repo)
    return caught.value


FORMS = {
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{name: TEXT.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")},
    "utf-16-be with a mark": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "returns alone": TEXT.replace("\n", "\r").encode(),
    "a hole at the start": bytes(40_000) + TEXT.encode(),
    "stray NULs": TEXT.replace("\n", "\0\n").encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip in two members": gzip.compress(TEXT[:30].encode()) + gzip.compress(TEXT[30:].encode()),
    "gzip twice": gzip.compress(gzip.compress(TEXT.encode("utf-16"))),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip": zipped({"logs/app.log.gz": gzip.compress(TEXT.encode())}),
}


@pytest.mark.parametrize("source", [io.BytesIO, Pipe])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_failure(form, source, tmp_path):
    (failure,) = read([Input("input", source(FORMS[form]))], Repository(tmp_path), Redactor()).failures
    assert (failure.message, failure.input.line) == ("Größe", 2)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("cp1252", "créée à côté"),
        ("cp1251", "не удалось открыть файл"),
        ("cp866", "не удалось открыть файл"),
        ("cp932", "ファイルが見つかりません"),
        ("gb2312", "系统找不到指定的文件"),
        ("euc-kr", "파일을 찾을 수 없습니다"),
    ],
)
def test_code_page_is_guessed_and_named(encoding, message, tmp_path):
    reading = read_text(trace(message).encode(encoding), tmp_path)
    assert reading.failures[0].message == message
    assert encoding in reading.notes[0]


def test_stray_byte_leaves_the_rest_as_utf8(tmp_path):
    assert read_text(b"caf\xe9\n" + trace("größer ≠").encode(), tmp_path).text.startswith(
        "café\n" + trace("größer ≠")[:-1]
    )


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"", "empty-input", "'input' is empty"),
        (codecs.BOM_UTF8 + b" \r\n\x1b[0m\n", "empty-input", "is empty"),
        (gzip.compress(b""), "empty-input", "is empty"),
        (zipped({}), "empty-input", "is empty"),
        (PNG, "binary-input", "an image"),
        (gzip.compress(PNG), "binary-input", "an image"),
        (zipped({"a.png": PNG}), "binary-input", "No file"),
        (random.Random(0).randbytes(4000), "binary-input", "binary data"),
        (bytes(range(256)), "binary-input", "binary data"),
        (b"\x00\x01\x02\x03", "binary-input", "binary data"),
        (bytes(100), "binary-input", "NUL"),
        (b"\x1f\x8b" + b"x" * 30, "unreadable-input", "damaged"),
        (zipped({"a.log": TEXT})[:-30], "unreadable-input", "damaged"),
    ],
    ids=range(13),
)
def test_unusable_input_is_refused_with_its_cause(content, code, cause, tmp_path):
    error = refusal(content, tmp_path)
    assert error.code == code
    assert cause in error.message


def test_failing_device_is_named(tmp_path):
    class Failing(Pipe):
        def read(self, size):
            raise OSError(5, "Input/output error")

    with pytest.raises(SleuthError, match="'disk' cannot be read: Input/output error"):
        read([Input("disk", Failing(b""))], Repository(tmp_path), Redactor())


def test_limit_counts_the_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_INPUT_BYTES", 100_000)
    assert refusal(gzip.compress(b"served\n" * 20_000), tmp_path).code == "input-too-large"
    assert refusal(zipped(dict.fromkeys("ab", "served\n" * 10000)), tmp_path).code == "input-too-large"


def test_truncated_gzip_is_read_as_far_as_it_goes(tmp_path):
    reading = read_text(gzip.compress((TEXT + "\n" + "".join(f"{n}\n" for n in range(2000))).encode())[:-500], tmp_path)
    assert reading.failures[0].message == "Größe"
    assert "cut off or damaged" in reading.notes[0]


def test_archive_of_ci_logs_gives_each_failure_once(tmp_path):
    reading = read_text(zipped({"0_test.txt": TEXT, "test/3_Run.txt": TEXT, "shot.png": PNG}), tmp_path)
    assert [(each.input.path, each.input.line) for each in reading.failures] == [("input/0_test.txt", 2)]
    assert reading.notes == ("Files in 'input' that are not text were skipped: 1.",)


def test_several_inputs_keep_their_order_and_an_empty_one_is_a_note(tmp_path):
    reading = read_all(tmp_path, b=TEXT, blank="", a=trace("other"))
    assert [(each.input.path, each.input.line) for each in reading.failures] == [("b", 2), ("a", 1)]
    assert reading.notes == ("'blank' is empty.",)


def test_secret_named_in_a_later_input_goes_from_an_earlier_one(tmp_path):
    reading = read_all(tmp_path, a=trace(f"refused {SECRET}"), b=f"password={SECRET}")
    assert reading.failures[0].message == "refused [REDACTED-PASSWORD-1]"
    assert SECRET not in repr(reading)


def test_prose_is_what_no_format_claimed(tmp_path):
    reading = read_text(f"It broke.\n\x1b[31m{trace()}\x1b[0m```\nWhy?", tmp_path)
    assert reading.text == f"It broke.\n{trace()}```\nWhy?"
    assert reading.prose == "It broke.\n```\nWhy?"


@pytest.mark.parametrize(
    ("after", "passed"),
    [("", True), (trace(), False), ("##[error]Process completed with exit code 1.", False)],
    ids=["nothing", "a crash", "a failed step"],
)
def test_passed_only_if_nothing_else_failed(after, passed, tmp_path):
    assert read_all(tmp_path, a=PASSED, b=f"done\n{after}").passed is passed


def test_long_line_is_cut_and_counted(tmp_path):
    reading = read_text(trace("x" * 2 * MAX_LINE_CHARS), tmp_path)
    assert len(reading.failures[0].message) <= MAX_MESSAGE_CHARS
    assert reading.notes == (f"Lines that were cut at {MAX_LINE_CHARS:,} characters: 1.",)


def test_deep_stack_keeps_both_ends(tmp_path):
    frames = "".join(f'  File "a.py", line {line}, in f{line}\n' for line in range(1, 501))
    reading = read_text(f"Traceback (most recent call last):\n{frames}ValueError: deep", tmp_path)
    lines = [frame.line for frame in reading.failures[0].frames]
    assert (len(lines), lines[0], lines[-1]) == (MAX_FRAMES, 500, 1)
    assert "lost its middle" in reading.notes[0]


def test_past_the_limit_a_failure_is_counted_unless_its_cause_is_new(tmp_path):
    reading = read_text(trace() * (MAX_FAILURES + 7) + trace("other"), tmp_path)
    assert (len(reading.failures), reading.failures[-1].message) == (MAX_FAILURES + 1, "other")
    assert reading.unlisted == {reading.failures[0].fingerprint: 7}
    assert "there are 7 more" in reading.notes[0]


def test_new_causes_have_a_limit_too(tmp_path):
    names = ("".join(chr(103 + int(digit)) for digit in str(number)) for number in range(2 * MAX_FAILURES + 3))
    reading = read_text("".join(trace(function=name) for name in names), tmp_path)
    assert (len(reading.failures), reading.unlisted) == (2 * MAX_FAILURES, {})
    assert "3 of them with causes that are not shown" in reading.notes[0]
    assert len(reading.text) <= MAX_TEXT_CHARS
