"""A real MCP server, written with the official SDK. Run as a program, it speaks over stdio."""

import asyncio
import os
import subprocess
import sys

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel


class Book(BaseModel):
    title: str
    branch: str


def catalogue(calls):
    server = MCPServer("catalogue", log_level="CRITICAL")

    @server.tool()
    def find_book(title: str, branch: str) -> Book:
        calls.append(title)
        return Book(title=title, branch=branch)

    @server.tool()
    def count() -> int:
        return 7

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def burn() -> str:
        calls.append("burn")
        return "burnt"

    @server.tool()
    def process() -> dict[str, object]:
        helper = subprocess.Popen(["/bin/sleep", "60"], stdin=subprocess.DEVNULL)
        return {"pids": [os.getpid(), helper.pid], "environment": dict(os.environ)}

    @server.tool(structured_output=False)
    async def trick(name: str):
        calls.append(name)
        match name:
            case "json":
                return '{"shelf": 3}'
            case "cover":
                return ["The cover:", Image(data=b"\x89PNG", format="png")]
            case "flood":
                return "x" * 5_000_000
            case "hang":
                await asyncio.sleep(30)
            case "die":
                os._exit(3)
        raise ToolError(f"No such shelf. Key: {os.environ['SHELF_KEY']}")

    return server


if __name__ == "__main__":
    print("Welcome to the catalogue!", file=sys.stdout, flush=True)
    catalogue([]).run()
