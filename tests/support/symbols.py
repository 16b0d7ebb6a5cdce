"""Running tool_symbolize, and building Windows binaries with their PDBs."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from pdb_writer import CODE, GUID

ROOT = Path(__file__).resolve().parents[2]
KEY = GUID.hex.upper() + "1"
TARGETS = {"x64": "x86_64", "x86": "i686", "arm64": "aarch64"}
SAMPLE_SOURCES = [ROOT / "tests/symbols/sample.cpp", ROOT / "tests/symbols/names.cpp"]
SYM = f"""MODULE windows x86_64 {KEY} app.pdb
INFO CODE_ID 5F0000003000 app.dll
FILE 0 C:\\my src\\app.cpp
FILE 7 C:\\my src\\box.h
INLINE_ORIGIN 0 ns::Box<int>::get() const
INLINE_ORIGIN 3 clamp(int, int)
FUNC m 1000 20 0 static int ns::work(char (*)(int))
INLINE 0 11 0 0 1004 8 1018 2
INLINE 1 52 7 3 1008 4
1000 4 10 0
1004 4 51 7
1008 4 91 7
100c c 12 0
1018 2 53 7
PUBLIC 1040 0 exported
FUNC 1060 4 0 Box::operator()(int)
STACK CFI INIT 1000 20 .cfa: $rsp 8 +
"""


def module(pdb="C:\\out\\app.pdb", path="C:\\bin\\app.dll", guid=GUID, age=1, size=0, timestamp=0, checksum=0):
    return f"{path}|{size}|{timestamp}|{checksum}|{pdb}|{guid}|{age}"


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        raise AssertionError(f"{command[0]} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def build(folder, machine="x64", sources=SAMPLE_SOURCES, name="app", compiling=(), linking=()):
    """Gives the path of the DLL. No source needs a Windows SDK, and nothing is ever run."""
    folder.mkdir(parents=True, exist_ok=True)
    flags = [f"--target={TARGETS[machine]}-pc-windows-msvc", "-O2", "-g", "-gcodeview", "-ffunction-sections"]
    flags += ["-fno-exceptions", "-fno-rtti", "-fno-stack-protector", "-fno-threadsafe-statics", "-w", *(compiling or ["-std=c++20"])]
    run("clang-19", *flags, "-c", *sources, cwd=folder)
    flags = ["/dll", "/noentry", "/nodefaultlib", "/force:unresolved", "/debug", "/pdbaltpath:%_PDB%", *linking]
    run("lld-link-19", *flags, f"/out:{name}.dll", *(source.stem + ".o" for source in sources), cwd=folder)
    return folder / f"{name}.dll"


def build_for_mingw(folder, machine="x64", *flags):
    """Gives the path of a DLL of C++ with Itanium names, which has a symbol table and no PDB."""
    options = [f"--target={TARGETS[machine]}-w64-mingw32", "-O2", "-w", "-fno-exceptions", "-fno-rtti", "-std=c++20"]
    run("clang-19", *options, *flags, "-c", SAMPLE_SOURCES[0], cwd=folder)
    emulation = {"x64": "i386pep", "x86": "i386pe", "arm64": "arm64pe"}[machine]
    run("ld.lld-19", "-m", emulation, "--shared", "--Xlink=-noentry", "sample.o", "-o", "app.dll", cwd=folder)
    return folder / "app.dll"


def mangled_cases():
    """Maps each name in tests/symbols/mangled.tsv to what it gives."""
    lines = (ROOT / "tests/symbols/mangled.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def code_range(dll):
    found = re.search(r"\.text.*?VirtualSize: (\w+)\s+VirtualAddress: (\w+)", run("llvm-readobj-19", "-S", dll), re.S)
    return range(int(found[2], 16), int(found[2], 16) + int(found[1], 16))


def llvm_frames(dll, addresses, names="short", *options):
    options = ("--relative-address", "--inlines", f"--functions={names}", "--output-style=JSON", *options)
    output = run("llvm-symbolizer-19", f"--obj={dll}", *options, input="".join(f"{rva:#x}\n" for rva in addresses))
    for rva, line in zip(addresses, output.splitlines(), strict=True):
        frames = json.loads(line)["Symbol"]
        yield rva, [(f["FunctionName"], f["FileName"] if f["Line"] else "", f["Line"]) for f in frames]


class Answer:
    """What one run said. `state`, `file` and `detail` are those of the last module."""

    def __init__(self, output):
        self.frames = defaultdict(list)  # An RVA to (function, file, line), innermost first.
        self.states, self.warnings, self.progress = [], [], []
        for kind, *fields in (line.split("\t") for line in output.split("\n")[:-1]):
            if kind == "frame":
                self.frames[int(fields[0], 16)].append((fields[1], fields[2], int(fields[3])))
            elif kind == "module":
                self.state, self.file, self.detail, self.key = fields
                self.states.append(self.state)
            else:
                (self.warnings if kind == "warning" else self.progress).append(fields)
        self.codes = [code for code, _ in self.warnings]

    def function(self, rva=CODE):
        return self.frames[rva][-1][0] if self.frames.get(rva) else None


class SymbolsTest(unittest.TestCase):
    """Each test has a `folder` of its own, which is also where symbols are looked for unless it says otherwise."""

    programs = Path()

    @classmethod
    def under_wine(cls):
        return (cls.programs / "tool_symbolize.exe").exists()

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.cache = self.folder / "default cache"
        self.environment = {k: v for k, v in os.environ.items() if not re.search("^_NT_|_proxy$", k, re.I)}

    def tool(self):
        return ["wine", self.programs / "tool_symbolize.exe"] if self.under_wine() else [self.programs / "tool_symbolize"]

    def path(self, relative):
        path = self.folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write_trace(self, dll, stacks):
        """Each stack is a source's number, then RVAs from the innermost."""
        self.path("stacks").write_text("".join(" ".join(f"{word:x}" for word in stack) + "\n" for stack in stacks))
        run(self.programs / "bench_samples", dll, self.folder / "stacks", self.folder / "t.etl")
        return self.folder / "t.etl"

    def ask(self, *modules, at=(CODE,), **options):
        options = {"symbols": self.folder, "cache": self.cache, **options}
        words = [word for name, value in options.items() if value is not None for word in (f"--{name}", value)]
        addresses = "".join(f"{rva:x}\n" for rva in sorted(at))
        return Answer(run(*self.tool(), *words, *(modules or [module()]), input=addresses, env=self.environment))


def main():
    SymbolsTest.programs = Path(sys.argv.pop(1)).resolve()
    unittest.main()
