"""Where listening is forbidden, as in a coding agent's sandbox."""

import errno
import socket

import pytest
from support import sleuth_json, write

from sleuth.errors import SleuthError
from sleuth.loopback import listen

SANDBOX = """
    import errno, sys

    def forbid(event, _):
        if event == "socket.bind":
            raise PermissionError(errno.EPERM, "Operation not permitted")

    sys.addaudithook(forbid)
"""


@pytest.mark.parametrize("options", [["--capture"], ["--serve", "true {port}"]])
def test_the_refusal_names_the_sandbox_and_no_other_port(tmp_path, options):
    write(tmp_path, {"site/sitecustomize.py": SANDBOX})
    error = sleuth_json("run", *options, "--", "true", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "site")})[
        "error"
    ]
    assert error["code"] == "port-refused"
    assert "sandbox" in error["message"] and "--port" not in error["message"]


def test_a_port_that_is_kept_for_the_system_leads_to_another(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(socket, "create_server", refuse)
    with pytest.raises(SleuthError, match=r"port 80: EACCES\. Choose another"):
        listen(80)
