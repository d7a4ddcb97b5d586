"""Collects garbage between events, so that its cost grows no faster than the history.

Left alone, Python's collector visits all that an adapter has kept again and again.
"""

import gc

# Within one call, it collects only after this many more containers were made than freed. A
# collection writes to every object that it visits, and a fork must first copy each such page.
_WITHIN_A_CALL = 1_000_000
_BETWEEN_EVENTS = 2_000
_FEWEST_FOR_A_FULL_COLLECTION = 50_000

_live = 0
"""The containers that the last full collection left."""
_survivors = 0
"""Those that have been frozen since. Some of them may have become garbage."""


def start() -> None:
    gc.set_threshold(_WITHIN_A_CALL)
    _collect_all()


def after_event() -> None:
    global _survivors
    if gc.get_count()[0] < _BETWEEN_EVENTS or not gc.isenabled():
        return
    _survivors += _collect_and_freeze()
    if _survivors > max(_live // 2, _FEWEST_FOR_A_FULL_COLLECTION):
        _collect_all()


def _collect_all() -> None:
    global _live, _survivors
    gc.unfreeze()
    _live, _survivors = _collect_and_freeze(), 0


def _collect_and_freeze() -> int:
    """Hides what survives from later collections, and returns its number."""
    gc.collect()
    survivors = len(gc.get_objects())
    gc.freeze()
    return survivors
