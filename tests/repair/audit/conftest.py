import textwrap

import pytest
from support import commit

from sleuth.repair.audit import Audit
from sleuth.repair.change import Change
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Store


@pytest.fixture(scope="session")
def audited(tmp_path_factory):
    """Gives the audit and the change. An edit is a file's new text, None, or old and new text in turn."""
    root = tmp_path_factory.mktemp("audited")
    commit(root / "project", "Start")
    store = Store(root / "project", root / "store")
    blobs, trees = {}, {}

    def tree(files):
        for text in set(files.values()) - blobs.keys():
            blobs[text] = store.write(text if isinstance(text, bytes) else text.encode())
        if (key := tuple(files.items())) not in trees:
            trees[key] = store.edited(store.head, {path: blobs[text] for path, text in files.items()})
        return trees[key]

    def make(files, edits, command="pytest", **options):
        old = {path: x if isinstance(x, bytes) else textwrap.dedent(x).lstrip("\n") for path, x in files.items()}
        new = dict(old)
        for path, edit in edits.items():
            if not isinstance(edit, tuple):
                new[path] = edit
                continue
            for was, now in zip(edit[::2], edit[1::2], strict=True):
                assert was in new[path]
                new[path] = new[path].replace(was, now)
        new = {path: text for path, text in new.items() if text is not None}
        change = Change(store, tree(old), tree(new), Recipe(command=tuple(command.split()), **options), ".")
        return Audit(change), change

    return make
