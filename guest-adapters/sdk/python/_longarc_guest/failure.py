"""Describes an exception as the adapter's author knows their code."""

import linecache
import traceback

from _longarc_guest import files


def describe(error: BaseException) -> str:
    """A summary on the first line, and the traceback after it."""
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in report.stack if not _is_plumbing(frame.filename)]
    if isinstance(error, SyntaxError) and error.filename and is_own(error.filename):
        frames = [frame for frame in frames if is_own(frame.filename)]
        summary = f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    else:
        summary = next(report.format_exception_only()).partition("\n")[0]
        if isinstance(error, SyntaxError):
            summary = f"{type(error).__name__}: {error}"
        if own := [frame for frame in frames if is_own(frame.filename)]:
            summary = f"{own[-1].filename}:{own[-1].lineno}: {summary}"
    report.stack = traceback.StackSummary(frames)

    is_bare = not frames and not isinstance(error, SyntaxError)
    text = summary if is_bare else f"{summary}\n{''.join(report.format())}".rstrip()
    text = text.removeprefix(f"{files.PROJECT}/").replace(f'File "{files.PROJECT}/', 'File "')
    # A lone surrogate cannot cross to the host.
    return text.encode(errors="backslashreplace").decode()


def rehearse() -> None:
    """Has `traceback` import what it needs, so that a failing call need not."""
    try:
        vars(traceback)["no such name"]
    except KeyError as error:
        traceback.format_exception(error)
    linecache.clearcache()


def is_own(filename: str) -> bool:
    """Whether it is a file of the adapter's project."""
    return filename.startswith(f"{files.PROJECT}/")


def _is_plumbing(filename: str) -> bool:
    import_machinery = ("<frozen importlib", f"{files.LIBRARY}/importlib/__init__.py")
    return "/_longarc_guest/" in filename or filename.startswith(import_machinery)
