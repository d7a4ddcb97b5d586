"""Writes the wheels that the tests depend on into a folder, so that pip needs no network."""

import sys
import zipfile
from pathlib import Path

import tzdata

PURE = "py3-none-any"
NATIVE = "cp314-cp314-manylinux_2_28_x86_64"


def wheel(name, files, *, version="1.0", tag=PURE, needs=(), scripts=""):
    info = f"{name}-{version}.dist-info"
    headers = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    headers += [f"Requires-Dist: {need}" for need in needs]
    files = {
        **files,
        f"{info}/METADATA": "\n".join(headers) + "\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{scripts}",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(Path(sys.argv[1], f"{name}-{version}-{tag}.whl"), "w") as archive:
        for file, content in files.items():
            archive.writestr(file, content)


GREET = """
def greet():
    import importlib.resources, dual_speed
    return importlib.resources.read_text("greeter", "word.txt") + " " + dual_speed.KIND
"""
wheel(
    "greeter",
    {"greeter/__init__.py": GREET, "greeter/word.txt": "hello"},
    needs=["Dual-Speed"],
    scripts="greet = greeter:greet",
)
wheel("dual_speed", {"dual_speed.py": "KIND = 'pure'"})
wheel("dual_speed", {"dual_speed.py": "KIND = 'fast'", "_dual_speed.so": ""}, tag=NATIVE)

wheel("outer", {"outer.py": ""}, needs=["middle"])
wheel("middle", {"middle.py": ""}, needs=["crunch"])
wheel("crunch", {"crunch.py": ""}, version="1.0")
wheel("crunch", {"crunch.abi3.so": ""}, version="2.0", tag=NATIVE)
wheel("mislabelled", {"mislabelled/libfast.so.1": ""})
wheel("numpy", {"numpy/core.abi3.so": ""}, version="1.26.0", tag=NATIVE)

# Of `portable`'s needs, only the second is for the component's Python.
OTHERS = "crunch; sys_platform != 'wasi' or python_version < '3.14'"
wheel("portable", {"portable.py": ""}, needs=[OTHERS, "drifting; platform_machine == 'wasm32'"])
wheel("drifting", {"drifting.py": ""})
wheel("drifting", {"drifting.py": ""}, version="2.0")

YAML = """
import ctypes.util, mmap, multiprocessing.sharedctypes
from lzma import LZMAError
annotation = multiprocessing.sharedctypes.Synchronized | ctypes.POINTER(ctypes.c_int)
try:
    import mmap
    HAS_MMAP = True
except ImportError:
    HAS_MMAP = False
"""
wheel("pyyaml", {"yaml/__init__.py": YAML, "yaml/_yaml.abi3.so": ""}, tag=NATIVE)
wheel("gpu_kit", {"gpu/__init__.py": "", "gpu/_core.abi3.so": ""}, tag=NATIVE, needs=["crunch"])

root = Path(tzdata.__file__).parent
zones = [file for file in root.rglob("*") if file.is_file() and file.suffix != ".pyc"]
wheel("tzdata", {file.relative_to(root.parent).as_posix(): file.read_bytes() for file in zones})
