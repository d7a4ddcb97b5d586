"""Runs an adapter as an ordinary process, for `run --native`. No adapter imports this package."""
