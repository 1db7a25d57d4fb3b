import unittest
import warnings
from unittest import mock

import pytest

from shop import cart


def test_no_fixture(nothing):
    pass


def test_not_raised():
    with pytest.raises(KeyError):
        cart.discount("VIP")


@pytest.mark.xfail(strict=True, reason="old bug")
def test_strict():
    pass


def test_bare():
    pytest.fail("rate is wrong", pytrace=False)


def test_recursion():
    cart.depth(0)


def test_message():
    assert cart.discount("VIP") == 25, "the rate changed"


def test_mock():
    send = mock.Mock()
    send(2)
    send.assert_called_with(1)


def test_group():
    try:
        cart.discount("a")
    except KeyError as error:
        raise ExceptionGroup("several", [error, ValueError("b")]) from None


def test_thread():
    import threading
    t = threading.Thread(target=cart.discount, args=("t",))
    t.start(); t.join()


def test_match():
    with pytest.raises(KeyError, match="nope"):
        cart.discount("x")


def test_exit():
    raise SystemExit(3)


class Rates(unittest.TestCase):
    def test_each(self):
        for code in ("a", "VIP", "b"):
            with self.subTest(code=code):
                self.assertEqual(cart.discount(code), 20)
