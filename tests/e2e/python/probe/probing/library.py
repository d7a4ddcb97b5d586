"""Every import is inside a function, on purpose."""


def hidden_imports(probe, query):
    import asyncio
    import sqlite3
    from collections import Counter
    from datetime import UTC, datetime
    from zoneinfo import ZoneInfo

    async def later(value):
        await asyncio.sleep(value)
        return value

    async def gathered():
        return await asyncio.gather(later(2), later(1))

    noon = datetime.strptime("29 February 2024 12", "%d %B %Y %H").replace(tzinfo=UTC)
    return [
        Counter("abbccc").most_common(1),
        noon.astimezone(ZoneInfo("Asia/Kathmandu")).isoformat(),
        [text.encode(codec).hex() for text, codec in [("€", "cp1252"), ("日", "shift_jis")]],
        sqlite3.connect(":memory:").execute("select 6 * 7").fetchone(),
        asyncio.run(gathered()),
    ]


def unimportable(probe, query):
    import importlib
    import sys

    failed = []
    for name in sorted(sys.stdlib_module_names - {"antigravity", "this"}):
        try:
            importlib.import_module(name)
        except ImportError:
            if not name.startswith("_"):
                failed.append(name)
    return " ".join(failed)


def data(probe, query):
    import importlib.metadata
    import importlib.resources
    import os
    import pkgutil
    from pathlib import Path

    import greeter

    root = Path(__file__).resolve().parent.parent
    with open(os.path.join(os.path.dirname(__file__), "..", "stopwords.txt")) as file:
        stopwords = file.read().split()
    return [
        stopwords,
        Path("stopwords.txt").stat().st_size,
        [prompt.read_text() for prompt in (root / "prompts").glob("*")],
        importlib.resources.files("probing").joinpath("words/synonyms.json").read_text(),
        len(pkgutil.get_data("probing", "words/synonyms.json")),
        greeter.greet(),
        importlib.metadata.version("greeter"),
    ]


def files(probe, query):
    from pathlib import Path

    root = Path(__file__).parent.parent
    found = [path for path in root.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    metadata = list(root.parent.glob("packages/greeter*info/*"))
    return sorted(path.name for path in found + metadata)
