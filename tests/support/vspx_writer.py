"""Writes a symbols.bin as Visual Studio does, with .NET's BinaryFormatter (MS-NRBF)."""

import struct
from collections.abc import Mapping, Sequence

from pdb_writer import words

Value = int | str | None | Sequence["Value"] | Mapping[str, "Value"]
Function = tuple[int, str, str | None]  # Its start, its name and its file.


def counted(text: str) -> bytes:
    data = text.encode()
    return (bytes([len(data)]) if len(data) < 0x80 else bytes([len(data) & 0x7F | 0x80, len(data) >> 7])) + data


def serialized(root: Value) -> bytes:
    """Numbers are written in place, as are the objects in an array. Any other object or array is a reference."""
    waiting: list[tuple[int, Value]] = [(1, root)]
    classes: dict[tuple[tuple[str, bool], ...], int] = {}
    last_id = 2

    def inner(value: Value, in_place: bool) -> bytes:
        nonlocal last_id
        if value is None:
            return b"\x0a"
        if isinstance(value, int):
            return struct.pack("<Q", value)
        last_id += 1
        if in_place or isinstance(value, str):
            return record(last_id, value)
        waiting.append((last_id, value))
        return b"\x09" + struct.pack("<I", last_id)

    def record(number: int, value: Value) -> bytes:
        head = struct.pack("<I", number)
        if isinstance(value, str):
            return b"\x06" + head + counted(value)
        if isinstance(value, Sequence):
            items = b"".join(inner(item, True) for item in value)
            return b"\x07" + head + struct.pack("<BIIB", 0, 1, len(value) + 3, 3) + counted("Item") + items + b"\x0d\x03"
        assert isinstance(value, Mapping)
        shape = tuple((name, isinstance(member, int)) for name, member in value.items())
        if shape in classes:
            head = b"\x01" + head + words(classes[shape])
        else:
            classes[shape] = number
            head = b"\x05" + head + counted("Class") + words(len(shape)) + b"".join(counted(name) for name, _ in shape)
            head += bytes(0 if is_number else 4 for _, is_number in shape)
            head += b"".join(b"\x10" if is_number else counted("Other") + words(2) for _, is_number in shape) + words(2)
        return head + b"".join(inner(member, False) for member in value.values())

    out = b"\0" + struct.pack("<4i", 1, -1, 1, 0) + b"\x0c" + struct.pack("<I", 2) + counted("Library")
    while waiting:
        out += record(*waiting.pop(0))
    return out + b"\x0b"


def dictionary(pairs: Sequence[tuple[Value, Value]]) -> Value:
    return {"Version": 1, "KeyValuePairs": [{"key": key, "value": value} for key, value in pairs]} if pairs else {"Version": 0}


def symbols_bin(pid: int, base: int, size: int, functions: Sequence[Function], starts: Mapping[int, int], lines: Mapping[int, int]) -> bytes:
    """It has one module. `starts` leads from each address to the start of its function."""
    place = {"<AddressBase>k__BackingField": base, "<ObjectSize>k__BackingField": size}
    names = {
        "_nearestSymbols": dictionary(list(starts.items())),
        "_functionNames": dictionary([(start, index) for index, (start, _, _) in enumerate(functions)]),
        "_sourceFileInfos": dictionary([(start, {"<backing_store>FileName": file} if file else None) for start, _, file in functions]),
        "_lineNumbers": dictionary(list(lines.items())),
    }
    process = {"_nativeModules": dictionary([(place, names)]), "_managedModules": dictionary([])}
    strings = {"_strings": {"_items": [name for _, name, _ in functions]}}
    return serialized({"_processes": dictionary([(pid, process)]), "_cachedStrings": strings})
