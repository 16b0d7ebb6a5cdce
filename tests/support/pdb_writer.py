"""Writes small PDBs with what lld never does: OMAP, separated code, MSVC's annotations, scattered blocks.

Code is in section 1, which starts at RVA 0x1000. Offsets count from there.
"""

import struct
import uuid
from dataclasses import dataclass, field

GUID = uuid.UUID("01234567-89ab-cdef-0123-456789abcdef")
CODE = 0x1000
FIRST_ID = 0x1000
IMPORTED = 0x80000000
SET_OFFSET, SET_CHUNK, OPEN, CLOSE, SET_FILE, ADD_LINE, ADD_LINE_AND_OPEN, WHOLE_RANGE = 1, 2, 3, 4, 5, 6, 11, 12


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def padded(data, unit=4):
    return data + bytes(-len(data) % unit)


def text(name):
    return (name if isinstance(name, bytes) else name.encode()) + b"\0"


def record(kind, data):
    data = padded(data)
    return struct.pack("<HH", len(data) + 2, kind) + data


@dataclass
class Scope:
    kind: int
    fields: bytes
    children: tuple = ()
    closer: int = 6


def procedure(name, offset, size, *children, kind=0x1110):
    return Scope(kind, words(0, size, 0, 0, 0, offset) + struct.pack("<HB", 1, 0) + text(name), children)


def thunk(name, offset, size):
    return Scope(0x1102, words(0, offset) + struct.pack("<HHB", 1, size, 0) + text(name))


def separated(offset, size, parent_offset):
    return Scope(0x1132, words(size, 0, offset, parent_offset) + struct.pack("<HH", 1, 1))


def block(*children):
    return Scope(0x1103, words(0, 0) + struct.pack("<HB", 1, 0), children)


def packed(value):
    if value < 0x80:
        return bytes([value])
    return struct.pack(">H", value | 0x8000) if value < 0x4000 else struct.pack(">I", value | 0xC0000000)


def signed(value):
    return abs(value) << 1 | (value < 0)


def site(inlinee, annotations, *children, counts_calls=False):
    fields = words(inlinee) + (words(1) if counts_calls else b"") + b"".join(map(packed, annotations))
    return Scope(0x115D if counts_calls else 0x114D, fields, children, 0x114E)


def append_scope(out, scope, parent=0):
    start = len(out)
    out += record(scope.kind, words(parent, 0) + scope.fields)
    for child in scope.children:
        append_scope(out, child, start)
    out[start + 8 : start + 12] = words(len(out))
    out += record(scope.closer, b"")


def subsection(kind, data):
    return words(kind, len(data)) + padded(data)


def lines(offset, size, *blocks):
    """Each block is a file's id and a list of (offset, line)."""
    data = words(offset) + struct.pack("<HH", 1, 0) + words(size)
    for file_id, entries in blocks:
        data += words(file_id, len(entries), 12 + 8 * len(entries))
        data += b"".join(words(at, line | 0x80000000) for at, line in entries)
    return subsection(0xF2, data)


def inlinees(*entries):
    """Each entry is an id, a file's id and a line."""
    return subsection(0xF6, words(0) + b"".join(words(*entry) for entry in entries))


def function_id(name, scope=0):
    return record(0x1601, words(scope, 0) + text(name))


def method_id(name, class_index):
    return record(0x1602, words(class_index, 0) + text(name))


def string_id(string, pieces=0):
    return record(0x1605, words(pieces) + text(string))


def class_type(name, kind=0x1504, fixed=16):
    return record(kind, bytes(fixed) + struct.pack("<HI", 0x8004, 100000) + text(name))


@dataclass
class Compiland:
    name: str
    ranges: list
    scopes: list = field(default_factory=list)
    subsections: bytes = b""


@dataclass
class Pdb:
    compilands: list = field(default_factory=list)
    publics: list = field(default_factory=list)  # (offset, name) in section 1, or (offset, name, section)
    ids: list = field(default_factory=list)
    types: list = field(default_factory=list)
    sections: tuple = ((CODE, 0x10000, True), (0x20000, 0x1000, False))
    original_sections: tuple = ()
    section_map: tuple = ()  # (size, is_code)
    omap: tuple = ()
    guid: uuid.UUID = GUID
    age: int = 1
    info_age: int = 1
    machine: int = 0x8664
    features: tuple = (20140508,)
    strings: bytes = b"\0"

    def string(self, name):
        self.strings += text(name)
        return len(self.strings) - len(text(name))

    def files(self, *names):
        """Their ids are 0, 8, 16 and so on."""
        return subsection(0xF4, b"".join(words(self.string(name), 0) for name in names))

    def streams(self):
        info = words(20000404, 0, self.info_age) + self.guid.bytes_le + words(7) + text("/names")
        info += words(1, 1, 1, 1, 0, 0, 5, 0, *self.features)
        records, addresses = b"", []
        for offset, name, section in sorted(((*p, 1)[:3] for p in self.publics), key=lambda p: (p[2], p[0])):
            addresses.append(len(records))
            records += record(0x110E, words(2, offset) + struct.pack("<H", section) + text(name))
        streams = [b"", info, type_stream(self.types), b"", type_stream(self.ids)]
        streams += [words(0xEFFEEFFE, 1, len(self.strings)) + self.strings]
        streams += [words(0, 4 * len(addresses), 0, 0, 0, 0, 0, *addresses), records]
        streams += [section_headers(self.sections), section_headers(self.original_sections)]
        streams += [b"".join(words(*pair) for pair in self.omap)]
        listing, contributions = b"", words(0xF12EBA2D)
        for number, compiland in enumerate(self.compilands):
            symbols = bytearray(words(4))
            for scope in compiland.scopes:
                append_scope(symbols, scope)
            header = bytes(34) + struct.pack("<HIII", len(streams), len(symbols), 0, len(compiland.subsections))
            listing += padded(header + bytes(16) + text(compiland.name) + text(""))
            contributions += b"".join(words(1, offset, size, 0, number, 0, 0) for offset, size in compiland.ranges)
            streams.append(bytes(symbols) + compiland.subsections)
        debug = struct.pack("<11H", *({3: 10, 5: 8, 10: 9}.get(slot, 0xFFFF) for slot in range(11)))
        mapped = struct.pack("<2H", *[len(self.section_map)] * 2) if self.section_map else b""
        for number, (size, is_code) in enumerate(self.section_map, 1):
            mapped += struct.pack("<6H2I", 0x109 | is_code << 2, 0, 0, number, 0xFFFF, 0xFFFF, 0, size)
        header = words(0xFFFFFFFF, 19990903, self.age, 0xFFFF, 6, 7, len(listing), len(contributions), len(mapped), 0, 0, 0)
        header += words(len(debug), 0, self.machine << 16, 0)
        streams[3] = header + listing + contributions + mapped + debug
        return streams

    def write(self, path, **layout):
        write_container(path, self.streams(), **layout)


def type_stream(records):
    data = b"".join(records)
    return words(20040203, 56, FIRST_ID, FIRST_ID + len(records), len(data), 0xFFFFFFFF) + bytes(32) + data


def section_headers(sections):
    return b"".join(bytes(8) + words(size, rva, 0, 0, 0, 0, 0, is_code << 29) for rva, size, is_code in sections)


@dataclass
class Hole:
    """A stream of zeros that takes no space on disk."""

    size: int

    def __len__(self):
        return self.size


def write_container(path, streams, block_size=512, first_block=3, backwards=False):
    """A high `first_block` makes a sparse file."""
    with open(path, "wb") as file:
        free = first_block

        def place(data):
            nonlocal free
            starts = range(0, len(data), block_size)
            numbers = range(free, free + len(starts))[:: -1 if backwards else 1]
            free += len(starts)
            for number, at in () if isinstance(data, Hole) else zip(numbers, starts):
                file.seek(number * block_size)
                file.write(padded(data[at : at + block_size], block_size))
            return words(*numbers)

        directory = words(len(streams), *map(len, streams)) + b"".join(map(place, streams))
        block_map = place(place(directory))
        file.seek(0)
        file.write(b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0" + words(block_size, 1, free, len(directory), 0) + block_map)


def simple(function="work", **settings):
    """One function, on the first 16 bytes of code."""
    return Pdb([Compiland("a.obj", [(0, 16)], [procedure(function, 0, 16)])], **settings)


def as_ngen_writes():
    """No section headers. Data is at 0x1000, code at 0x3000, and the image ends at 0x4000."""
    publics = [(0, "data", 1), (0, "System.A.First()", 2), (0x20, "System.A.Second()", 2)]
    return Pdb(publics=publics, sections=(), section_map=((0x1004, False), (0x40, True)))


def managed(methods, shares_address=False):
    """Each method is a list of (IL offset, file, line), and the first has the token 0x06000001."""
    pdb = Pdb(sections=())
    files = sorted({file for points in methods for _, file, _ in points})
    scopes, tables = [], b""
    for number, points in enumerate(methods):
        address = 0 if shares_address else number << 16
        fields = words(0, 1 << 16, 0, 0, 0x06000001 + number, address) + struct.pack("<HBH", 1, 0, 0) + text("M")
        blocks = [(8 * index, [(at, line) for at, own, line in points if own == file]) for index, file in enumerate(files)]
        if points:
            scopes.append(Scope(0x112A, fields, (block(),)))
            tables += lines(address, 1 << 16, *blocks)
    pdb.compilands = [Compiland("Empty", []), Compiland("Program", [], scopes, tables + pdb.files(*files))]
    return pdb


def as_msvc_writes():
    """Inline sites across compilands, and a function with a cold part."""
    pdb = Pdb(publics=[(0, "?hot@@YAXXZ"), (0x400, "?other@ns@@YAXXZ")])
    pdb.types = [class_type("ns::Box<a::b>"), class_type("Newer", 0x1608, 18)]
    pdb.ids = [
        string_id("outer::"),
        record(0x1604, words(1, FIRST_ID)),
        string_id("?A0x1234abcd", FIRST_ID + 1),
        function_id("helper", FIRST_ID + 2),
        method_id("{dtor}", FIRST_ID),
        method_id("{ctor}", FIRST_ID + 1),
    ]
    helper, destructor, constructor = FIRST_ID + 3, FIRST_ID + 4, IMPORTED | 1 << 20 | 1
    in_helper = [WHOLE_RANGE, 4, 0x10, ADD_LINE, signed(2), SET_FILE, 0, WHOLE_RANGE, 4, 0x200]
    in_helper += [SET_CHUNK, 1, ADD_LINE_AND_OPEN, signed(-1) << 4 | 2, CLOSE, 2]
    hot = procedure(
        "hot",
        0,
        0x300,
        block(site(helper, in_helper, site(destructor, [OPEN, 0x12, CLOSE, 6], counts_calls=True))),
        site(constructor, [SET_OFFSET, 0x20, OPEN, 0, CLOSE, 1]),
        site(FIRST_ID + 99, [OPEN, 0x30, CLOSE, 1]),
        kind=0x1147,
    )
    tables = lines(0, 0x300, (0, [(0, 9), (0, 10), (0x40, 0xFEEFEE)]), (8, [(0x20, 70)]), (0, [(0x200, 11)]))
    tables += lines(0x800, 8, (0, [(0, 19)])) + pdb.files("C:\\src\\hot.cpp", "C:\\src\\box.h")
    tables += inlinees((helper, 8, 100), (destructor, 8, 200), (constructor, 8, 300))
    imports = words(pdb.string("none.obj"), 0, pdb.string("C:\\OBJ\\B.obj"), 2, 0x80001000, 0x80001001)
    pdb.compilands = [
        Compiland("a.obj", [(0x800, 8), (0, 0x300)], [hot, separated(0x800, 8, 0)], tables + subsection(0xF7, imports)),
        Compiland("c:\\obj\\b.obj", [(0x400, 16)], [], subsection(0xF8, words(0x80001001, FIRST_ID + 5))),
    ]
    return pdb
