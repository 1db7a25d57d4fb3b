RATES = {"VIP": 20}


class BadQuantity(Exception):
    pass


def discount(code):
    """The percentage off.

    >>> discount("VIP")
    25
    """
    return RATES[code]


def quantity(text):
    """
    >>> quantity("two")
    2
    """
    try:
        return int(text)
    except ValueError as error:
        raise BadQuantity("use digits") from error


def depth(level):
    return depth(level + 1)
