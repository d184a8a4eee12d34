"""The page's files, and signing a browser in."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse, RedirectResponse

from moorline.server.access import cookie_name, holder_of
from moorline.server.state import Shared

PAGE = Path(__file__).with_name("page")

_POLICY = (
    "default-src 'self'; img-src 'self' data:; font-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
)
_YEAR = 365 * 86400
_NOT_BUILT = "The page is not built. In Moorline's source, run `npm ci && npm run build` in web/."
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".ttf": "font/ttf",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}

router = APIRouter(include_in_schema=False)


def fix_media_types() -> None:
    """For the page and /docs. Windows' registry may call a script text, which no browser runs."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)


@router.get("/")
def page(request: Request, state: Shared, token: str | None = None) -> Response:
    if token is not None:
        response = RedirectResponse("/", 303)
        if holder_of(state, token := token.strip()):
            secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
            name = cookie_name(request)
            response.set_cookie(name, token, _YEAR, secure=secure, httponly=True, samesite="strict")
        return response
    if not (index := PAGE / "index.html").exists():
        return PlainTextResponse(_NOT_BUILT, 404)
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return FileResponse(index, headers=headers | {"Cache-Control": "no-cache"})


@router.get("/favicon.svg")
def icon() -> Response:
    return _file(PAGE, "favicon.svg", "no-cache")


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    return _file(PAGE / "assets", name, f"public, max-age={_YEAR}, immutable")


def _file(folder: Path, name: str, caching: str) -> Response:
    for file in folder.glob("*"):
        if file.name == name and file.is_file():
            return FileResponse(file, headers={"Cache-Control": caching})
    raise HTTPException(404, "There is no such file.")
