"""Notes the server's HTTP requests that fail: the host, the status, and the names of the settings that each carried.

It records no value, path or body.
"""

import os
import sys
import time

from mcp_doctor_stand_in import stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SHORTEST_VALUE = 6
HEAD_BYTES = 16384
HEADS_KEPT = 100

state: "dict[str, Any]" = {}
heads: "dict[int, bytes]" = {}


def settings() -> "list[tuple[str, str]]":
    """The variables, and the options on the command line."""
    joined = [(word.split("=", 1)[0], word.split("=", 1)[1]) for word in sys.argv if "=" in word]
    options = [(name, value) for name, value in [*joined, *zip(sys.argv, sys.argv[1:])] if name.startswith("-")]
    # Going through os.environ would count as the server's own reading of all variables.
    variables = dict.items(os.environ._data)  # type: ignore[attr-defined]
    return [(os.fsdecode(name), os.fsdecode(value)) for name, value in variables] + [
        (name, value) for name, value in options if "=" not in name
    ]


def names_in(head: str) -> "list[str]":
    text = head + sys.modules["urllib.parse"].unquote(head)
    if "Basic " in head:
        text += __import__("binascii").a2b_base64(head.split("Basic ", 1)[1].split()[0]).decode("utf-8", "replace")
    return [name for name, value in settings() if len(value) >= SHORTEST_VALUE and value in text]


def take(status: int, host: "Callable[[], str]", head: "Callable[[], str]") -> None:
    """A healthy server pays only for a look at the status."""
    now = time.time() * 1000
    if status >= 400:
        since = now - state.get("succeeded_at", 0)
        state["note"](host(), outcome=str(status), carried=names_in(head()), sinceSuccess=int(since) + 1)
    else:
        if state.get("has_failed"):
            state["note"](host(), outcome=str(status))
        state["succeeded_at"] = now
    state["has_failed"] = status >= 400


def on_send(connection: object, data: object) -> None:
    """http.client sends a request's head in one piece. urllib and requests are both built on it."""
    if isinstance(data, bytes) and b" HTTP/1." in data[:HEAD_BYTES]:
        if len(heads) >= HEADS_KEPT:
            heads.clear()
        heads[id(connection)] = data[:HEAD_BYTES].split(b"\r\n\r\n", 1)[0]


def on_response(args: "tuple[Any, ...]", response: "Any") -> None:
    connection = args[0]
    head = heads.pop(id(connection), b"")
    host = getattr(connection, "_tunnel_host", None) or f"{connection.host}:{connection.port}"
    take(response.status, lambda: host, lambda: head.decode("latin-1"))


def take_answer(status: int, request: "Any") -> None:
    url = request.url
    host = f"{url.host}:{url.port}" if url.port else url.host
    take(status, lambda: host, lambda: "\n".join([str(url), *request.headers.values()]))


def watch_http_client(module: "Any") -> None:
    stand_in(module.HTTPConnection, "getresponse", after=on_response)


def watch_httpx(module: "Any") -> None:
    """Every httpx client, sync or async, passes each response to its cookie jar."""
    stand_in(module.Cookies, "extract_cookies", lambda args: take_answer(args[1].status_code, args[1].request))


def watch_aiohttp(module: "Any") -> None:
    """Every response is released or closed, whether or not its body was read."""
    for ending in ("release", "close"):
        stand_in(module.ClientResponse, ending, lambda args: take_answer(args[0].status, args[0].request_info))


WATCHERS = {"http.client": watch_http_client, "httpx": watch_httpx, "httpx2": watch_httpx, "aiohttp": watch_aiohttp}


def watch_loaded(note: "Callable[..., None]") -> None:
    """Call this when a socket is made. The HTTP library that made it is loaded by then, so none has to be imported here."""
    state["note"] = note
    for name in [name for name in WATCHERS if name in sys.modules]:
        WATCHERS[name](sys.modules[name])
        del WATCHERS[name]
