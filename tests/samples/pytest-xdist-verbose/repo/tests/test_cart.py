import logging

import pytest

from shop import cart


@pytest.fixture
def coupon():
    return cart.discount("vip")


@pytest.fixture
def basket():
    yield []
    cart.discount("gone")


def test_coupon(coupon):
    pass


def test_basket(basket):
    assert basket == [1]


class TestQuantity:
    def test_words(self):
        try:
            cart.discount("logged")
        except KeyError:
            logging.exception("no rate")
        cart.quantity("two")


@pytest.mark.parametrize("code, rate", [("VIP", 20), ("VIP", 25), ("a b - c::d", 1)])
def test_rates(code, rate):
    assert cart.discount(code) == rate


@pytest.mark.xfail
def test_known():
    cart.discount("x")
