"""Servers on loopback that stand for a user's own systems, and a gateway that declares them."""

import asyncio
import socket
from contextlib import asynccontextmanager, nullcontext

import uvicorn
import yaml

from tests.gateway.gateway import Gateway
from tests.support.bench import TENANT, eventually

SECRET = "s3cr3t/k+y-of-the-shelf"


def tool(*required, optional=(), **entry):
    properties = {name: {"type": "string"} for name in (*required, *optional)}
    schema = {"type": "object", "properties": properties, "required": list(required)}
    usual = {"description": "Looks.", "side_effect": "read", "tenants": TENANT}
    return {**usual, "input_schema": schema, **entry}


def declaring(admin_url, folder, tools, servers=None, **settings):
    file = folder / "tools.yaml"
    file.write_text(yaml.safe_dump({"servers": servers, "tools": tools}))
    return Gateway(admin_url, folder, tools_file=file, **settings).running()


@asynccontextmanager
async def serving(app, port=0):
    listener = socket.create_server(("127.0.0.1", port))
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=0.1)
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext
    task = asyncio.create_task(server.serve([listener]))
    await eventually(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        await task
