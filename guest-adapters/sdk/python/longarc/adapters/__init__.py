"""The class that adapters derive from."""

from longarc.adapters.base import BaseAdapter

__all__ = ["BaseAdapter"]
