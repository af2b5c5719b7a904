"""Listening on loopback."""

import secrets
import socket
import zlib
from contextlib import suppress
from pathlib import Path

import uvicorn

from harness.views.review.desk import Desk
from harness.views.review.guard import Guard
from harness.views.review.pictures import Pages
from harness.views.review.routes import application
from metrics.errors import InputError, require

_LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)
"""Below those that systems hand out, and with none that browsers refuse."""


class Server:
    """It listens from when it is made, and answers while `run` runs: until Ctrl-C, or `stop`."""

    def __init__(self, desk: Desk, port: int | None) -> None:
        self._socket = _listening(desk.folder, port)
        # Else an answer's body waits 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        # New each time: a lasting one could be caught by whoever takes the port while we are away.
        self.token = secrets.token_urlsafe(32)
        self.link = f"http://{_LOOPBACK}:{self.port}/#token={self.token}"
        self._pages = Pages()
        settings = uvicorn.Config(
            Guard(application(desk, self._pages), self.token),
            http="h11",
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=600,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        self._server.run([self._socket])

    def close(self) -> None:
        self._socket.close()
        self._pages.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(folder: Path, port: int | None) -> socket.socket:
    """A folder gets the same port while that is free, so that an open tab finds a restarted server."""
    if port is None:
        with suppress(OSError):
            return socket.create_server(
                (_LOOPBACK, _PORTS[zlib.crc32(bytes(folder.resolve())) % len(_PORTS)])
            )
        port = 0
    require(0 <= port <= 65_535, "--port must be between 0 and 65535")
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise InputError(f"cannot listen on port {port}: {reason}. Leave --port out for a free one") from None
