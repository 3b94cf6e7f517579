"""Sending a file."""

import asyncio
from collections.abc import AsyncIterator, Callable
from urllib.parse import quote

from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

_CHUNK_BYTES = 1 << 16


class Download(StreamingResponse):
    """A file that a browser saves and never shows."""

    media_type = "application/octet-stream"


def download(name: str, content: bytes, when_sent: Callable[[], None] = lambda: None) -> Download:
    """`when_sent` is not called if the client is seen to leave before the last chunk."""
    sent = 0

    async def chunks() -> AsyncIterator[bytes]:
        nonlocal sent
        for start in range(0, len(content), _CHUNK_BYTES):
            await asyncio.sleep(0)  # Lets the response notice that the client has left.
            sent = start + _CHUNK_BYTES
            yield content[start:sent]

    def finish() -> None:
        if sent >= len(content):
            when_sent()

    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    headers = {"Content-Disposition": disposition, "Content-Length": str(len(content))}
    return Download(chunks(), headers=headers, background=BackgroundTask(finish))
