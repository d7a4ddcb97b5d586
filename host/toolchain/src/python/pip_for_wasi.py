"""Runs pip so that it resolves for the component's Python, whichever Python runs it.

pip's own flags choose wheels for another Python, but environment markers would still be this one's.
"""

import sys

from pip._internal.cli import cmdoptions, main
from pip._vendor.packaging import markers

ENVIRONMENT = {
    "implementation_name": "cpython",
    "implementation_version": "3.14.0",
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_release": "0.0.0",
    "platform_system": "wasi",
    "platform_version": "0.0.0",
    "python_full_version": "3.14.0",
    "python_version": "3.14",
    "sys_platform": "wasi",
}

vars(markers)["default_environment"] = ENVIRONMENT.copy
# It forbids source distributions beside those flags. A pure one builds alike for every Python.
vars(cmdoptions)["check_dist_restriction"] = lambda *_, **__: None
sys.exit(main.main(sys.argv[1:]))
