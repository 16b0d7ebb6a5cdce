"""Simulated traces of .NET code, through tool_dotnet_trace."""

import json
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pdb_writer import GUID
from symbols import run

NO_MAPPING, PROLOG, EPILOG = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
FIRST_TOKEN = 0x06000001
JIT = 0x100000
Record = Sequence[object]


def module(name: str = "app", guid: uuid.UUID = GUID, age: int = 1) -> Record:
    return ("module", 1, f"C:\\bin\\{name}.dll", f"C:\\obj\\{name}.pdb", guid, age)


def method(address: int = JIT, phase: str = "load", tid: int = 8, token: int = FIRST_TOKEN, size: int = 0x100, name: str = "Run") -> Record:
    """All bodies of a method have its token for their id."""
    return ("method", phase, tid, token, 1, address, size, token, name)


def il_map(*pairs: tuple[int, int], phase: str = "load", tid: int = 8, token: int = FIRST_TOKEN) -> Record:
    """Each pair is an offset in the IL and one in the code."""
    return ("map", phase, tid, token, *(offset for pair in pairs for offset in pair))


def write_trace(programs: Path, path: Path, records: Iterable[Record]) -> Path:
    run(programs / "tool_dotnet_trace", path, input="".join("\t".join(map(str, record)) + "\n" for record in records))
    return path


def probes(places: Sequence[tuple[int, int]]) -> Iterable[Record]:
    """For each token and IL offset, a sample in a body of its own. That is named after its index."""
    for number, (token, offset) in enumerate(places):
        yield method(JIT + number, token=token, size=1, name=str(number))
        yield il_map((offset, 0), token=token)
        yield ("sample", JIT + number)


def ask(programs: Path, command: str, trace: Path, *words: object) -> Any:
    return json.loads(run(programs / "etwperf", command, trace, "--symbols", trace.parent, "--format", "json", *words))


def probed_lines(result: Any) -> list[tuple[str | None, int | None]]:
    rows = sorted(result["tables"]["profile"], key=lambda row: int(row["function"]))
    return [(row["file"], row["line"]) for row in rows]
