from shop.pricing import discount, with_tax


class Cart:
    def __init__(self):
        self.prices = []

    def add(self, price):
        self.prices.append(price)

    def total(self, coupon=None):
        return with_tax(sum(self.prices) * (1 - discount(coupon)))
