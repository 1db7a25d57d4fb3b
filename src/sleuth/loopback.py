"""The one way to listen on this machine."""

import errno
import socket

from sleuth.errors import SleuthError

HOST = "127.0.0.1"


def listen(port: int, *, backlog: int | None = None) -> socket.socket:
    """With 0, on any free port."""
    try:
        return socket.create_server((HOST, port), backlog=backlog)
    except OSError as error:
        raise _refusal(port, error) from None


def _refusal(port: int, error: OSError) -> SleuthError:
    remedy = "Choose another with --port; 0 is any free one."
    if port and error.errno == errno.EADDRINUSE:
        remedy += " 'sleuth daemon status' tells whether this project's sink has it."
        return SleuthError("port-in-use", f"Port {port} is already in use.", remedy)
    cause = errno.errorcode.get(error.errno or 0, "unknown")
    # A port that is kept for the system gives EACCES. Any other refusal would meet every port.
    if port and error.errno == errno.EACCES:
        return SleuthError("port-refused", f"The system does not let Sleuth use port {port}: {cause}.", remedy)
    return SleuthError(
        "port-refused",
        f"The system does not let Sleuth listen on {HOST}: {cause}.",
        "A sandbox, such as a coding agent's, can forbid that. Ask for this command to have the local network.",
    )
