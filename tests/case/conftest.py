import pytest
from investigating import SHOP, Shop
from support import commit


@pytest.fixture
def shop(tmp_path):
    commit(tmp_path, "Start", {"shop.py": SHOP})
    return Shop(tmp_path)
