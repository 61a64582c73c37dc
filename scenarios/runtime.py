"""Picks what hello.py runs on: the official SDK where this interpreter has it, or else a small loop of our own.

Run by itself, it prints the interpreter and that choice.
"""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

CHOICES = [
    ("mcp.server.mcpserver", "MCPServer", "the Python SDK 2.x (MCPServer)"),
    ("mcp.server.fastmcp", "FastMCP", "the Python SDK 1.x (FastMCP)"),
    ("plain_server", "PlainServer", "a standard-library loop (no Python SDK found)"),
]


def choose() -> tuple[Any, str]:
    for module, name, label in CHOICES:
        try:
            return getattr(importlib.import_module(module), name), label
        except ImportError:
            continue
    raise ImportError("plain_server.py is missing")


def create_server(name: str) -> Any:
    return choose()[0](name)


def announce_ready() -> None:
    """Replay starts the client's clock only now, so that a slow start is never taken for a timeout."""
    if "READY_FILE" in os.environ:
        open(os.environ["READY_FILE"], "w").close()


if __name__ == "__main__":
    print(sys.executable, sys.version.split()[0], choose()[1], sep="\n")
