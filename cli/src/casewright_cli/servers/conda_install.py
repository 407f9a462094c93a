"""Installs conda-forge packages with no conda. Usage: conda_install.py PREFIX SPEC..."""

import asyncio
import os
import shutil
import sys
from pathlib import Path


async def install(prefix: Path, specs: list[str]) -> None:
    import rattler

    downloads = prefix / ".downloads"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        execute_link_scripts=False,
        show_progress=False,
    )
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        status = 1
    # A native thread that outlives the interpreter's shutdown could turn success into a crash.
    os._exit(status)
