from importlib.util import find_spec

import pytest
from support import missing, write

from sleuth import SleuthError
from sleuth.codebase.repository import Repository
from sleuth.locate import embedding
from sleuth.locate.model import Evidence
from sleuth.locate.ranker import rank

TWINS = {
    "a.py": "def handle_invoice(user):\n    return user.payment.price\n",
    "b.py": "def handle_photo(user):\n    return user.camera.image\n",
}
CROWDED = {"core.py": "def render_row():\n    pass\n"} | {
    f"page{number}.py": "def show():\n" + "    render_row()\n" * 5 for number in range(11)
}


def ranking(root, files, text, semantic):
    return rank(Repository(write(root, files)), Evidence(text=text), top=2, semantic=semantic)


@pytest.fixture
def extra():
    if not find_spec("onnxruntime"):
        missing("the semantic extra")


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)


def test_without_the_extra_the_report_says_what_served(tmp_path, no_extra):
    assert ranking(tmp_path, TWINS, "handle the user", None).large_codebase == "not needed"
    said = ranking(tmp_path, CROWDED, "render_row is slow", None).large_codebase
    assert said.startswith("'render_row' has 55 hits in 11 files; the call graph and history served")


def test_asking_for_it_without_the_extra_is_an_error(tmp_path, no_extra):
    with pytest.raises(SleuthError, match="semantic` extra"):
        ranking(tmp_path, TWINS, "handle the user", True)


def test_nothing_is_downloaded_unasked(tmp_path, extra, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: pytest.fail("it downloaded the model"))
    assert "is not set up" in ranking(tmp_path, CROWDED, "render_row is slow", None).large_codebase


def test_the_model_tells_apart_what_words_cannot(tmp_path, extra):
    for text, symbol in (("pictures and snapshots", "handle_photo"), ("billing and money", "handle_invoice")):
        found = ranking(tmp_path, TWINS, f"It cannot handle a user's {text}", True)
        assert found.candidates[0].symbol == symbol
        assert found.large_codebase == "asked for; the embedding model reranked the first 2 suspects"
    assert "reranked" in ranking(tmp_path, CROWDED, "render_row is slow", None).large_codebase
    assert "turned off" in ranking(tmp_path, CROWDED, "render_row is slow", False).large_codebase


def test_a_model_folder_is_used_and_a_bad_one_named(tmp_path, extra, monkeypatch):
    folder = embedding._from_hub(download=True)[1].parent
    monkeypatch.setattr(embedding, "_from_hub", lambda **_: pytest.fail("it asked the hub"))
    monkeypatch.setenv("SLEUTH_MODEL_DIR", str(folder))
    assert "reranked" in ranking(tmp_path, TWINS, "handle the user", True).large_codebase
    monkeypatch.setenv("SLEUTH_MODEL_DIR", str(tmp_path))
    with pytest.raises(SleuthError, match="SLEUTH_MODEL_DIR"):
        ranking(tmp_path, TWINS, "handle the user", True)
