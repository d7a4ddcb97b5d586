"""What ordinary programs do with files, threads and the environment."""

import asyncio
import os
import queue
import shutil
import sqlite3
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from longarc.profiling import profile


def failure(action, *arguments):
    try:
        action(*arguments)
    except Exception as error:
        return type(error).__name__
    return None


def files(probe, query):
    """It gives the same on a real file system."""
    seen = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a/b").mkdir(parents=True)
        note = folder / "a/b/note.txt"
        note.write_text("één\n", encoding="utf-8")
        with note.open("a", encoding="utf-8") as file:
            file.write("two\n")
        with note.open("r+b") as file:
            file.seek(12)
            file.write(b"!")
            file.seek(-6, os.SEEK_END)
            seen.append(list(file.read()))
            file.truncate(8)
        shutil.copytree(folder / "a", folder / "c")
        (folder / "c/b/note.txt").replace(folder / "moved")
        seen += [(folder / "moved").read_text(encoding="utf-8"), note.stat().st_size]
        seen.append(sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*")))
        seen += [
            failure(note.open, "x"),
            failure((folder / "none/new").write_text, ""),
            failure((note / "inner").read_text),
            failure(folder.read_text),
            failure((folder / "a").rmdir),
            failure((folder / "a").mkdir),
            failure((folder / "a").rename, folder / "a/b/a"),
        ]
        with tempfile.NamedTemporaryFile("w+", dir=folder) as file:
            file.write("for now")
            file.flush()
            seen.append(Path(file.name).read_text())
        seen.append(os.path.exists(file.name))
        with tempfile.TemporaryFile() as file:
            file.write(b"nameless")
            file.seek(4)
            seen.append(file.read().decode())
    return [*seen, folder.exists()]


def databases(probe, query):
    """It gives the same on a real file system."""
    with tempfile.TemporaryDirectory() as folder:
        path, copy = Path(folder, "one.db"), Path(folder, "two.db")
        first = sqlite3.connect(path)
        with first:
            first.execute("create table notes as select 'kept' as text")
        first.close()
        shutil.copy(path, copy)
        path.unlink()
        return [
            sqlite3.connect(copy).execute("select text from notes").fetchall(),
            failure(sqlite3.connect(path).execute, "select text from notes"),
            failure(sqlite3.connect(f"file:{copy}?mode=ro", uri=True).execute, "drop table notes"),
            failure(sqlite3.connect, Path(folder, "none/three.db")),
        ]


def diary(probe, query):
    """The probe's `ingest_event` began it."""
    with open(Path.home() / "diary", "a+") as file:
        file.write("asked\n")
        file.seek(0)
        lines = file.read().split()
    return [len(lines) - probe.count, lines[-1]]


def threads(probe, query):
    order, work, stop = [], queue.Queue(), threading.Event()

    def consume():
        while True:
            try:
                order.append(work.get())
            except Exception:
                continue
            work.task_done()

    timer = threading.Timer(1, order.append, ["too late"])
    timer.start()
    threading.Thread(target=consume, daemon=True).start()
    plain = threading.Thread(target=order.append, args=["plain"])
    plain.start()
    order.append("main")
    plain.join()
    timer.cancel()
    work.put("queued")
    work.join()
    with ThreadPoolExecutor(2, initializer=order.append, initargs=["pool"]) as pool:
        order += pool.map(abs, [-1, -2])
        (failed,) = as_completed([pool.submit(int, "x")])
    order += [type(failed.exception()).__name__, asyncio.run(asyncio.to_thread(abs, -3))]
    return [*order, plain.is_alive(), stop.wait(5)]


def deadlock(probe, query):
    threading.Thread(target=queue.Queue().get).start()


def environment(probe, query):
    return dict(os.environ)


def lazy_import(probe, query):
    return __import__("tarfile").__name__


def zählen(limit):
    total = 0
    while total < limit:
        total += 1
    return total


def spins(probe, query):
    return sorted([1, 2], key=lambda _: zählen(float("inf")))


@profile(top=4)
def profiled(probe, query):
    return [zählen(100_000), sum(range(10_000))]
