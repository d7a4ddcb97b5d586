"""Stands in for the C half of `bz2`, which NetworkX and others import but seldom use."""


class BZ2Compressor:
    def __init__(self, *arguments: object) -> None:
        raise NotImplementedError("Python for WebAssembly has no bzip2; use gzip")


BZ2Decompressor = BZ2Compressor
