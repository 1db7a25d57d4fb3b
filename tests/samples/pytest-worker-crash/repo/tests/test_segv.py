import ctypes


def test_ok():
    pass


def test_peek():
    ctypes.string_at(0)
