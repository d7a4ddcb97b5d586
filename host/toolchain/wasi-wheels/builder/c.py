"""Builds a C extension with Zig, which carries Clang and the headers of WASI's C and C++."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from builder.job import TOOLS, Job, run

HERE = Path(__file__).parent


def build(job: Job, extension: str, sources: Sequence[str]) -> None:
    compiler = prepare_compiler(job, "cc")
    objects = [f"{source}.o" for source in sources]
    flags = ["-O2", "-DNDEBUG", "-fvisibility=hidden", f"-I{sysconfig.get_path('include')}"]
    for source, target in zip(sources, objects, strict=True):
        run(*compiler, *flags, "-c", source, "-o", target, cwd=job.source)
    run(*compiler, "-shared", *objects, "-o", job.extension(extension), cwd=job.source)


def prepare_compiler(job: Job, language: str) -> list[str]:
    """Returns the command of the compiler for `cc` or `c++`."""
    support = job.scratch / "zig"
    os.environ["ZIG_GLOBAL_CACHE_DIR"] = os.environ["ZIG_LOCAL_CACHE_DIR"] = str(support / "cache")
    compiler = [sys.executable, "-I", str(HERE / "compiler.py"), str(support), language]
    compiler += [f"-ffile-prefix-map={path}={name}" for path, name in job.local_folders().items()]
    if not support.exists():
        support.mkdir()
        run(*compiler, "-O2", "-c", HERE / "exceptions.c", "-o", support / "exceptions.o")
        builtins = ["zig", "build-obj", TOOLS / "lib/zig/compiler_rt.zig", "-target", "wasm32-wasi"]
        run(*builtins, "-fPIC", "-fno-builtin", "-fstrip", "-OReleaseFast", cwd=support)
    return compiler
