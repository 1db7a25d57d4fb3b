RATES = {"VIP": 0.20, "STAFF": 0.30}


def discount(coupon):
    if coupon is None:
        return 0
    return RATES[coupon]


def with_tax(amount):
    return round(amount * 1.2, 2)
