from shop.cart import Cart


def test_total():
    cart = Cart()
    cart.add(10)
    assert cart.total() == 12


def test_coupon():
    cart = Cart()
    cart.add(10)
    assert cart.total("vip") == 9.6


def test_coupon_on_empty_cart():
    assert Cart().total("vip") == 0
