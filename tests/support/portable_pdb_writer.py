"""Writes portable PDBs, and assemblies that hold nothing but one."""

import struct
import uuid
import zlib
from collections.abc import Sequence

from pdb_writer import GUID, packed, padded, words

HIDDEN = 0xFEEFEE
Point = tuple[int, str, int]  # The IL offset, the file and the line.


def packed_signed(value: int) -> bytes:
    bits, mark, size = next(kind for kind in ((6, 0, 1), (13, 0x8000, 2), (28, 0xC0000000, 4)) if -1 << kind[0] <= value < 1 << kind[0])
    return (mark | value % (1 << bits) << 1 | (value < 0)).to_bytes(size, "big")


def sequence_points(points: Sequence[Point], files: list[str], names_first_file: bool) -> bytes:
    out = packed(0) + (packed(files.index(points[0][1]) + 1) if names_first_file else b"")
    last_offset, last_file, last_line = 0, points[0][1], 0
    for offset, file, line in points:
        if file != last_file:
            out += packed(0) + packed(files.index(file) + 1)
        out += packed(offset - last_offset)
        if line == HIDDEN:
            out += packed(0) + packed(0)
        else:
            out += packed(offset % 2) + (packed_signed(-3) if offset % 2 else packed(5))
            out += packed_signed(line - last_line) + packed_signed(0) if last_line else packed(line) + packed(9)
            last_line = line
        last_offset, last_file = offset, file
    return bytes(out)


def portable_pdb(methods: Sequence[Sequence[Point]], guid: uuid.UUID = GUID, wide: bool = False) -> bytes:
    """The first method has the token 0x06000001."""
    heap = bytearray(1)

    def blob(data: bytes) -> int:
        start = len(heap)
        heap.extend(packed(len(data)) + data if data else b"")
        return start if data else 0

    index = "I" if wide else "H"
    files = sorted({file for points in methods for _, file, _ in points})
    rows = b""
    for file in files:
        name = blob(b"\\" + b"".join(packed(blob(part.encode())) for part in file.split("\\")))
        rows += struct.pack(f"<4{index}", name, 0, 0, 0)
    for points in methods:
        own = {file for _, file, _ in points}
        found = blob(sequence_points(points, files, len(own) > 1)) if points else 0
        rows += struct.pack(f"<H{index}", files.index(min(own)) + 1 if len(own) == 1 else 0, found)
    tables = struct.pack("<I4BQQ2I", 0, 2, 0, 7 * wide, 1, 3 << 0x30, 0, len(files), len(methods)) + rows
    streams = {b"#Pdb": guid.bytes_le + bytes(16), b"#~": padded(tables), b"#Blob": padded(bytes(heap))}
    header = b"BSJB" + struct.pack("<HHII12sHH", 1, 1, 0, 12, b"PDB v1.0", 0, len(streams))
    start = len(header) + sum(8 + len(padded(title + b"\0")) for title in streams)
    for title, content in streams.items():
        header += words(start, len(content)) + padded(title + b"\0")
        start += len(content)
    return bytes(header + b"".join(streams.values()))


def assembly_with(pdb: bytes) -> bytes:
    """Its one section is at 0x2000, and at 0x200 in the file."""
    entry = b"MPDB" + words(len(pdb)) + zlib.compress(pdb)[2:-4]
    section = words(0, 0, 0x01000100, 17, len(entry), 0x201C, 0x21C) + entry
    optional = struct.pack("<H90xI48x2I72x", 0x10B, 16, 0x2000, 28)
    header = b"MZ" + bytes(58) + words(64) + b"PE\0\0" + struct.pack("<2H12x2H", 0x14C, 1, len(optional), 0x2002) + optional
    header += b".text\0\0\0" + words(len(section), 0x2000, len(section), 0x200, 0, 0, 0, 0x60000020)
    return bytes(padded(header, 0x200) + section)
