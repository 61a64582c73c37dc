"""Notes what the server tried and did not get, for a check. It records names and addresses, and never a value."""

import _socket
import errno
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

RECORDS_PER_CONNECTION = 6
SUBJECTS_PER_KIND = 200
EXCLUSIVE_LOCK = 2
CODE = (".py", ".pyc", ".so", ".pyd", ".zip", ".pth")
NAME_ERRORS = {_socket.EAI_AGAIN: "EAI_AGAIN"}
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
    try:
        helpers["append"](dict(details, via="attempt", kind=kind, subject=subject, runtime="python", pid=os.getpid()))
    except OSError:
        pass


def reader() -> "dict[str, object]":
    """The line that called the caller, unless the standard library did so for ends of its own."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    file = frame.f_code.co_filename
    is_library = file.startswith(("<frozen", STANDARD_LIBRARY)) and "-packages" not in file
    return {} if is_library else {"file": os.path.abspath(file), "line": frame.f_lineno}


class Variables(dict):  # type: ignore[type-arg]
    """Stands behind os.environ, which raises a KeyError of its own, so no traceback shows this."""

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
        note("file", file, outcome="ENOENT")


def label(address: "Any") -> str:
    if isinstance(address, tuple):
        return f"{names.get(address[0], address[0])}:{address[1]}"
    return os.fsdecode(address)


def note_connection(address: str, number: "int | None") -> None:
    is_pending = number in (errno.EINPROGRESS, errno.EWOULDBLOCK)
    outcome = "pending" if is_pending else errno.errorcode.get(number or errno.ETIMEDOUT, "UNKNOWN").replace("WSA", "")
    note("connection", address, RECORDS_PER_CONNECTION, outcome="ok" if number == 0 else outcome)


def watch_names() -> None:
    resolve = _socket.getaddrinfo

    def getaddrinfo(host: "Any", port: "Any", *args: "Any", **keywords: "Any") -> "Any":
        name = os.fsdecode(host or "")
        try:
            found = resolve(host, port, *args, **keywords)
        except _socket.gaierror as error:
            outcome = NAME_ERRORS.get(error.errno or 0, "ENOTFOUND")
            note("connection", f"{name}:{port}" if port else name, RECORDS_PER_CONNECTION, outcome=outcome)
            raise
        names.update({str(entry[4][0]): name for entry in found if name})
        return found

    _socket.getaddrinfo = getaddrinfo


def watch_sockets(socket: "Any") -> None:
    def connect(self: "Any", address: "Any") -> None:
        if self.type != _socket.SOCK_STREAM or not isinstance(address, (tuple, str, bytes)):
            return _socket.socket.connect(self, address)
        name = connecting[self.fileno()] = label(address)
        note_connection(name, errno.EINPROGRESS)
        try:
            _socket.socket.connect(self, address)
        except OSError as error:
            if isinstance(error, _socket.gaierror):
                note("connection", name, RECORDS_PER_CONNECTION, outcome=NAME_ERRORS.get(error.errno or 0, "ENOTFOUND"))
            elif not isinstance(error, BlockingIOError):
                note_connection(name, error.errno)
            raise
        return note_connection(name, 0)

    def getsockopt(self: "Any", *args: "Any") -> "Any":
        """An event loop learns in this way how a connection ended."""
        result = _socket.socket.getsockopt(self, *args)
        if args == (_socket.SOL_SOCKET, _socket.SO_ERROR) and self.fileno() in connecting:
            note_connection(connecting.pop(self.fileno()), result)
        return result

    def listen(self: "Any", *args: "Any") -> None:
        _socket.socket.listen(self, *args)
        if isinstance(self.getsockname(), tuple) and sys._getframe(1).f_globals.get("__name__") != "socket":
            note("listen", label(self.getsockname()))

    socket.connect, socket.getsockopt, socket.listen = connect, getsockopt, listen


def watch_exit(module: object, name: str) -> None:
    leave = getattr(module, name)

    def watched(*args: "Any", **keywords: "Any") -> "Any":
        if args and args[0] is not None:
            # Python prints any other argument, and then exits with 1.
            note("exit", str(args[0]) if isinstance(args[0], int) else "1", 1, **reader())
        return leave(*args, **keywords)

    setattr(module, name, watched)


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
        elif event == "socket.__new__" and "socket" not in helpers and "socket" in sys.modules:
            # Importing socket here could load the server's own socket.py.
            helpers["socket"] = sys.modules["socket"].socket
            watch_sockets(helpers["socket"])
    except Exception:  # noqa: S110, BLE001 - nothing that goes wrong here may reach the server
        pass


def install(append: "Callable[..., None]") -> None:
    helpers["append"] = append
    sys.addaudithook(on_audit)
    variables = Variables(os.environ._data)  # type: ignore[attr-defined]
    for view in (os.environ, getattr(os, "environb", os.environ)):
        view._data = variables  # type: ignore[union-attr]
    watch_names()
    watch_exit(sys, "exit")
    watch_exit(os, "_exit")
    note("hook", "python")
