"""Stands in for `fcntl`, with which embedded stores lock their files. No other process is here."""

LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8


def flock(file: object, operation: int) -> None:
    pass


def lockf(file: object, operation: int, length: int = 0, start: int = 0, whence: int = 0) -> None:
    pass
