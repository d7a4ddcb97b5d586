"""Builds a wheel for the component's Python from a recipe. host/toolchain runs it."""
