"""Builds a package that Meson describes."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from builder.c import HERE, prepare_compiler
from builder.job import EXTENSION_SUFFIX, Job, run

CROSS_FILE = """\
[binaries]
c = {c!r}
cpp = {cpp!r}
ar = ['zig', 'ar']
python = {python!r}
cython = 'cython'

[properties]
needs_exe_wrapper = true
skip_sanity_check = true
longdouble_format = 'IEEE_QUAD_LE'

[host_machine]
system = 'wasi'
cpu_family = 'wasm32'
cpu = 'wasm32'
endian = 'little'
"""
OPTIONS = ("-Dbuildtype=plain", "-Doptimization=2", "-Db_ndebug=true")
# The other tags are those of tests and headers.
INSTALLED_TAGS = ("runtime", "python-runtime")


def build(job: Job, program: str, options: Sequence[str]) -> None:
    folder = job.source.parent.parent / "meson"
    cross_file = folder.with_suffix(".ini")
    c, cpp = prepare_compiler(job, "cc"), prepare_compiler(job, "c++")
    cross_file.write_text(CROSS_FILE.format(c=c, cpp=cpp, python=sys.executable))
    setup = [sys.executable, job.source / program, "setup", folder, job.source]
    run(*setup, "--cross-file", cross_file, *OPTIONS, *options, quiet=True)

    plan = json.loads((folder / "meson-info/intro-install_plan.json").read_text())
    wanted = {kind: destinations(files) for kind, files in plan.items()}
    run("ninja", *(file.relative_to(folder) for file in wanted["targets"]), cwd=folder)
    for files in wanted.values():
        for file, destination in files.items():
            install(job, file, job.wheel / destination, is_generated=file.is_relative_to(folder))


def destinations(files: dict[str, dict[str, str]]) -> dict[Path, str]:
    """Where in the wheel each file or folder of Meson's plan belongs."""
    return {
        Path(file): re.sub(r"\.cpython-.*", EXTENSION_SUFFIX, one["destination"].partition("/")[2])
        for file, one in files.items()
        if one["tag"] in INSTALLED_TAGS
    }


def install(job: Job, source: Path, target: Path, is_generated: bool) -> None:
    if source.is_dir():
        for child in source.iterdir():
            if child.name not in ("tests", "__pycache__"):
                install(job, child, target / child.name, is_generated)
        return
    content = source.read_bytes()
    if is_generated and source.suffix == ".py":
        # Such as NumPy's __config__.py, which tells how it was compiled.
        for folder, name in {str(HERE): "builder", **job.local_folders()}.items():
            content = content.replace(folder.encode(), name.encode())
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
