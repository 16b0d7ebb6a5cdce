#!/usr/bin/env python3
"""Measure etwperf against the targets in bench/targets.py, or measure one command.

  ./dev bench 'instructions/*' time/two-threads
  ./dev bench instructions/info --peer 'other-reader {}'
  ./dev bench --command 'etwperf counters {sim-counted.etl} --by thread' --count

Exits with 1 if a target is missed or a command fails.
"""
import argparse
import json
import math
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from inputs import Missing, Places, path_of, remove_made
from measure import Command, Failed, Run, count_allocations, count_instructions, run, time_in_turns
from targets import TARGETS, Target

ROOT = Path(__file__).resolve().parent.parent
INPUT = re.compile(r"\{([\w-]+\.[\w.]+)\}")


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    limit: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        shown = f"{self.value:12,.{2 if self.value < 10 else 1}f} {self.unit}"
        if self.limit is None:
            return shown
        return f"{shown:<54} {'MISSED' if self.is_missed else 'met':>6}: at most {self.limit:.3g}"


def expand(line: str, places: Places) -> Command:
    program, *rest = (INPUT.sub(lambda m: str(path_of(places, m[1])), word) for word in shlex.split(line))
    ours = places.programs / program
    return [str(ours if ours.exists() else Path(program).resolve() if "/" in program else program), *rest]


def first_input(target: Target) -> str:
    found = INPUT.search(target.command)
    if not found:
        raise Failed(f"'{target.command}' names no input, as in {{sim-counted.etl}}")
    return found[0]


def records_in(target: Target, places: Places) -> int:
    info = run(expand(f"etwperf info {first_input(target)} --format json", places), places.work, keep_output=True)
    return int(json.loads(info)["tables"]["trace"][0]["records"])


def instruction_figures(target: Target, commands: dict[str, Command], places: Places) -> Iterator[Figure]:
    counts = {who: count_instructions(command, places.work,
                                      places.work / f"{target.name.replace('/', '-')}.{who}.callgrind")
              for who, command in commands.items()}
    own = counts.pop("own")
    yield Figure(own / 1e6, "M instructions", target.instructions and target.instructions / 1e6)
    if target.instructions_per_record:
        yield Figure(own / records_in(target, places), "instructions a record", target.instructions_per_record)
    for who, count in counts.items():
        yield Figure(own / count, f"x the {who}'s {count / 1e6:,.1f} M instructions")


def time_figures(target: Target, runs: dict[str, Run]) -> Iterator[Figure]:
    own = runs["own"]
    yield Figure(own.wall_s, f"s, with {own.cpu_s:.2f} s of CPU time", target.seconds)
    yield Figure(own.resident_mb, "MB resident", target.resident_mb)
    for who in sorted(runs.keys() - {"own"}):
        other, is_baseline = runs[who], who == "baseline"
        yield Figure(own.wall_s / other.wall_s, f"x the {who}'s {other.wall_s:.3f} s",
                     target.time_ratio if is_baseline else None)
        if target.memory_ratio or not is_baseline:
            yield Figure(own.resident_mb / other.resident_mb, f"x the {who}'s {other.resident_mb:.1f} MB",
                         target.memory_ratio if is_baseline else None)


def total_figures(target: Target, command: Command, truth: Path, places: Places) -> Iterator[Figure]:
    """Counts must be equal, and times must be so to the generator's last decimal."""
    rows = [json.loads(line) for line in run(command, places.work, keep_output=True).splitlines()]
    true_totals = json.loads(truth.read_text(encoding="utf-8"))
    for total in target.totals:
        key, _, column = total.partition("=")
        values = [1 if column == "ROWS" else row.get(column or key) or 0 for row in rows]
        found = sum(values) if isinstance(true_totals[key], int) else round(math.fsum(values), 7)
        yield Figure(abs(found - true_totals[key]), f"between {key} {found:,} and the true {true_totals[key]:,}", 0)


def measure(target: Target, places: Places, args: argparse.Namespace) -> Iterator[Figure]:
    peer = args.peer and (args.peer.replace("{}", first_input(target)) if "{}" in args.peer else args.peer)
    lines = {"own": target.command, "baseline": target.baseline, "peer": peer}
    commands = {who: expand(line, places) for who, line in lines.items() if line}
    if target.truth:
        yield from total_figures(target, commands["own"], path_of(places, target.truth.strip("{}")), places)
        return
    if target.extra_allocations is not None:
        own, baseline = (count_allocations(commands[who], places.work) for who in ("own", "baseline"))
        yield Figure(own - baseline, f"allocations beyond the baseline's {baseline}", target.extra_allocations)
        return
    # The least of several times is that of a run with the input in the cache. Memory alone needs one run.
    rounds = args.rounds if len(commands) > 1 or args.command or target.seconds else 1
    yield from time_figures(target, dict(zip(commands, time_in_turns(list(commands.values()), places.work, rounds))))
    if target.output_mb:
        output = places.work / commands["own"][commands["own"].index("-o") + 1]
        yield Figure(output.stat().st_size / 1e6, "MB written", target.output_mb)
    if args.count or target.instructions or target.instructions_per_record:
        yield from instruction_figures(target, commands, places)


def report(target: Target, places: Places, args: argparse.Namespace) -> str:
    """Returns "passed", "failed" or "skipped"."""
    print(f"{target.name}: {target.command}" + (f"\n  baseline: {target.baseline}" if target.baseline else ""), flush=True)
    try:
        figures = list(measure(target, places, args))
    except (Missing, Failed) as error:
        outcome = "skipped" if isinstance(error, Missing) else "failed"
        print(f"  {outcome}: {error}")
        return outcome
    print(*figures, sep="\n", flush=True)
    return "failed" if any(figure.is_missed for figure in figures) else "passed"


def parse_arguments() -> tuple[argparse.Namespace, list[Target]]:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", metavar="TARGET", help="a name or pattern; by default all")
    parser.add_argument("--list", action="store_true", help="only list the targets")
    parser.add_argument("--command", help="measure this in place of the targets")
    parser.add_argument("--peer", help="another command to measure side by side, with {} for the input")
    parser.add_argument("--count", action="store_true", help="count instructions even where no target asks")
    parser.add_argument("--rounds", type=int, default=5, help="how often to run what is timed (5)")
    parser.add_argument("--huge", action="store_true", help="include the targets on 10 GB traces")
    parser.add_argument("--keep", action="store_true", help="keep the long traces for the next run")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/release/bin", help="the folder of the programs")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared",
                        help="the folder with traces/ and conformance/ (../shared)")
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench", help="the folder to work in (build/bench)")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.command:
        return args, [Target("command", args.command)]
    offered = [target for target in TARGETS if args.huge or args.list or not target.is_huge]
    for pattern in args.patterns:
        if not any(fnmatch(target.name, pattern) for target in offered):
            parser.error(f"no target matches '{pattern}'; --list shows them, and huge/* needs --huge")
    return args, [target for target in offered if any(fnmatch(target.name, p) for p in args.patterns or ["*"])]


def main() -> int:
    args, targets = parse_arguments()
    if args.list:
        print(*(f"{target.name:<30}{target.command}" for target in targets), sep="\n")
        return 0
    places = Places(args.bin.resolve(), args.shared.resolve(), args.work.resolve())
    places.work.mkdir(parents=True, exist_ok=True)
    try:
        outcomes = [report(target, places, args) for target in targets]
    finally:
        if not args.keep:
            remove_made(places)
    print(", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("passed", "failed", "skipped")))
    return 1 if "failed" in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
