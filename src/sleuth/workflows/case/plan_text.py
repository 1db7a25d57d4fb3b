"""A plan that comes as text, from a client that may have no way to write a file."""

from sleuth.errors import SleuthError
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.planning import free_plan_file


def saved_plan(plan: str, folder: Folder) -> str:
    """Its file, which is beside the journal, where drafts go."""
    folder.read(to_work_on=True)
    if folder.redactor.redact(plan) != plan:
        remedy = "Write it to a file, and give that as `file`. The journal then refers to the file."
        raise SleuthError("bad-argument", "The plan seems to hold a secret, which Sleuth does not store.", remedy)
    with folder.journal.locked():
        file = free_plan_file(folder)
        file.write_bytes(plan.encode(errors="replace"))
    return folder.shown_path(file)
