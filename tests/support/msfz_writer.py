"""Writes the container of a compressed PDB (MSFZ)."""

import struct
import subprocess
import zlib
from collections.abc import Sequence

STORED, ZSTD, DEFLATE = range(3)
HEADER_SIZE = 80


def compress(data: bytes, method: int) -> bytes:
    if method == ZSTD:
        return subprocess.run(["zstd", "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout
    return zlib.compress(data)[2:-4] if method == DEFLATE else data


def compressed(streams: Sequence[bytes], method: int = ZSTD, chunk_size: int = 1000) -> bytes:
    """Fragments cross the chunks' borders, every fifth is not compressed, and the chunks lie in the file backwards."""
    body, chunked, directory = bytearray(), bytearray(), bytearray()
    fragment_size, count = chunk_size * 3 // 2, 0
    for number, stream in enumerate(streams):
        for at in range(0, len(stream), fragment_size):
            fragment, count = stream[at : at + fragment_size], count + 1
            chunk, offset = divmod(len(chunked), chunk_size)
            location = 1 << 63 | chunk << 32 | offset if count % 5 else HEADER_SIZE + len(body)
            directory += struct.pack("<IQ", len(fragment), location)
            (chunked if count % 5 else body).extend(fragment)
        directory += b"\xff" * 4 if not stream and number % 2 else bytes(4)
    table = b""
    for at in reversed(range(0, len(chunked), chunk_size)):
        content = bytes(chunked[at : at + chunk_size])
        packed = compress(content, method)
        table = struct.pack("<QIII", HEADER_SIZE + len(body), method, len(packed), len(content)) + table
        body += packed
    packed, end = compress(bytes(directory), method), HEADER_SIZE + len(body)
    places = (0, end, end + len(packed))
    sizes = (len(streams), method, len(packed), len(directory), len(table) // 20, len(table))
    return b"Microsoft MSFZ Container\r\n\x1aALD\0\0" + struct.pack("<3Q6I", *places, *sizes) + body + packed + table
