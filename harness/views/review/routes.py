"""The HTTP interface: JSON in and out, and a short sentence for each refusal."""

from collections.abc import Callable
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from harness.corrections.edits import Edit
from harness.documents.document import Original
from harness.runs.folder import WORKBOOK
from harness.views.report.front_end import review_page
from harness.views.review.desk import Desk
from harness.views.review.download import Downloads
from harness.views.review.lists import CellQuery, DocumentQuery
from harness.views.review.marks import marks
from harness.views.review.pictures import Pages, original_of
from harness.views.review.refusals import Absent, Replaced, Stale
from metrics.errors import InputError
from strategies.reading.json_spans import valid_text

T = TypeVar("T")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_PAGE_POLICY = "frame-ancestors 'none'; form-action 'none'"
"""What a page cannot say of itself. Its own policy allows only its script and style, by their hashes."""
_STATUSES: dict[type[Exception], int] = {Absent: 404, Stale: 409, Replaced: 503}
_Span = Annotated[str, Meta(pattern=r"^[0-9]{1,9},[0-9]{1,9}$")]


class _Asked(Struct, forbid_unknown_fields=True):
    pass


class _Document(_Asked):
    id: str


class _Page(_Document):
    page: Annotated[int, Meta(ge=1, le=10**6)]


class _Marks(_Page):
    passage: _Span
    mention: _Span | None = None


class _Edits(_Document):
    revision: str
    edits: list[Edit]


class _Undo(_Asked):
    action: str


class _Audit(_Asked):
    margin: float | None = None


class _Draw(_Audit, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=10**9)]


def application(desk: Desk, pages: Pages, downloads: Downloads) -> Starlette:
    front_end = review_page()

    def page(request: Request) -> Response:
        return HTMLResponse(front_end, headers={"Content-Security-Policy": _PAGE_POLICY})

    def workbook(request: Request) -> Response:
        name = {"Content-Disposition": f'attachment; filename="{WORKBOOK}"'}
        content, notices = downloads.workbook()
        desk.tell(notices)
        return Response(content, headers=name, media_type=_XLSX)

    def source(key: str) -> tuple[str, Original]:
        text, originals = desk.source(key)
        return text, original_of(key, originals)

    async def picture(request: Request) -> Response:
        asked = await _asked(request, _Page)
        _, original = await run_in_threadpool(source, asked.id)
        found = await pages.picture(original, asked.page, request.is_disconnected)
        return Response(found.jpeg, headers={"X-Pages": str(found.pages)}, media_type="image/jpeg")

    async def marked(request: Request) -> Response:
        asked = await _asked(request, _Marks)
        text, original = await run_in_threadpool(source, asked.id)
        spans = _span(asked.passage), _span(asked.mention) if asked.mention else None
        for by_ocr in (False, True):
            letters = await pages.letters(original, asked.page, by_ocr, request.is_disconnected)
            found = await run_in_threadpool(marks, text, asked.page, letters, *spans)
            if found["passage"] or not letters.has_scan:
                break
        return _json(found)

    routes = [
        Route("/", page),
        _route("GET", "overview", _Asked, lambda _: desk.overview()),
        _route("GET", "queue", CellQuery, desk.queue),
        _route("GET", "documents", DocumentQuery, desk.documents),
        _route("GET", "document", _Document, lambda asked: desk.document(asked.id)),
        _route("POST", "edit", _Edits, lambda asked: desk.edit(asked.id, asked.revision, asked.edits)),
        _route("POST", "undo", _Undo, lambda asked: desk.undo(asked.action)),
        _route("GET", "audit", _Audit, lambda asked: desk.audit(margin=asked.margin)),
        _route("POST", "audit", _Draw, lambda asked: desk.audit(asked.size, asked.margin)),
        Route("/api/picture", picture),
        Route("/api/marks", marked),
        Route("/api/workbook", workbook),
    ]
    handled = (InputError, OSError, HTTPException, ClientDisconnect)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, _refusal))


def _route(method: str, name: str, shape: type[T], answer: Callable[[T], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        return _json(await run_in_threadpool(answer, await _asked(request, shape)))

    return Route(f"/api/{name}", endpoint, methods=[method])


async def _asked(request: Request, shape: type[T]) -> T:
    try:
        if request.method == "POST":
            return msgspec.json.decode(await request.body(), type=shape)
        given = {name: value for name, value in request.query_params.items() if value}
        return msgspec.convert(given, shape, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request is malformed: {str(error)[:200]}") from None


def _span(text: str) -> tuple[int, int]:
    start, end = text.split(",")
    return int(start), int(end)


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    if isinstance(error, OSError):
        return _json({"error": valid_text(f"{error.filename or 'The disk'}: {error.strerror or error}")}, 507)
    document = {"document": error.document} if isinstance(error, Stale) else {}
    return _json({"error": valid_text(str(error))} | document, _STATUSES.get(type(error), 400))
