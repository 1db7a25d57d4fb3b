"""Where a service answers once it is ready, and a free port for it."""

import contextlib
import socket
from collections import deque
from urllib.parse import quote, urlsplit

from sleuth.loopback import listen

_PORTS = {"http": 80, "https": 443}
_NOT_YET = (502, 503, 504)
_PATIENCE_SECONDS = 10
_given: deque[int] = deque(maxlen=500)


def free_port() -> int:
    """The system may offer one again before the service that got it has bound it."""
    while True:
        with listen(0) as holder:
            port = int(holder.getsockname()[1])
        if port not in _given:
            _given.append(port)
            return port


class Address:
    """It is asked directly, through no proxy, and no redirect is followed."""

    def __init__(self, url: str) -> None:
        self._parts = urlsplit(url)
        self.host, self.port = self._parts.hostname or "", self._parts.port or _PORTS.get(self._parts.scheme, 0)
        self.is_http = self._parts.scheme in _PORTS
        self.answered_well = True
        """False if the latest answer was a server's error."""

    def is_open(self) -> bool:
        with contextlib.suppress(OSError, UnicodeError), socket.create_connection((self.host, self.port), 1):
            return True
        return False

    def is_ready(self) -> bool:
        """Any answer will do but a gateway's, since an error may be the very failure."""
        return self.status() not in (None, *_NOT_YET) if self.is_http else self.is_open()

    def status(self) -> int | None:
        import http.client

        parts = self._parts
        connection = http.client.HTTPConnection(self.host, self.port, timeout=_PATIENCE_SECONDS)
        if parts.scheme == "https":
            import ssl

            # Development servers sign their own certificates, and nothing is sent or trusted here.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            connection = http.client.HTTPSConnection(self.host, self.port, timeout=_PATIENCE_SECONDS, context=context)
        try:
            with contextlib.closing(connection):
                connection.request("GET", quote(f"{parts.path or '/'}?{parts.query}".rstrip("?"), safe="/?&=%:+,"))
                response = connection.getresponse()
                if response.length is not None:
                    response.read(1 << 20)
                self.answered_well = response.status < http.HTTPStatus.INTERNAL_SERVER_ERROR
                return response.status
        except (OSError, http.client.HTTPException, UnicodeError):
            return None
