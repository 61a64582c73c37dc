"""A one-tool MCP server that goes wrong in the way that MODE names. Try: mcp-doctor replay"""

import os
import sys

from runtime import announce_ready, create_server

MODE = os.environ.get("MODE", "clean")


def say(text: str) -> None:
    if MODE == "print":
        print(text)
    elif MODE == "flush":
        print(text, flush=True)
    elif MODE == "noeol":
        print(text, end="", flush=True)
    elif MODE == "stderr":
        print(text, file=sys.stderr)


def add(a: int, b: int) -> int:
    """Adds two numbers."""
    say(f"add called: {a} {b}")
    return a + b


if MODE in ("crash", "crash-stderr"):
    print("loading config...", file=sys.stdout if MODE == "crash" else sys.stderr, flush=True)
    import hello_settings  # type: ignore[import-not-found]  # noqa: F401

if MODE == "hang":
    announce_ready()
    sys.stdin.read()
    sys.exit()

server = create_server("hello")
server.tool()(add)
say("starting hello server")
if MODE == "long-print":
    print("starting hello server " + "." * 9000)
announce_ready()
server.run()
