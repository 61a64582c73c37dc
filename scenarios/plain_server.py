"""Just enough of an MCP server for hello.py, where the SDK is not installed."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from typing import Any


class PlainServer:
    def __init__(self, name: str) -> None:
        self.name = name
        self.tools: dict[str, Callable[..., object]] = {}

    def tool(self) -> Callable[[Callable[..., object]], object]:
        return lambda function: self.tools.setdefault(function.__name__, function)

    def run(self) -> None:
        for line in sys.stdin.buffer:
            request = json.loads(line)
            if "id" in request and "method" in request:
                reply = {
                    "jsonrpc": "2.0",
                    "id": request["id"],
                    **self.answer(request["method"], request.get("params", {})),
                }
                # As in the SDK, replies bypass the text layer, where a plain print waits.
                sys.stdout.buffer.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
                sys.stdout.buffer.flush()

    def answer(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if method == "initialize":
            info = {"name": self.name, "version": "1.0.0"}
            return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}}
        if method == "ping":
            return {"result": {}}
        if method == "tools/list":
            return {"result": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in self.tools]}}
        if method != "tools/call":
            return {"error": {"code": -32601, "message": "Method not found"}}
        try:
            value = self.tools[params["name"]](**params.get("arguments", {}))
        except (KeyError, TypeError) as error:
            return {"error": {"code": -32602, "message": f"Unknown tool or wrong arguments: {error}"}}
        return {"result": {"content": [{"type": "text", "text": str(value)}]}}
