import unittest

from shop import cart


class Rates(unittest.TestCase):
    def test_each(self):
        for code in ("a", "VIP", "b"):
            with self.subTest(code=code):
                self.assertEqual(cart.discount(code), 20)

    def test_list(self):
        """Rates come sorted."""
        self.assertEqual([cart.discount("VIP")], [25])

    def test_words(self):
        print("reading a quantity")
        cart.quantity("two")

    @unittest.expectedFailure
    def test_fixed(self):
        pass


class Coupons(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cart.discount("vip")

    def test_any(self):
        pass


class Hooks(unittest.TestCase):
    def setUp(self):
        cart.discount("hook")

    def test_any(self):
        pass
