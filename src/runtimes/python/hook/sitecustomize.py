"""Loaded into a server through PYTHONPATH. It notes who writes to stdout, and changes neither bytes nor buffering.

Annotations are quoted, and imports few, so that it loads quickly on any Python 3.6 or later.
"""

import os
import sys

from mcp_doctor_stand_in import quietly, stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

RECORDS_PER_SITE = 20
ATTEMPTS_IN_ALL = 20000
MESSAGES_RECORDED = 12
TRACE_BUDGET = 200_000
TEXT_CHARACTERS = 1000
MESSAGE_STARTS = ('{"jsonrpc"', '{"id"', '{"result"', '{"method"', '{"error"')
MESSAGE_KEYS = ('"jsonrpc"', '"result"', '"params"')
CLIENT_METHODS = ("initialize", "server/discover", "tools/")

HERE = os.path.dirname(os.path.abspath(__file__))
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
TRACE_FOLDER = os.environ.get("MCP_DOCTOR_TRACE", "")

counts: "dict[object, int]" = {}
latest: "dict[str, str]" = {}
set_ups: "dict[int, object]" = {}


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


def is_ours(frame: "FrameType") -> bool:
    return frame.f_code.co_filename.startswith(HERE)


def callers() -> "Iterator[FrameType]":
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def to_json(value: object) -> str:
    """Importing json here could pick up a half-loaded module, or the server's own json.py."""
    if isinstance(value, dict):
        return "{" + ",".join(to_json(key) + ":" + to_json(item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, str):
        units = value.encode("utf-16-be", "replace").hex()
        return '"' + "".join("\\u" + units[at : at + 4] for at in range(0, len(units), 4)) + '"'
    return str(value).lower()


def place(frame: "tuple[str, int]") -> "dict[str, object]":
    return {"file": os.path.abspath(frame[0]), "line": frame[1]}


def own_frames() -> "list[tuple[str, int]]":
    stack = [(frame.f_code.co_filename, frame.f_lineno) for frame in callers()]
    return [frame for frame in stack if not is_runtime(frame[0])]


def record(via: str, **details: object) -> None:
    if counted("attempts") > ATTEMPTS_IN_ALL:
        return
    frames = own_frames()
    own = [frame for frame in frames if not package_of(frame[0])]
    # A launcher starts the server itself with shared stdio, which is no fault.
    if not own and "text" not in details:
        return
    site = (own or frames or [("", 0)])[0]
    if counted(site) > RECORDS_PER_SITE:
        return
    if frames:
        package = package_of(frames[0][0])
        details.update(place(site), package=package, inner=package and place(frames[0]))
    if len(own) > 1:
        details.update(caller=place(own[1]))
    handler = next((frame.f_locals.get("self") for frame in callers() if frame.f_code.co_name == "emit"), None)
    if via == "write" and handler is not None:
        via = "logging"
        details.update(setUp=set_ups.get(id(handler)))
    details.update(via=via, runtime="python", pid=os.getpid(), hasSdk="mcp" in sys.modules)
    append(details)


def append(details: "dict[str, object]") -> None:
    with open(os.path.join(TRACE_FOLDER, "origins"), "ab", buffering=0) as trace:
        trace.write((to_json({key: value for key, value in details.items() if value or key == "text"}) + "\n").encode())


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
    site = next(f"{frame.f_code.co_filename}:{frame.f_lineno}" for frame in callers() if not is_ours(frame))
    # print() writes each value, its separator and its newline on their own.
    before = latest["line"] if latest.get("site") == site else ""
    line = (before + text)[:TEXT_CHARACTERS]
    latest.update(site=site, line="" if text.endswith("\n") else line)
    if before and not text.strip():
        return
    if latest.pop("prompt", None) == text:
        record("prompt", text=line)
    elif not is_message(line):
        record("write", text=line)
    elif counted("messages") <= MESSAGES_RECORDED:
        record("message", text="")


def watch_stream(stream: "Any") -> None:
    # An attribute on the stream itself keeps its type, its identity and its buffer.
    stand_in(stream, "write", lambda args: record_write(args[0]))


def watch_descriptor() -> None:
    stand_in(os, "write", lambda args: record_write(args[1]) if args[0] == 1 else None)


def record_child(event: str) -> None:
    # Popen's own locals say whether it made a pipe or was given a file for each stream.
    popen = next((frame.f_locals for frame in callers() if "c2pwrite" in frame.f_code.co_varnames), {})
    shares_stdin = popen.get("p2cread", -1) in (-1, 0)
    shares_stdout = popen.get("c2pwrite", -1) in (-1, 1)
    if shares_stdin or shares_stdout:
        record(event, sharesStdin=shares_stdin, sharesStdout=shares_stdout)


def watch_handlers() -> None:
    """A logger is fixed where it was set up. Importing logging here could load the server's own logging.py."""
    handler = sys.modules["logging"].StreamHandler
    create = handler.__init__

    def watched_create(self: object, *args: object, **keywords: object) -> None:
        create(self, *args, **keywords)
        quietly(lambda: set_ups.update({id(self): place(own_frames()[0])}))

    handler.__init__ = watched_create
    latest["logging"] = "watched"


def on_audit(event: str, args: "tuple[object, ...]") -> None:
    if event in ("subprocess.Popen", "os.system"):
        quietly(record_child, event)
    elif event == "cpython.run_file" and "MCP_DOCTOR_ASKS" in os.environ:
        quietly(append, {"via": "start", "runtime": "python", "file": os.path.abspath(str(args[0]))})
    elif event == "builtins.input" and isinstance(args[0], str) and args[0] and sys.stdin is sys.__stdin__:
        latest["prompt"] = args[0][:TEXT_CHARACTERS]
    elif event == "import" and "logging" not in latest and "logging" in sys.modules:
        quietly(watch_handlers)


def watch_children() -> None:
    sys.addaudithook(on_audit)


def watch_crashes() -> None:
    import faulthandler

    faulthandler.enable(os.open(os.path.join(TRACE_FOLDER, "crash"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), False)
    # Windows reports a crash without these handlers, and they would change its status.
    signal = __import__("_signal")
    for name in ("SIGILL", "SIGFPE", "SIGSEGV") if sys.platform == "win32" else ():
        signal.signal(getattr(signal, name), signal.SIG_DFL)


def note(name: str, text: str) -> None:
    with open(os.path.join(TRACE_FOLDER, f"{name}-{os.getpid()}"), "a", encoding="utf-8") as file:
        file.write(text)


def awaited_frames(task: "Any") -> "Iterator[FrameType]":
    step = task.get_coro()
    while step is not None:
        frame = getattr(step, "cr_frame", None) or getattr(step, "gi_frame", None)
        if frame:
            yield frame
        step = getattr(step, "cr_await", None) or getattr(step, "gi_yieldfrom", None)


def note_tasks() -> None:
    for task in sys.modules["asyncio"].all_tasks():
        frames = reversed(list(awaited_frames(task)))
        lines = [f'  File "{at.f_code.co_filename}", line {at.f_lineno} in {at.f_code.co_name}\n' for at in frames]
        note("stacks-tasks", "Task\n" + "".join(lines))


def note_raise(error: Exception) -> None:
    text = str(error)
    if text:
        record("raise", text=text[:TEXT_CHARACTERS], errorType=type(error).__name__)


def stop_if_costly() -> None:
    """Tracing makes code many times slower, so it ends for good if one call of a tool spends a whole budget."""
    calls = os.path.getsize(os.path.join(TRACE_FOLDER, "calls"))
    if counts.get("calls") == calls:
        sys.settrace(None)
        sys.modules["threading"].settrace(None)
    counts["calls"] = calls


def on_trace(frame: "FrameType", event: str, detail: "Any") -> "Any":
    if counted("traced") % TRACE_BUDGET == 0:
        quietly(stop_if_costly)
    if event == "call":
        frame.f_trace_lines = False
        return None if is_runtime(frame.f_code.co_filename) else on_trace
    # An exception is seen again in each frame that it passes through, and the first is where it began.
    if event == "exception" and isinstance(detail[1], Exception) and not isinstance(detail[1], StopIteration):
        quietly(note_raise, detail[1])
    return on_trace


def watch_exceptions() -> None:
    if sys.gettrace() is None:
        sys.settrace(on_trace)
        quietly(lambda: sys.modules["threading"].settrace(on_trace))
        quietly(lambda: sys.modules["threading"].settrace_all_threads(on_trace))
    note("watching", "python")


def listen_for_asks() -> None:
    """The fault handler answers even while native code holds the interpreter. Tasks need Python to run."""
    import faulthandler

    signal = __import__("_signal")
    ask = os.path.join(TRACE_FOLDER, "ask")
    signal.signal(signal.SIGURG, lambda *_: quietly(note_tasks if os.path.exists(ask) else watch_exceptions))
    stacks = os.open(os.path.join(TRACE_FOLDER, f"stacks-{os.getpid()}"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.register(signal.SIGURG, stacks, all_threads=True, chain=True)
    note("listening", "python")


def watch_attempts() -> None:
    __import__("mcp_doctor_attempts").install(append)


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
    if os.environ.get("MCP_DOCTOR_ASKS"):
        quietly(listen_for_asks)
        quietly(watch_attempts)
load_users_sitecustomize()
