"""Carries `os.environ` from the build into a run, at whose start componentize-py empties it."""

import os

from _longarc_guest import files

_DEFAULTS = {
    "HOME": files.HOME,
    "TMPDIR": files.TEMPORARY,
    # A native run sets these two, and an adapter that uses them should build unchanged.
    "LONGARC_SCRATCH": files.TEMPORARY,
    "LONGARC_NAMESPACE": "longarc_sandbox",
    # Clients refuse to start without one. The host never looks at it.
    "OPENAI_API_KEY": "not-needed-in-the-sandbox",
}

_kept: dict[str, str] = {}


def reset() -> None:
    os.environ.clear()
    os.environ.update(_DEFAULTS)
    if os.path.exists(vocabularies := f"{files.PACKAGES}/tiktoken/vocabularies"):
        os.environ["TIKTOKEN_CACHE_DIR"] = vocabularies


def keep() -> None:
    _kept.update(os.environ)


def restore() -> None:
    os.environ.update(_kept)
