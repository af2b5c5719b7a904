"""The review server, through its HTTP interface and as a command."""

import io
import json
import os
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx
import openpyxl
import pytest

import harness
from harness.commands.review import main
from harness.corrections.ledger import Ledger, corrected
from harness.runs.folder import Run
from metrics.errors import InputError
from tests.support.helpers import ROOT, csv_lines, files_holding, recorded
from tests.support.review import command_serving, serving

SCHEMA = "tables:\n  Lines:\n    rows: many\n    columns: {Item: text, Amount: integer}\n"


def answer(*lines):
    return json.dumps({"Lines": [{"Item": item, "Amount": amount} for item, amount in lines]})


BILLS = [
    ("Taxi 12\nHotel 80", [answer(("Taxi", 12), ("Hotel", 80))] * 3),
    ("Lunch at the Café 30", [answer(("Lunch", 31))] * 3),
    ("Train 5 or 6 or 7", [answer(("Train", amount)) for amount in (5, None, None)]),
    ("Ferry 9", ["no table"] * 3),
]


def job(bills=BILLS, schema=SCHEMA, *overrides):
    return harness.run(
        [*recorded(bills, schema), "selector=consensus", "logger=none", *overrides], output="job"
    )


def amount(value, at=0):
    return {"kind": "set", "table": "Lines", "at": at, "column": "Amount", "new": [str(value)]}


def amounts(document):
    tables = document["prediction"]["tables"]
    return [cell["value"] for table in tables for cell in table["cells"] if cell["column"] == "Amount"]


def places(client, **query):
    found = client.get("/api/queue", **query)
    return [(cell["document"], cell["column"], cell["state"]) for cell in found["cells"]]


def ids(client, **query):
    return [document["id"] for document in client.get("/api/documents", **query)["documents"]]


@pytest.fixture
def client():
    with serving(job().folder) as running:
        yield running


def test_it_opens_on_the_states_and_a_queue_by_risk(client):
    overview = client.get("/api/overview")
    assert overview["states"] == {"ok": 1, "doubtful": 1, "disputed": 1, "failed": 1}
    assert overview["progress"] == {"left": 2, "done": 0}
    assert [(c["name"], c["type"]) for c in overview["tables"][0]["columns"]] == [
        ("Item", "text"),
        ("Amount", "integer"),
    ]
    doubtful, disputed = ("1", "Amount", "doubtful"), ("2", "Amount", "disputed")
    queue = places(client)
    risks = [cell["risk"] for cell in client.get("/api/queue")["cells"]]
    assert set(queue) == {doubtful, disputed} and risks[0] > risks[1]
    assert [*places(client, limit=1), *places(client, offset=1)] == queue
    assert places(client, state="disputed") == places(client, document="2") == [disputed]
    assert places(client, q="31") == places(client, q="AMOU", state="doubtful") == [doubtful]
    assert places(client, column="Item") == places(client, table="Other") == places(client, q="%") == []
    assert client.get("/api/queue", state="ok", column="Item", limit=1)["total"] == 4
    assert places(client) == queue
    assert ids(client, q="CAFÉ") == ["1"] and ids(client, state="failed") == ["3"]
    assert ids(client, offset=1, limit=2) == ["1", "2"]
    client.edit("0", {"kind": "check"})
    assert sorted(ids(client, order="teach")) == ["1", "2"]


def test_an_edit_is_kept_and_can_be_undone_after_a_restart():
    folder = job().folder
    with serving(folder) as client:
        saved = client.edit("1", amount("1,200"))
        assert amounts(saved["document"]) == ["1200"] and saved["document"]["state"] == "ok"
        assert saved["overview"]["progress"] == {"left": 1, "done": 1}
        assert places(client, state="done") == [("1", "Amount", "done")]
        later = client.edit(saved["document"], {"kind": "check"})
    with serving(folder) as client:
        assert client.get("/api/overview") == later["overview"]
        assert "undo that first" in client.post("/api/undo", {"action": saved["action"]}, 409)["error"]
        undone = client.post("/api/undo", {"action": later["overview"]["undo"]["action"]})
        assert undone["document"] == saved["document"]
        client.post("/api/undo", {"action": later["action"]}, 409)
        undone = client.post("/api/undo", {"action": undone["overview"]["undo"]["action"]})
        assert amounts(undone["document"]) == ["31"] and undone["overview"]["undo"] is None
        assert undone["overview"]["progress"] == {"left": 2, "done": 0}


def test_a_failed_document_is_filled_in_and_downloaded(client):
    row = {"kind": "add_row", "table": "Lines", "cells": {"Item": ["Ferry"], "Amount": ["9"]}}
    assert client.edit("3", row, {"kind": "check"})["overview"]["states"]["checked"] == 1
    before = Path("job/tables.xlsx").read_bytes()
    book = openpyxl.load_workbook(io.BytesIO(client.http.get("/api/workbook").content))
    assert any({"3", "Ferry", 9} <= set(line) for line in book["Lines"].values)
    assert Path("job/tables.xlsx").read_bytes() == before
    next(cell for row in book["Lines"] for cell in row if cell.value == "Ferry").value = "Boat"
    book.save("job/tables.xlsx")
    book = openpyxl.load_workbook(io.BytesIO(client.http.get("/api/workbook").content))
    assert any({"3", "Boat", 9} <= set(line) for line in book["Lines"].values)
    assert client.get("/api/overview")["notices"][0].endswith("cells changed: 1.")


def test_two_servers_never_both_take_an_edit_of_what_they_showed(client):
    remove = {"kind": "remove_row", "table": "Lines", "at": 0}
    with serving("job") as other, ThreadPoolExecutor(4) as threads:
        for _ in range(8):
            shown = other.get("/api/document", id="0")
            body = {"id": "0", "revision": shown["revision"], "edits": [remove]}
            answers = list(
                threads.map(lambda c, b=body: c.http.post("/api/edit", json=b), [client, other] * 2)
            )
            assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
            assert all(amounts(answer.json()["document"]) == ["80"] for answer in answers)
            other.post("/api/undo", {"action": client.get("/api/overview")["undo"]["action"]})
        client.edit("1", amount(30))
        assert places(other) == [("2", "Amount", "disputed")]


def test_a_rerun_under_the_server_refuses_stale_edits_and_loses_none(client):
    client.edit("2", amount(6))
    first, second = (client.get("/api/document", id=key) for key in "01")
    name = client.get("/api/overview")["run"]
    swapped = "Hotel 80\nTaxi 12", [answer(("Hotel", 80), ("Taxi", 12))] * 3
    job([swapped, BILLS[1]])
    assert amounts(client.edit(first, amount(13), status=409)["document"]) == ["80", "12"]
    assert amounts(client.edit(second, amount(30))["document"]) == ["30"]
    overview = client.get("/api/overview")
    assert overview["run"] != name and overview["states"] == {"ok": 2, "conflict": 1}
    assert places(client) == [("2", "Amount", "conflict")]
    left = client.get("/api/document", id="2")
    client.edit(left, amount(7), status=400)
    client.edit(left, {"kind": "settle", "conflict": left["prediction"]["conflicts"][0]["id"]})
    assert client.get("/api/overview")["states"] == {"ok": 2} and ids(client) == ["0", "1"]

    os.rename("job/scores.json", "aside")
    client.edit(second, amount(1), status=503)
    os.rename("aside", "job/scores.json")
    assert amounts(client.get("/api/document", id="1")) == ["30"]


def test_corrections_wait_under_a_limit_and_follow_a_renamed_document(client):
    client.edit("2", amount(6))
    job(BILLS, SCHEMA, "limit=2")
    assert "conflict" not in client.get("/api/overview")["states"]
    job([BILLS[2]])
    gone = client.get("/api/document", id="2")
    assert gone["sameTextAs"] == "0" and ids(client) == ["0", "2"]
    keep = {"kind": "settle", "conflict": gone["prediction"]["conflicts"][0]["id"], "keep": True}
    assert client.edit(gone, keep)["overview"]["states"] == {"ok": 1}
    assert amounts(client.get("/api/document", id="0")) == ["6"]
    client.post("/api/undo", {"action": client.get("/api/overview")["undo"]["action"]})
    assert amounts(client.get("/api/document", id="0")) != ["6"] and ids(client) == ["0", "2"]
    client.edit("2", keep)
    assert amounts(client.get("/api/document", id="0")) == ["6"]


def test_drawn_documents_leave_the_queue_and_make_the_statement(client):
    assert client.get("/api/audit")["statement"]["state"] == "none"
    audit = client.post("/api/audit", {"size": 4})
    assert audit["drawn"] == 4 and places(client) == places(client, state="ok") == []
    while key := audit["next"]:
        assert client.edit(key, *([amount(30)] if key == "1" else []), {"kind": "check"})["document"][
            "inAudit"
        ]
        audit = client.get("/api/audit")
    assert audit["statement"]["state"] == "finished" and audit["statement"]["overall"]["wrong"]["count"] == 1


def test_only_its_own_page_with_the_token_is_answered(client):
    body = {"id": "1", "revision": client.get("/api/document", id="1")["revision"], "edits": [amount(30)]}
    refused = [
        (401, {"Authorization": ""}),
        (401, {"Authorization": f"Bearer {client.token[:-1]}"}),
        (401, {"Authorization": b"Bearer \xe9"}),
        (403, {"Origin": "http://elsewhere.test"}),
        (403, {"Origin": f"http://127.0.0.1:{client.port + 1}"}),
        (403, {"Origin": "null"}),
        (403, {"Host": f"elsewhere.test:{client.port}"}),
        (403, {"Host": f"localhost:{client.port}.elsewhere.test"}),
    ]
    for status, headers in refused:
        assert client.http.post("/api/edit", json=body, headers=headers).status_code == status, headers
        assert client.http.get("/api/workbook", headers=headers).status_code == status, headers
    client.edit("1", amount("9" * 1_000_000), status=413)
    assert client.http.post("/api/edit", content=iter([json.dumps(body).encode()])).status_code == 413
    assert not Ledger(Path("job")).actions()
    page = client.http.get("/", headers={"Authorization": ""})
    assert "default-src 'none'" in page.text and client.token not in page.text and "Lunch" not in page.text
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "no-referrer" and page.headers["Cache-Control"] == "no-store"
    own = {"Origin": f"http://127.0.0.1:{client.port}"}
    assert client.http.post("/api/edit", json=body, headers=own).status_code == 200


def test_the_address_that_a_browser_is_started_with_gives_the_token_once(client):
    opening = client.link_for_once
    led_to = [
        client.http.get(link, headers={"Authorization": ""}) for link in (f"{opening}é", opening, opening)
    ]
    assert [answer.headers["Location"] for answer in led_to] == ["/", f"/#token={client.token}", "/"]


def test_an_edit_that_is_saved_as_a_rerun_arrives_is_acknowledged(client, monkeypatch):
    def record_and_replace(*arguments):
        shutil.copyfile("job/predictions.jsonl", "new")
        os.replace("new", "job/predictions.jsonl")
        return record(*arguments)

    record = Ledger.record
    monkeypatch.setattr(Ledger, "record", record_and_replace)
    assert amounts(client.edit("1", amount(30))["document"]) == ["30"]


def test_an_edit_that_the_disk_refuses_is_not_acknowledged(client):
    os.symlink("nowhere/file", "job/corrections.jsonl")
    assert "corrections.jsonl" in client.edit("1", amount(30), status=507)["error"]
    assert amounts(client.get("/api/document", id="1")) == ["31"]


def test_bad_requests_get_a_sentence_and_save_nothing(client):
    assert "many" in client.edit("1", amount("many"), status=400)["error"]
    for edits in ([], [amount(1, at=5)], [amount(1, at=-1)], [{"kind": "drop"}], [amount(30), amount("x")]):
        client.edit("1", *edits, status=400)
    for content in (b"", b"[" * 100_000, b'{"id": "\xff"}', b'{"id": "\\ud800"}'):
        assert client.http.post("/api/edit", content=content).status_code == 400
    for query in ({"limit": 501}, {"offset": -1}, {"state": "odd"}, {"sort": "x"}):
        client.get("/api/queue", 400, **query)
    client.get("/api/document", 404, id="../scores.json")
    client.get("/api/picture", 404, id="1", page=1)
    client.get("/scores.json", 404)
    assert not Ledger(Path("job")).actions()


@pytest.mark.parametrize("name", ["run", "documents_run", "without a schema"])
def test_released_benchmark_and_schemaless_runs_open(name):
    if name == "without a schema":
        job(BILLS, None)
    else:
        shutil.copytree(ROOT / "tests/stored/format_1" / name, "job")
    with serving("job") as client:
        overview, cell = client.get("/api/overview"), client.get("/api/queue", state="ok")["cells"][0]
        assert overview["documents"] == Run("job").summary.examples
        assert overview["hasSchema"] == (name == "documents_run")
        assert cell["table"] in [table["name"] for table in overview["tables"]]
        place = {key: cell[key] for key in ("table", "at", "column")}
        saved = client.edit(cell["document"], {"kind": "confirm"} | place)
        assert len(places(client, state="done")) == 1 and saved["document"]["example"]["gold"] is None


def test_what_cannot_be_reviewed_gets_a_short_error():
    shutil.copytree(ROOT / "tests/stored/format_1/run", "sweep/0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in [
            (["sweep"], "such as sweep.0"),
            (["nowhere"], "is not a folder"),
            (["sweep/0", "--port", str(taken.getsockname()[1])], "cannot listen on port"),
            (["sweep/0", "--port", "70000"], "between"),
            (["sweep/0", "--margin", "0"], "percentage points"),
        ]:
            with pytest.raises(InputError, match=message):
                main(["--no-browser", *arguments])
    lines = Path("sweep/0/predictions.jsonl").read_bytes()
    Path("sweep/0/predictions.jsonl").write_bytes(lines[:-20])
    with pytest.raises(InputError, match=r"predictions.jsonl, line"):
        main(["sweep/0", "--no-browser"])


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused():
    shutil.copytree(ROOT / "tests/stored/format_1/run", "job")
    Path("job").chmod(0o555)
    with pytest.raises(InputError, match="cannot write to job"):
        main(["job", "--no-browser"])


def test_the_command_takes_up_the_workbook_and_refreshes_it_on_ctrl_c():
    run = job()
    book = openpyxl.load_workbook("job/tables.xlsx")
    next(cell for line in book["Lines"].iter_rows() for cell in line if cell.value == 80).value = 81
    book.save("job/tables.xlsx")
    with command_serving("job") as (process, client, printed):
        assert amounts(client.get("/api/document", id="0")) == ["12", "81"]
        client.edit("1", amount(30))
        os.kill(process.pid, signal.SIGINT)
        said = printed.read()
        process.join()
        assert process.exitcode == 0 and "tables.xlsx is up to date" in said, said
        assert "Traceback" not in said and client.token not in said and not files_holding(client.token)
    assert {"81", "30"} <= {value for line in csv_lines(run, "Lines") for value in line}
    with command_serving("job") as (_, again, _):
        assert again.port == client.port and again.token != client.token


def test_twenty_kills_lose_no_acknowledged_correction():
    run, numbers, acknowledged = job(), count(), []

    def stream(client, enough, ready):
        """Each edit adds a row, so that none hides the loss of another."""
        try:
            with suppress(httpx.TransportError):
                for number in numbers:
                    row = {"kind": "add_row", "table": "Lines", "cells": {"Amount": [str(1000 + number)]}}
                    client.edit(str(number % 4), row)
                    acknowledged.append(str(1000 + number))
                    if len(acknowledged) >= enough:
                        ready.set()
        finally:
            ready.set()

    for kill in range(20):
        with command_serving("job", "--port", 0) as (process, client, _), ThreadPoolExecutor(1) as threads:
            ready = threading.Event()
            streaming = threads.submit(stream, client, len(acknowledged) + 1 + kill % 3, ready)
            ready.wait()
            threading.Event().wait(kill / 2000)  # to land at another point of an edit
            process.kill()
            streaming.result()
    kept = [c.value for _, found in corrected(run) for table in found.tables for c in table.cells]
    assert len(acknowledged) >= 39 and all(kept.count(value) == 1 for value in acknowledged)
