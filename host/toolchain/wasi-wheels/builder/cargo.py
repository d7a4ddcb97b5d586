"""Builds a PyO3 extension. A panic in it traps, because WebAssembly cannot unwind here."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from builder.job import Job, run

PYO3_CONFIG = """\
implementation=CPython
version=3.14
shared=true
abi3=false
pointer_width=32
build_flags=
suppress_build_script_link_lines=true
"""
# componentize-py resolves the symbols of Python and of the C library.
LINKER_FLAGS = ("--shared", "--experimental-pic", "--unresolved-symbols=import-dynamic")


def build(
    job: Job, extension: str, manifest: str = "Cargo.toml", features: Sequence[str] = ()
) -> None:
    # For a source distribution that does not pin its crates.
    if (lock := job.recipes / f"{job.name}.lock").exists():
        shutil.copyfile(lock, job.source / "Cargo.lock")

    shared = job.scratch / "cargo"
    if not shared.exists():
        shared.mkdir()
        (shared / "pyo3.txt").write_text(PYO3_CONFIG)
        # The standard library asks the linker for this file.
        (shared / "libc.a").write_text("!<arch>\n")

    command = ["cargo", "rustc", "--release", "--locked", "--lib", "--crate-type=cdylib"]
    command += [f"--manifest-path={manifest}", f"--features={','.join(features)}"]
    # Rust's own build of its standard library cannot go into a shared library.
    command += ["--target=wasm32-wasip1", "-Zbuild-std=std,panic_abort"]
    command += ["--message-format=json-render-diagnostics", "--", f"-L{shared}"]
    command += [f"-Clink-arg={flag}" for flag in LINKER_FLAGS]
    messages = run(*command, quiet=True, cwd=job.source, env=environment(job, shared))

    made = (
        file for line in messages.splitlines() for file in json.loads(line).get("filenames", [])
    )
    (library,) = (file for file in made if file.endswith(".wasm"))
    shutil.copyfile(library, job.extension(extension))


def environment(job: Job, shared: Path) -> dict[str, str]:
    cargo_home = os.environ.get("CARGO_HOME", str(Path.home() / ".cargo"))
    folders = {cargo_home: "cargo", **job.local_folders()}
    flags = ["-Crelocation-model=pic", "-Clink-self-contained=no"]
    flags += [f"--remap-path-prefix={folder}={name}" for folder, name in folders.items()]
    return os.environ | {
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        # One profile for all, so that the standard library and PyO3 are built once.
        "CARGO_PROFILE_RELEASE_CODEGEN_UNITS": "4",
        "CARGO_PROFILE_RELEASE_LTO": "thin",
        "CARGO_PROFILE_RELEASE_PANIC": "abort",
        "CARGO_PROFILE_RELEASE_STRIP": "true",
        "CARGO_TARGET_DIR": str(shared / "target"),
        "PYO3_BUILD_EXTENSION_MODULE": "1",
        "PYO3_CONFIG_FILE": str(shared / "pyo3.txt"),
        "RUSTC": "rustc",
        # It unlocks -Zbuild-std.
        "RUSTC_BOOTSTRAP": "1",
    }
