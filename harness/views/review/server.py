"""Listening on loopback."""

import secrets
import socket
import zlib
from contextlib import suppress
from pathlib import Path

import uvicorn

from harness.views.review.desk import Desk
from harness.views.review.download import Downloads
from harness.views.review.guard import Guard
from harness.views.review.pictures import Pages
from harness.views.review.routes import application
from metrics.errors import InputError, require

_LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)
"""Below those that systems hand out, and with none that browsers refuse."""


class Server(uvicorn.Server):
    """It listens from when it is made, and answers during `answer`: until Ctrl-C, or `should_exit`."""

    def __init__(self, desk: Desk, port: int | None) -> None:
        self._socket = _listening(desk.folder, port)
        # Else an answer's body waits 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._pages, self._downloads = Pages(), Downloads(desk.folder, desk.margin)
        # New each time: a lasting one could be caught by whoever takes the port while we are away.
        token = secrets.token_urlsafe(32)
        guard = Guard(application(desk, self._pages, self._downloads), token)
        origin = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}"
        self.link, self.link_for_once = f"{origin}/#token={token}", origin + guard.opening
        settings = uvicorn.Config(
            guard,
            http="h11",
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=600,
        )
        super().__init__(settings)

    def answer(self) -> None:
        self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """It waits for the requests under way, so the slow ones are cut short first."""
        self._end_processes()
        await super().shutdown(sockets)

    def close(self) -> None:
        self._socket.close()
        self._end_processes()

    def _end_processes(self) -> None:
        self._pages.close()
        self._downloads.close()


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
