"""Loaded into a server through PYTHONPATH. It notes who writes to stdout, and changes neither bytes nor buffering.

Annotations are quoted, and imports few, so that it loads quickly on any Python 3.6 or later.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

RECORDS_PER_SITE = 20
ATTEMPTS_IN_ALL = 20000
MESSAGES_RECORDED = 3
TEXT_CHARACTERS = 1000
MESSAGE_STARTS = ('{"jsonrpc"', '{"id"', '{"result"', '{"method"', '{"error"')
MESSAGE_KEYS = ('"jsonrpc"', '"result"', '"params"')
CLIENT_METHODS = ("initialize", "server/discover", "tools/")

HERE = os.path.dirname(os.path.abspath(__file__))
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
TRACE_FOLDER = os.environ.get("MCP_DOCTOR_TRACE", "")

counts: "dict[object, int]" = {}
latest: "dict[str, str]" = {}


def counted(key: object) -> int:
    counts[key] = counts.get(key, 0) + 1
    return counts[key]


def package_of(file: str) -> "str | None":
    parts = file.split(os.sep)
    for at, part in enumerate(parts[:-1]):
        if part in ("site-packages", "dist-packages"):
            return os.path.splitext(parts[at + 1])[0]
    return None


def is_runtime(file: str) -> bool:
    return file.startswith(("<", HERE)) or (file.startswith(STANDARD_LIBRARY) and not package_of(file))


def callers() -> "Iterator[FrameType]":
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def to_json(value: object) -> str:
    """Importing json here could pick up a half-loaded module, or the server's own json.py."""
    if isinstance(value, str):
        units = value.encode("utf-16-be", "replace").hex()
        return '"' + "".join("\\u" + units[at : at + 4] for at in range(0, len(units), 4)) + '"'
    return str(value).lower()


def record(via: str, **details: object) -> None:
    if counted("attempts") > ATTEMPTS_IN_ALL:
        return
    stack = [(frame.f_code.co_filename, frame.f_lineno) for frame in callers()]
    frames = [frame for frame in stack if not is_runtime(frame[0])]
    own = [frame for frame in frames if not package_of(frame[0])]
    # A launcher starts the server itself with shared stdio, which is no fault.
    if not own and "text" not in details:
        return
    file, line = (own or frames or [("", 0)])[0]
    if counted((file, line)) > RECORDS_PER_SITE:
        return
    if via == "write":
        via = how_written(stack, file, line)
    details.update(via=via, file=file and os.path.abspath(file), line=line, package=frames and package_of(frames[0][0]))
    members = ",".join(to_json(key) + ":" + to_json(value) for key, value in details.items() if value or key == "text")
    with open(os.path.join(TRACE_FOLDER, "origins"), "ab", buffering=0) as trace:
        trace.write(("{" + members + "}\n").encode())


def how_written(stack: "list[tuple[str, int]]", file: str, line: int) -> str:
    if any(name.startswith(STANDARD_LIBRARY + "logging") for name, _ in stack):
        return "logging"
    if not os.path.isfile(file):
        return "write"
    with open(file, "rb") as source:
        return "print" if b"print(" in source.readlines()[line - 1] else "write"


def is_message(text: str) -> bool:
    compact = "".join(text[:100].split())
    is_echo = any('"method":"' + method in compact for method in CLIENT_METHODS)
    return compact.startswith(MESSAGE_STARTS) and any(key in text for key in MESSAGE_KEYS) and not is_echo


def is_flush(data: "str | bytes", text: str) -> bool:
    """Text reaches the binary layer when it is flushed, often by quite another line than the one that wrote it."""
    if isinstance(data, str):
        latest.setdefault("unflushed", text[:20])
        return False
    return "unflushed" in latest and text.startswith(latest["unflushed"]) and latest.pop("unflushed") is not None


def record_write(data: "str | bytes") -> None:
    head = data[:TEXT_CHARACTERS]
    text = head if isinstance(head, str) else bytes(head).decode("utf-8", "replace")
    if is_flush(data, text):
        return
    site = next(
        f"{frame.f_code.co_filename}:{frame.f_lineno}" for frame in callers() if frame.f_globals is not globals()
    )
    # print() writes each value, its separator and its newline on their own.
    before = latest["line"] if latest.get("site") == site else ""
    line = (before + text)[:TEXT_CHARACTERS]
    latest.update(site=site, line="" if text.endswith("\n") else line)
    if before and not text.strip():
        return
    if not is_message(line):
        record("write", text=line)
    elif counted("messages") <= MESSAGES_RECORDED:
        record("message", text="")


def quietly(action: "Callable[..., object]", *args: object) -> None:
    try:
        action(*args)
    except Exception:  # noqa: S110, BLE001 - nothing that goes wrong here may reach the server
        pass


def watch_stream(stream: "Any") -> None:
    write = stream.write

    def watched_write(data: "str | bytes") -> object:
        quietly(record_write, data)
        return write(data)

    # An attribute on the stream itself keeps its type, its identity and its buffer.
    stream.write = watched_write


def watch_descriptor() -> None:
    write = os.write

    def watched_write(descriptor: int, data: "Any") -> int:
        if descriptor == 1:
            quietly(record_write, data)
        return write(descriptor, data)

    os.write = watched_write


def record_child(event: str) -> None:
    # Popen's own locals say whether it made a pipe or was given a file for each stream.
    popen = next((frame.f_locals for frame in callers() if "c2pwrite" in frame.f_code.co_varnames), {})
    shares_stdin = popen.get("p2cread", -1) in (-1, 0)
    shares_stdout = popen.get("c2pwrite", -1) in (-1, 1)
    if shares_stdin or shares_stdout:
        record(event, sharesStdin=shares_stdin, sharesStdout=shares_stdout)


def on_audit(event: str, _args: "tuple[object, ...]") -> None:
    if event in ("subprocess.Popen", "os.system"):
        quietly(record_child, event)


def watch_children() -> None:
    sys.addaudithook(on_audit)


def watch_crashes() -> None:
    import faulthandler

    faulthandler.enable(os.open(os.path.join(TRACE_FOLDER, "crash"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), False)


def load_users_sitecustomize() -> None:
    """This file hides any other of its name, so it steps aside and imports that one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


if TRACE_FOLDER:
    quietly(watch_stream, sys.stdout)
    quietly(lambda: watch_stream(sys.stdout.buffer))
    quietly(watch_descriptor)
    quietly(watch_children)
    quietly(watch_crashes)
load_users_sitecustomize()
