"""Usage: install_tools.py FOLDER_WITH_RATTLER PREFIX PACKAGE...

Installs packages from conda-forge, which needs neither root nor conda.
"""

import asyncio
import os
import sys


async def install(prefix: str, *packages: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


sys.path.insert(0, sys.argv[1])
asyncio.run(install(*sys.argv[2:]))
# Rattler's threads can abort a Python that shuts down in the usual way.
os._exit(0)
