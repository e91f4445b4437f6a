"""Serves the map's files. They hold no data, so they need no token."""

from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

_MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    file.name: (file.read_bytes(), media_type)
    for file in (files("meshsteer.api.map") / "static").iterdir()
    if (media_type := _MEDIA_TYPES.get(PurePath(file.name).suffix))
}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def map_page() -> Response:
    return await map_file("index.html")


@router.get("/map/{name}")
async def map_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404, "the map has no such file")
    content, media_type = _FILES[name]
    return Response(content, media_type=media_type, headers=_HEADERS)
