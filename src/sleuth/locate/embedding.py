"""The embedding model of the `semantic` extra: from a folder or the model hub's cache, run with ONNX Runtime."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from sleuth.codebase.index.arrays import Array
from sleuth.errors import SleuthError

MODEL = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "SLEUTH_MODEL_DIR"
MAX_TOKENS = 160

_FILES = ("onnx/model.onnx", "tokenizer.json")
_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_FOLDER_REMEDY = f"Set {FOLDER_VARIABLE} to a folder with the tokenizer.json and model.onnx of {MODEL}."


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        try:
            described = Tokenizer.from_file(str(tokenizer))
            described.padding = described.truncation = None
            self._tokenizer = described.compile()
            self._session = onnxruntime.InferenceSession(str(model), providers=["CPUExecutionProvider"])
        except Exception as error:  # Both libraries raise the bare class.
            cause = str(error).partition("\n")[0][:200]
            raise SleuthError("bad-model", f"The embedding model cannot be loaded: {cause}.", _FOLDER_REMEDY) from None

    def embed(self, text: str) -> Array:
        """A vector of length 1. The model knows English, so identifiers are split into words."""
        encoding = self._tokenizer.encode(_WORD_BREAK.sub(" ", text[: 20 * MAX_TOKENS]))
        ids = np.array([encoding.ids[:MAX_TOKENS]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[0]
        mean: Array = states[0].mean(axis=0)
        return mean / max(float(np.linalg.norm(mean)), 1e-9)


def find_embedder(*, download: bool) -> Embedder | None:
    """Without `download` it uses no network, and gives None for whatever is missing. With it, it raises instead."""
    if not all(map(find_spec, _PACKAGES)):
        if download:
            remedy = "Install Sleuth again with its extra, as in: pip install '.[semantic]'"
            raise SleuthError("missing-extra", "--semantic needs the `semantic` extra, which is not installed.", remedy)
        return None
    if folder := os.environ.get(FOLDER_VARIABLE):
        flat = Path(folder, "model.onnx")
        return Embedder(flat if flat.exists() else Path(folder, _FILES[0]), Path(folder, _FILES[1]))
    files = _from_hub(download=False) or (_from_hub(download=True) if download else None)
    return Embedder(*files) if files else None


def _from_hub(*, download: bool) -> list[Path] | None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not download:
        cached = [try_to_load_from_cache(MODEL, name) for name in _FILES]
        found = [Path(each) for each in cached if isinstance(each, str)]
        return found if len(found) == len(_FILES) else None
    try:
        return [Path(hf_hub_download(MODEL, name)) for name in _FILES]
    except Exception as error:  # The hub's client raises its own errors, its transport's and the system's.
        message = f"The embedding model could not be downloaded ({type(error).__name__})."
        raise SleuthError("model-unavailable", message, _FOLDER_REMEDY) from None
