import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleuth.failure.causes import group
from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.model import Failure, Frame, Kind


def crash(message="boom", error_type="ValueError", path="shop/cart.py", function="total", line=3, **fields):
    frames = (Frame(file=f"/app/{path}", path=path, function=function, line=line),)
    fields = {"kind": Kind.CRASH} | fields
    return Failure(language="python", error_type=error_type, message=message, frames=frames, **fields)


def test_it_carries_its_version_and_never_changes_within_one():
    assert fingerprint(crash()) == "v1:3fd4e85eec74085f"


@given(
    *[st.tuples(st.integers(1, 10**6), st.integers(0, 2**48), st.uuids(), st.from_regex("[a-z_]{8}", fullmatch=True))]
    * 2
)
def test_it_survives_line_shifts_addresses_ids_and_temporary_paths(first, second):
    def of(line, address, uuid, folder):
        return fingerprint(crash(f"<Cart at {address:#x}> {uuid}: order {line} in /tmp/tmp{folder}/x.db", line=line))

    assert of(*first) == of(*second)


@pytest.mark.parametrize(
    "other",
    [
        crash("other words"),
        crash(error_type="KeyError"),
        crash(path="shop/tax.py"),
        crash(function="add"),
    ],
)
def test_another_error_or_place_is_another_failure(other):
    assert fingerprint(other) != fingerprint(crash())


def test_a_status_code_is_no_id():
    assert fingerprint(crash("HTTP 404 for order 7")) == fingerprint(crash("HTTP 404 for order 81"))
    assert fingerprint(crash("HTTP 404 for order 7")) != fingerprint(crash("HTTP 500 for order 7"))


def test_tests_that_hit_one_error_share_it_but_failed_checks_do_not():
    def of(test, **fields):
        return fingerprint(crash(kind=Kind.TEST, test=test, **fields))

    assert of("test_a") == of("test_b")
    assert of("test_a", expected="1", actual="2") != of("test_b", expected="1", actual="2")
    assert of("test_a[1]", expected="1", actual="2") == of("test_a[2]", expected="5", actual="6")


def test_causes_count_the_failures_that_were_not_listed():
    failures = [crash(fingerprint=name) for name in ("a", "b", "a")]
    assert [(each.count, each.failures) for each in group(failures, {"a": 5})] == [(7, (0, 2)), (1, (1,))]
