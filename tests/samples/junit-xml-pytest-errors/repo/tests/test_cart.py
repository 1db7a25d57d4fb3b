import pytest

@pytest.fixture
def till():
    raise OSError("no drawer")

def test_opens(till):
    pass

class TestCart:
    @pytest.mark.parametrize("count", [1, 2])
    def test_counts(self, count):
        assert count == 1

@pytest.mark.xfail
def test_later():
    assert False
