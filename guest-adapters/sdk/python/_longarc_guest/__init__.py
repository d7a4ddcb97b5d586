"""Turns an adapter into the exports of a component. No adapter imports this package.

componentize-py imports `main` while it builds, and snapshots the interpreter. The component starts
from that snapshot, so whatever happens at import costs nothing in a run.
"""
