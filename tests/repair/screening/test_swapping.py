"""A swap must give what importing the edited file gives, or be refused."""

import pytest

from sleuth.injected.python.screening.swapping import Swapper

MODULE = '''# -*- coding: latin-1 -*-
def doubled(function):
    factor, spare = 2, 5
    def wrapper(*arguments):
        return factor * function(*arguments)
    return wrapper

class Base:
    def size(self):
        return 1

class Box(Base):
    __own = 10

    @doubled
    def size(self):
        """Its size."""
        text = "é"
        return super().size() + self.__own + len(text)
'''


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_swaps_agree_with_a_fresh_import(tmp_path, newline):
    old, path = MODULE.replace("\n", newline).encode("latin-1"), str(tmp_path / "box.py")
    swapper, live = Swapper(), {}
    swapper.watch()
    exec(compile(old, path, "exec"), live)
    assert swapper.settle()
    edits = {
        ("+ self.__own", "- self.__own"): True,
        ("factor * function", "factor + function"): True,
        ("        text =", f"        self.__own = 3{newline}        text ="): True,
        ("factor * function", "spare * function"): False,
        ("2, 5", "3, 5"): False,
        ("__own = 10", "__own = 11"): False,
        ("    @doubled", ""): False,
        ("Its size", "The size"): False,
        ("return 1", "yield 1"): False,
        ("return 1", "return self is 1"): False,
        ("        return 1", f"        return 1{newline}    size = 2"): False,
    }
    for edit, is_swapped in edits.items():
        new = old.replace(*(each.encode() for each in edit))
        swaps = swapper.swaps(path, old, new)
        assert (swaps is not None) == is_swapped, edit
        if swaps is not None:
            fresh, before = {}, [(function, function.__code__) for function, _ in swaps]
            exec(compile(new, "fresh.py", "exec"), fresh)
            for function, code in swaps:
                function.__code__ = code
            assert live["Box"]().size() == fresh["Box"]().size() != 24
            for function, code in before:
                function.__code__ = code
