"""Pictures of a document's pages in the review, and the marks on them."""

import io
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

import harness
from harness.documents.formats import pdf as pdf_reader
from harness.documents.formats import showing
from harness.documents.formats.contents import Letters
from harness.views.review.marks import marks
from tests.support.files import at, folder, lines, pdf, picture, saved
from tests.support.helpers import write_lines
from tests.support.review import serving


def job(**files):
    folder(**files)
    write_lines("responses.jsonl", ({"id": name, "response": "-"} for name in os.listdir("in")))
    replay = ["generator=replay", "generator.path=responses.jsonl", "n=1", "export=false"]
    return harness.extract("in", overrides=replay, output="job")


def marked(client, name, page, passage, mention):
    text = client.get("/api/document", id=name)["example"]["text"]
    start = text.rindex(passage)
    inner = start + passage.index(mention)
    spans = {"passage": f"{start},{start + len(passage)}", "mention": f"{inner},{inner + len(mention)}"}
    return client.get("/api/marks", id=name, page=page, **spans)


def holds(box, x, y):
    return box[0] <= x <= box[2] and box[1] <= y <= box[3] and min(box[2] - box[0], box[3] - box[1]) < 0.25


def test_a_page_is_shown_from_anywhere_while_its_file_is_as_it_was(monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    job(
        a_pdf=pdf(lines("Cover"), lines("Hotel 80", "Taxi 12", "Hotel 80", y=400)), b_txt="Taxi", c_html="Bus"
    )
    monkeypatch.chdir("..")
    os.rename("project", "moved")
    with serving("moved/job") as client:
        assert [client.get("/api/document", id=n)["pages"] for n in ("a.pdf", "b.txt", "c.html")] == [2, 0, 0]
        shown = client.http.get("/api/picture", params={"id": "a.pdf", "page": 2})
        image = Image.open(io.BytesIO(shown.content)).convert("L")
        found = marked(client, "a.pdf", 2, "Hotel 80", "80")
        (passage,), (mention,) = found["passage"], found["mention"]
        assert shown.headers["X-Pages"] == "2"
        assert holds(passage, 55 / 612, 421 / 792) and not holds(passage, 55 / 612, 409 / 792)
        assert mention[0] > passage[0] and mention[2] == passage[2]
        assert (
            image.crop([round(s * n) for s, n in zip(mention, image.size * 2, strict=True)]).getextrema()[0]
            < 80
        )
        for name, page in (("a.pdf", 3), ("c.html", 1), ("../in/a.pdf", 1)):
            client.get("/api/picture", 404, id=name, page=page)
        Path("moved/in/a.pdf").write_bytes(pdf(lines("Cover"), lines("Another")))
        assert "moved or changed" in client.get("/api/picture", 404, id="a.pdf", page=2)["error"]
        shutil.rmtree("moved/in")
        assert "moved or changed" in client.get("/api/marks", 404, id="a.pdf", page=2, passage="0,5")["error"]


@pytest.mark.skipif(not find_spec("rapidocr"), reason="OCR is not installed")
def test_a_scan_that_is_upside_down_is_marked_by_ocr():
    scan = picture(["Taxi to the airport", "", "1250"], ["Hotel for one night", "", "8040"])
    job(b_png=saved(scan.rotate(180), "PNG"))
    with serving("job") as client:
        (box,) = marked(client, "b.png", 1, "8040", "8040")["mention"]
        assert holds(box, 1 - 445 / 600, 1 - 78 / 200)


def own_marks(content, passage, mention):
    Path("a.pdf").write_bytes(content)
    text = pdf_reader.read(Path("a.pdf")).pages[0].text
    line = next(line for line in text.splitlines() if passage in line)
    start, inner = text.index(line), text.index(line) + line.index(mention)
    letters = showing.printed(pdf_reader.__name__, Path("a.pdf"), 0)
    return marks(text, 1, letters, (start, start + len(line)), (inner, inner + len(mention)))


def test_a_table_written_column_by_column_is_marked_in_the_right_row():
    table = lines("Item", "Taxi", "Hotel", "Lunch") + lines("Amount", "80", "80", "80", x=300)
    (box,) = own_marks(pdf(table), "Hotel", "80")["mention"]
    assert holds(box, 305 / 612, 71 / 792)


def test_a_turned_page_is_marked_where_it_shows():
    turned = pdf(at(50, 100, "Taxi")).replace(b"/Annots []", b"/Rotate 90")
    (box,) = own_marks(turned, "Taxi", "Taxi")["mention"]
    assert holds(box, 1 - 97 / 792, 58 / 612)


def test_what_the_page_has_more_often_than_the_text_is_not_marked():
    letters = Letters("8080", [(x / 10, 0, x / 10 + 0.1, 0.1) for x in (0, 1, 5, 6)])
    assert marks("80", 1, letters, (0, 2), (0, 2)) == {"passage": [], "mention": []}
    assert marks("80\n\f80 80", 2, letters, (7, 9), None)["passage"] == [(0.5, 0, 0.7, 0.1)]
    assert marks("80\n\f80 80", 2, letters, (0, 2), (0, 2)) == {"passage": [], "mention": []}
