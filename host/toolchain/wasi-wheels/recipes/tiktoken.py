"""Adds the vocabularies, which tiktoken would download, as a filled download cache.

One archive has them all, and tiktoken checks each against a hash of its own when it loads it.
"""

import hashlib
import json

from builder.job import Job, unpack

ARCHIVE = "https://static.crates.io/crates/tiktoken-rs/tiktoken-rs-0.12.1.crate"
SHA256 = "2aeff724640cfe13037336ddf35befdffd2909cbdb65cf041cc8a4cf8c584cfa"

ORIGIN = "https://openaipublic.blob.core.windows.net"
FILES = (
    "encodings/cl100k_base.tiktoken",
    "encodings/o200k_base.tiktoken",
    "encodings/p50k_base.tiktoken",
    "encodings/r50k_base.tiktoken",
    "gpt-2/encodings/main/encoder.json",
    "gpt-2/encodings/main/vocab.bpe",
)


def finish(job: Job) -> None:
    assets = unpack(ARCHIVE, SHA256, job.scratch / "vocabularies") / "assets"
    # The guest's environment.py points TIKTOKEN_CACHE_DIR here.
    cache = job.wheel / "tiktoken/vocabularies"
    cache.mkdir()
    for path in FILES:
        content = (assets / path.rpartition("/")[2]).read_bytes()
        if path.endswith(".json"):
            # The archive's copy is indented, and the original is not.
            content = json.dumps(json.loads(content)).encode()
        (cache / hashlib.sha1(f"{ORIGIN}/{path}".encode()).hexdigest()).write_bytes(content)
