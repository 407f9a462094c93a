"""One process of a peer. It takes a job a line, and answers each with its runs' durations."""

import asyncio
import json
import sys
from functools import partial
from importlib import import_module

import uvloop

from benchmarks.versus.driving import drive
from benchmarks.versus.peers import steps


async def serve(name: str, url: str) -> None:
    await steps.connect(url)
    async with import_module(f"benchmarks.versus.peers.on_{name}").opened(url) as investigate:
        jobs = asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(jobs)
        await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)
        async for line in jobs:
            job = json.loads(line)
            one = partial(investigate, plan_seconds=job["plan_seconds"])
            print(json.dumps(await drive(one, range(job["runs"]), job["at_once"])), flush=True)


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
