"""Usage: python -m builder NAME TAG SCRATCH_FOLDER OUTPUT_FOLDER"""

import email
import os
import runpy
import shutil
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

from builder import c, cargo, meson
from builder.job import Job, run, unpack

BACK_ENDS: dict[str, Callable[..., None]] = {
    "c": c.build,
    "cargo": cargo.build,
    "meson": meson.build,
}


def main(name: str, tag: str, scratch: Path, output: Path) -> None:
    recipes = Path(__file__).parent.parent / "recipes"
    recipe = tomllib.loads((recipes / f"{name}.toml").read_text())
    source = unpack(recipe["url"], recipe["sha256"], scratch / name / "source")
    job = Job(name, recipes, source, scratch / name / "wheel", scratch)
    job.wheel.mkdir()

    for package in map(Path, recipe.get("packages", [])):
        tests = shutil.ignore_patterns("tests")
        shutil.copytree(source / package, job.wheel / package.name, ignore=tests)
    (back_end,) = BACK_ENDS.keys() & recipe.keys()
    BACK_ENDS[back_end](job, **recipe[back_end])
    if (script := recipes / f"{name}.py").exists():
        runpy.run_path(str(script))["finish"](job)

    add_metadata(job, recipe["version"], tag)
    timeless = os.environ | {"SOURCE_DATE_EPOCH": "315532800"}
    pack = [sys.executable, "-m", "wheel", "pack", job.wheel, "--dest-dir", output]
    run(*pack, quiet=True, env=timeless)


def add_metadata(job: Job, version: str, tag: str) -> None:
    folder = job.wheel / f"{job.name.replace('-', '_')}-{version}.dist-info"
    folder.mkdir()
    metadata = (job.source / "PKG-INFO").read_bytes()
    (folder / "METADATA").write_bytes(metadata)
    (folder / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: longarc-host\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    for licence in email.message_from_bytes(metadata).get_all("License-File", []):
        (folder / "licenses" / licence).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(job.source / licence, folder / "licenses" / licence)


main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
