"""Notes what the server tried and did not get, for a check. It records names and addresses, and never a value."""

import _socket
import errno
import os
import sys
import time

import mcp_doctor_requests
from mcp_doctor_stand_in import stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

RECORDS_PER_CONNECTION = 20
REQUESTS_PER_HOST = 200
SUBJECTS_PER_KIND = 200
# Only `check --watch` needs the names of the files that a server reads.
NOTES_READS = "MCP_DOCTOR_WATCH" in os.environ
EXCLUSIVE_LOCK = 2
CODE = (".py", ".pyc", ".so", ".pyd", ".zip", ".pth")
NAME_ERRORS = {_socket.EAI_AGAIN: "EAI_AGAIN"}
GO_BETWEENS = (__name__, "mcp_doctor_stand_in", "os", "collections.abc", "_collections_abc")
STANDARD_LIBRARY = os.path.dirname(os.__file__)
TRACE_FOLDER = os.environ.get("MCP_DOCTOR_TRACE", "")

counts: "dict[str, dict[str, int]]" = {}
names: "dict[str, str]" = {}
connecting: "dict[int, str]" = {}
helpers: "dict[str, Callable[..., Any]]" = {}


def note(kind: str, subject: str, most: int = 1, **details: object) -> None:
    seen = counts.setdefault(kind, {})
    if seen.get(subject, 0) >= most or len(seen) >= SUBJECTS_PER_KIND:
        return
    seen[subject] = seen.get(subject, 0) + 1
    details.update(via="attempt", kind=kind, subject=subject, at=time.time() * 1000, runtime="python", pid=os.getpid())
    try:
        helpers["append"](details)
    except OSError:
        pass


def reader() -> "dict[str, object]":
    """The line that called into the hook, unless the standard library did so for ends of its own."""
    frame = sys._getframe()
    while frame.f_globals.get("__name__") in GO_BETWEENS:
        if not frame.f_back:
            return {}
        frame = frame.f_back
    file = frame.f_code.co_filename
    is_library = file.startswith(("<frozen", STANDARD_LIBRARY)) and "-packages" not in file
    return {} if is_library else {"file": os.path.abspath(file), "line": frame.f_lineno}


class Variables(dict):  # type: ignore[type-arg]
    """The dict behind os.environ, which raises a KeyError of its own, so no traceback shows this class."""

    def __missing__(self, key: "str | bytes") -> None:
        place = reader()
        if place:
            note("variable", os.fsdecode(key), 1, **place)
        raise KeyError(key)

    def __iter__(self) -> "Iterator[Any]":
        if reader():
            note("all-variables", "")
        return super().__iter__()


def look_for_file(path: object, is_write: bool) -> None:
    if not isinstance(path, (str, os.PathLike)):
        return
    file = os.path.abspath(os.fspath(path))
    is_ours = file.endswith(CODE) or "-packages" in file or "__pycache__" in file or file.startswith(TRACE_FOLDER)
    if not is_ours and not os.path.exists(os.path.dirname(file) if is_write else file):
        note("file", file, outcome="ENOENT", isWrite=is_write)
    elif NOTES_READS and not is_ours and not is_write:
        note("read", file)


def label(address: "Any") -> str:
    if isinstance(address, tuple):
        return f"{names.get(address[0], address[0])}:{address[1]}"
    return os.fsdecode(address)


def note_connection(address: str, number: "int | None") -> None:
    is_pending = number in (errno.EINPROGRESS, errno.EWOULDBLOCK)
    outcome = "pending" if is_pending else errno.errorcode.get(number or errno.ETIMEDOUT, "UNKNOWN").replace("WSA", "")
    note("connection", address, RECORDS_PER_CONNECTION, outcome="ok" if number == 0 else outcome)


def note_lookup(args: "tuple[Any, ...]", found: "Any") -> None:
    name, port = os.fsdecode(args[0] or ""), args[1]
    if isinstance(found, _socket.gaierror):
        outcome = NAME_ERRORS.get(found.errno or 0, "ENOTFOUND")
        note("connection", f"{name}:{port}" if port else name, RECORDS_PER_CONNECTION, outcome=outcome)
    elif name and isinstance(found, list):
        names.update({str(entry[4][0]): name for entry in found})


def is_stream(args: "tuple[Any, ...]") -> bool:
    return args[0].type == _socket.SOCK_STREAM and isinstance(args[1], (tuple, str, bytes))


def note_connect(args: "tuple[Any, ...]") -> None:
    if is_stream(args):
        connecting[args[0].fileno()] = label(args[1])
        note_connection(label(args[1]), errno.EINPROGRESS)


def note_connected(args: "tuple[Any, ...]", error: "Any") -> None:
    if isinstance(error, _socket.gaierror):
        note_lookup(args[1], error)
    elif is_stream(args) and not isinstance(error, BlockingIOError):
        note_connection(label(args[1]), error.errno if error else 0)


def note_option(args: "tuple[Any, ...]", result: "Any") -> None:
    """An event loop learns in this way how a connection ended."""
    if args[1:] == (_socket.SOL_SOCKET, _socket.SO_ERROR) and args[0].fileno() in connecting:
        note_connection(connecting.pop(args[0].fileno()), result)


def note_listen(args: "tuple[Any, ...]", error: "Any") -> None:
    # On Windows the standard library listens for a moment to make a pair of sockets.
    if not error and isinstance(args[0].getsockname(), tuple) and sys._getframe(3).f_globals["__name__"] != "socket":
        note("listen", label(args[0].getsockname()))


def note_bind(args: "tuple[Any, ...]", error: "Any") -> None:
    if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
        note("listen", label(args[1]), outcome="EADDRINUSE")


def watch_sockets(socket: "Any") -> None:
    stand_in(socket, "connect", note_connect, note_connected)
    stand_in(socket, "getsockopt", after=note_option)
    stand_in(socket, "bind", after=note_bind)
    stand_in(socket, "listen", after=note_listen)


def note_exit(args: "tuple[Any, ...]") -> None:
    if args and args[0] is not None:
        # Python prints any other argument, and then exits with 1.
        note("exit", str(args[0]) if isinstance(args[0], int) else "1", 1, **reader())


def on_new_socket() -> None:
    # Importing socket here could load the server's own socket.py.
    if "socket" not in helpers and "socket" in sys.modules:
        helpers["socket"] = sys.modules["socket"].socket
        watch_sockets(helpers["socket"])
    mcp_doctor_requests.watch_loaded(lambda host, **details: note("http", host, REQUESTS_PER_HOST, **details))


def on_audit(event: str, args: "tuple[Any, ...]") -> None:
    try:
        if event == "open":
            look_for_file(args[0], bool(args[2] & os.O_CREAT))
        elif event == "sqlite3.connect" and not str(args[0]).startswith((":", "file:")):
            look_for_file(args[0], True)
        elif event in ("fcntl.flock", "fcntl.lockf"):
            note("lock", "", 50, outcome="held" if args[1] & EXCLUSIVE_LOCK else "freed")
        elif event in ("subprocess.Popen", "os.system", "os.exec"):
            note("child", "")
        elif event == "http.client.send":
            mcp_doctor_requests.on_send(*args)
        elif event == "socket.__new__":
            on_new_socket()
    except Exception:  # noqa: S110, BLE001 - nothing that goes wrong here may reach the server
        pass


def install(append: "Callable[..., None]") -> None:
    helpers["append"] = append
    sys.addaudithook(on_audit)
    variables = Variables(os.environ._data)  # type: ignore[attr-defined]
    for view in (os.environ, getattr(os, "environb", os.environ)):
        view._data = variables  # type: ignore[union-attr]
    stand_in(_socket, "getaddrinfo", after=note_lookup)
    stand_in(sys, "exit", note_exit)
    stand_in(os, "_exit", note_exit)
    note("hook", "python")
