"""Posts to a sink on this machine, whatever proxy the environment names."""

import http.client
from collections.abc import Mapping

from sleuth.loopback import HOST
from sleuth.telemetry.sink.address import Address


def post(address: Address, path: str, body: bytes, headers: Mapping[str, str], timeout: float) -> int | None:
    """The reply's status, or None if there was none in time."""
    connection = http.client.HTTPConnection(HOST, address.port, timeout=timeout)
    try:
        connection.request("POST", address.path + path, body, dict(headers))
        return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
    finally:
        connection.close()
