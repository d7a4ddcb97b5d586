"""Usage: compiler.py SUPPORT_FOLDER cc|c++ ARGUMENT...

Zig's compiler for WASI, except that `-shared` makes a library that componentize-py can link.
"""

import os
import sys

HEADERS = os.path.join(os.path.dirname(__file__), "include")

COMPILER_FLAGS = ["--target=wasm32-wasi", "-fPIC", "-g0"]
COMPILER_FLAGS += [f"-I{HEADERS}", "-include", f"{HEADERS}/pyconfig.h"]
COMPILER_FLAGS += ["-D_WASI_EMULATED_PROCESS_CLOCKS", "-D_WASI_EMULATED_SIGNAL"]
# Zig has another ABI than the C++ library that componentize-py carries.
CXX_FLAGS = [
    *("-U_LIBCPP_ABI_VERSION", "-D_LIBCPP_ABI_VERSION=2"),
    *("-U_LIBCPP_ABI_NAMESPACE", "-D_LIBCPP_ABI_NAMESPACE=__2"),
]
# With an entry point, componentize-py would take the library for a program.
LINKER_FLAGS = ["-shared", "--no-entry", "--experimental-pic", "--strip-all"]
LINKER_FLAGS += ["--unresolved-symbols=import-dynamic"]


def command(support: str, language: str, *arguments: str) -> list[str]:
    if "-shared" not in arguments:
        flags = [*COMPILER_FLAGS, *(CXX_FLAGS if language == "c++" else [])]
        # A user can do nothing about warnings. Meson's checks, which lack -MD, depend on them.
        return [language, *flags, *(["-w"] if "-MD" in arguments else []), *arguments]
    inputs = [argument for argument in arguments if argument.endswith((".o", ".a"))]
    inputs += [f"{support}/exceptions.o", f"{support}/compiler_rt.o"]
    return ["wasm-ld", *LINKER_FLAGS, *inputs, "-o", arguments[arguments.index("-o") + 1]]


os.execvp("zig", ["zig", *command(*sys.argv[1:])])
