"""Writes the seeds of one kind of symbol file into the folder that FUZZ_SEEDS names."""

import os
import re
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "support"))

import pdb_writer as w
from msfz_writer import DEFLATE, STORED, ZSTD, compressed
from portable_pdb_writer import HIDDEN, Point, assembly_with, portable_pdb
from symbols import SAMPLE_SOURCES, SYM, TARGETS, build, build_for_mingw, mangled_cases, run
from vspx_writer import symbols_bin

METHODS: list[list[Point]] = [[(0, "C:\\a.cs", 10), (5, "C:\\a.cs", HIDDEN), (41, "b.cs", 70000), (200, "C:\\a.cs", 9)], [], [(3, "b.cs", 5)]]


def pdb(scratch):
    stripped = w.Compiland("a.obj", [(0, 0x900)], [w.separated(0x800, 8, 0), w.thunk("_t@4", 0x10, 4)])
    moved = w.Pdb([stripped], [(0, "_f@8"), (0, "?g@@YAXXZ")], omap=((0x1000, 0x1010), (0x1010, 0x1000)), machine=0x14C)
    for seed in (w.as_msvc_writes(), w.as_ngen_writes(), w.managed(METHODS), w.managed(METHODS, True), moved):
        seed.write(scratch / "seed")
        yield (scratch / "seed").read_bytes()
    yield build(scratch, sources=SAMPLE_SOURCES[:1]).with_suffix(".pdb").read_bytes()


def msfz(scratch):
    streams = w.as_msvc_writes().streams()
    return (compressed(streams, method, size) for method in (STORED, ZSTD, DEFLATE) for size in (100, 4000))


def managed(scratch):
    saved = symbols_bin(4, 0x400000, 0x4000, [(0x1000, "f", "a.c"), (0x1010, "g", None)], {0x1004: 0x1000, 0x1014: 0x1010}, {0x1004: 7})
    return portable_pdb(METHODS), portable_pdb(METHODS, wide=True), assembly_with(portable_pdb(METHODS)), saved


def pe(scratch):
    for machine in TARGETS:
        yield build(scratch, machine, SAMPLE_SOURCES[:1]).read_bytes()
        yield build_for_mingw(scratch, machine).read_bytes()


def breakpad(scratch):
    return SYM.encode(), SYM.encode("utf-16")


def demangle(scratch):
    publics = run("llvm-pdbutil-19", "dump", "-publics", build(scratch).with_suffix(".pdb"))
    listed = run("llvm-nm-19", "--format=just-symbols", build_for_mingw(scratch)).split()
    return (name.encode() for name in (*re.findall(r"`(.*)`", publics), *listed, *mangled_cases()))


with tempfile.TemporaryDirectory() as folder:
    make = {kind.__name__: kind for kind in (pdb, managed, msfz, pe, breakpad, demangle)}[sys.argv[1]]
    for number, content in enumerate(make(Path(folder))):
        Path(os.environ["FUZZ_SEEDS"], f"seed-{sys.argv[1]}-{number}").write_bytes(content)
