"""What the steps of one wheel's build share."""

import hashlib
import io
import subprocess
import sys
import tarfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# componentize-py links the files whose names end like this.
EXTENSION_SUFFIX = ".cpython-314-wasm32-wasi.so"
TOOLS = Path(sys.prefix)


@dataclass(frozen=True)
class Job:
    name: str
    recipes: Path
    source: Path
    """The unpacked source distribution."""
    wheel: Path
    """The folder that becomes the wheel."""
    scratch: Path
    """It is shared with the other wheels of the same build."""

    def extension(self, module: str) -> Path:
        return self.wheel / f"{module}{EXTENSION_SUFFIX}"

    def local_folders(self) -> dict[str, str]:
        """Plain names for folders that compilers would write into what they make."""
        return {str(self.scratch): "build", str(TOOLS): "tools"}


def unpack(url: str, sha256: str, folder: Path) -> Path:
    """Downloads and unpacks an archive of one folder, and returns that folder."""
    try:
        with urllib.request.urlopen(url, timeout=180) as response:
            archive = response.read()
    except OSError as error:
        sys.exit(f"cannot download {url}: {error}; check the network, and HTTPS_PROXY if it is set")
    if (found := hashlib.sha256(archive).hexdigest()) != sha256:
        sys.exit(f"{url} has the SHA-256 {found} and should have {sha256}; check any proxy")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
    (unpacked,) = folder.iterdir()
    return unpacked


def run(*command: object, quiet: bool = False, **options: Any) -> str:
    """A quiet command's output is returned, and shown only if it fails."""
    words = [str(word) for word in command]
    output = subprocess.PIPE if quiet else None
    done = subprocess.run(words, stdout=output, text=True, **options)
    if done.returncode:
        sys.exit(f"{done.stdout or ''}`{' '.join(words)}` failed")
    return done.stdout or ""
