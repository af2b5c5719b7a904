"""A review server to talk to."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from harness.commands.dispatch import dispatch
from harness.views.review.desk import Desk
from harness.views.review.server import Server


class Client:
    """Talks to a server as its page does. `get` and `post` give the JSON of an answer with that status."""

    def __init__(self, link):
        address, self.token = link.split("/#token=")
        self.link, self.port = link, int(address.rpartition(":")[-1])
        self.http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=300,
            trust_env=False,
            verify=False,  # there is no TLS, and loading the certificates is slow
        )

    def close(self):
        self.http.close()

    def get(self, path, status=200, **query):
        return _json(self.http.get(path, params=query), status)

    def post(self, path, json, status=200):
        return _json(self.http.post(path, json=json), status)

    def edit(self, document, *edits, status=200):
        """`document` is one as it was shown, or the id of one as it is now."""
        shown = document if isinstance(document, dict) else self.get("/api/document", id=document)
        return self.post(
            "/api/edit", {"id": shown["id"], "revision": shown["revision"], "edits": edits}, status
        )


def _json(answer, status):
    assert answer.status_code == status, answer.text
    return answer.json()


@contextmanager
def serving(folder, port=0):
    with closing(Desk(Path(folder).absolute())) as desk, closing(Server(desk, port)) as server:
        thread = threading.Thread(target=server.answer)
        thread.start()
        try:
            with closing(Client(server.link)) as client:
                client.link_for_once = server.link_for_once
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command_serving(*arguments):
    """The real command, forked from a process that has imported it, with a client and what it prints."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "harness.commands.review"])
    reading, writing = context.Pipe(duplex=False)
    process = context.Process(target=_be_the_command, args=(writing, list(map(str, arguments))))
    process.start()
    writing.close()
    with reading, open(reading.fileno(), closefd=False) as printed:
        try:
            before = []
            while "#token=" not in (line := printed.readline()):
                assert line, "".join(before)
                before.append(line)
            with closing(Client(line.split()[-1])) as client:
                yield process, client, printed
        finally:
            process.kill()
            process.join()


def _be_the_command(output, arguments):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # even if the tests run in the background

    sys.stdout = sys.stderr = os.fdopen(output.fileno(), "w", buffering=1)
    sys.exit(dispatch(["review", "--no-browser", *arguments]))
