"""Starts Letta's server on a new PostgreSQL, both on sockets in the scratch folder.

As a child of the adapter, it gets the instance's own OPENAI_BASE_URL and key, and ends with it.
"""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SCRATCH = Path(os.environ["LONGARC_SCRATCH"])
SOCKET = SCRATCH / "letta.sock"
# PostgreSQL refuses to run as root.
OWNER = "nobody" if os.geteuid() == 0 else None


def start() -> "subprocess.Popen[bytes]":
    database = start_postgres()
    settings = {
        "HOME": str(SCRATCH),
        "LETTA_PG_URI": f"postgresql://letta@/postgres?host={database}",
        # Letta drops the user from a URI that has no host name.
        "PGUSER": "letta",
        "LETTA_DISABLE_TRACING": "true",
    }
    command = [sys.executable, "-B", __file__]
    return subprocess.Popen(command, cwd=SCRATCH, env=os.environ | settings)


def start_postgres() -> str:
    folder = tempfile.mkdtemp(dir=SCRATCH)
    if OWNER:
        shutil.chown(folder, OWNER)
        SCRATCH.chmod(0o711)

    def run(program: str, *arguments: str) -> None:
        command = [str(Path(sys.executable).with_name(program)), *arguments]
        subprocess.run(command, user=OWNER, cwd=folder, check=True)

    run("initdb", "--pgdata=.", "--username=letta", "--auth=trust", "--encoding=UTF8", "--no-sync")
    run("pg_ctl", "start", "--pgdata=.", f"--options=-h '' -k '{folder}'")
    atexit.register(run, "pg_ctl", "stop", "--pgdata=.", "--mode=immediate")
    run("psql", "-X", "-h", folder, "-U", "letta", "-c", "CREATE EXTENSION vector", "postgres")
    return folder


def serve() -> None:
    import nltk
    import sqlalchemy
    import uvicorn

    # The server would download a tokenizer at every start, which only its file uploads use.
    nltk.download = lambda *_, **__: True

    from letta.orm import Base
    from letta.server.rest_api.app import app

    # Letta's wheel lacks its migrations.
    uri = os.environ["LETTA_PG_URI"].replace("postgresql:", "postgresql+psycopg2:")
    Base.metadata.create_all(sqlalchemy.create_engine(uri))
    uvicorn.run(app, uds=str(SOCKET), access_log=False)


if __name__ == "__main__":
    serve()
