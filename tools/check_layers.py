#!/usr/bin/env python3
"""Check that the given C files include only what their layer may, and that only src/os knows the system."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder of src/ may include, besides itself, base and the public headers.
MAY_INCLUDE = {
    "base": "",
    "os": "",
    "pmu": "",
    "etl": "os",
    "events": "etl",
    "symbols": "os etl",
    "model": "etl events symbols",
    "wperf": "os pmu events",
    "result": "os pmu",
    "output": "os result",
    "query": "os pmu etl events symbols model wperf result",
    "analysis": "os pmu etl events symbols model wperf result query",
    "compare": "os pmu result query analysis",
    "record": "os pmu etl events symbols",
    "measure": "os pmu etl events result output query analysis record",
    "simulate": "os etl events symbols",
    "api": "os etl events result output query analysis compare record measure",
    "cli": "os pmu symbols result output query analysis compare record measure simulate api",
}
# These choose how to spell a hint or an export for each compiler.
MAY_ASK_FOR_THE_SYSTEM = {"src/base/compiler.h", "include/etwperf/error.h"}

INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"')
SYSTEM_HEADER = re.compile(r"\s*#\s*include\s*<(windows|unistd|fcntl|dirent|dlfcn|pthread|io|sys/\w+|linux/\w+)\.h>")
SYSTEM_TEST = re.compile(r"\s*#\s*(if|elif).*\b(_WIN32|_WIN64|__linux__|__APPLE__)\b")


def problem_with_include(path: Path, layer: str, header: str) -> str | None:
    target = header.split("/")[0]
    if target == "etwperf":
        return None
    if target not in MAY_INCLUDE or ".." in header:
        return f'"{header}" must start with its folder, as in "base/error.h"'
    if layer == "etwperf" or target not in (layer, "base", *MAY_INCLUDE[layer].split()):
        return f"{layer} may not include {target}"
    if layer == target == "analysis" and header.split("/")[1] not in (path.parts[2], "registry.h"):
        return "no analysis may include another; what they share belongs in src/query"
    if layer != "os" and header.startswith(("os/posix/", "os/windows/")):
        return f'"{header}" is for one system, and private to src/os'
    return None


def problems(path: Path) -> Iterator[str]:
    layer = path.parts[1] if path.parts[0] == "src" else "etwperf"
    if layer != "etwperf" and layer not in MAY_INCLUDE:
        yield f"{path}:1: {layer} is not one of the layers in tools/check_layers.py"
        return
    portable = layer != "os" and path.parts[0] != "examples" and path.as_posix() not in MAY_ASK_FOR_THE_SYSTEM
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        if include and (problem := problem_with_include(path, layer, include[1])):
            yield f"{path}:{number}: {problem}"
        elif portable and (SYSTEM_HEADER.match(line) or SYSTEM_TEST.match(line)):
            yield f"{path}:{number}: what differs between systems belongs in src/os"


def main(paths: list[str]) -> int:
    found = [problem for path in paths for problem in problems(Path(path))]
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
