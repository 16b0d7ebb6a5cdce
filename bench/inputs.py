"""The files that are measured on. Each is made on first use and kept in the work folder."""
import os
import shlex
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import big_pdb
from measure import Failed, run
from targets import SCENES


class Missing(Exception):
    """The real traces are not at hand."""


@dataclass(frozen=True)
class Places:
    programs: Path
    shared: Path  # Holds traces/, and in conformance/ the tools that make long ones.
    work: Path


Maker = Callable[[Places, Path], None]


def real(places: Places, name: str) -> Path:
    path = places.shared / "traces" / name
    if not path.exists():
        raise Missing(f"there is no {path}")
    return path


def stretched(source: str, times: int) -> Maker:
    def make(places: Places, out: Path) -> None:
        run([str(places.shared / "conformance/stretch"), str(real(places, source)), str(times), str(out)], places.work)
    return make


def zipped(source: str) -> Maker:
    def make(places: Places, out: Path) -> None:
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(path_of(places, source), source)
    return make


def written_by(program: str, *arguments: str, source: str = "") -> Maker:
    """Runs the program of bench/PROGRAM.c with the arguments, then the source's path if any, then the new file's."""
    def make(places: Places, out: Path) -> None:
        sources = [str(path_of(places, source))] if source else []
        run([str(places.programs / f"bench_{program}"), *arguments, *sources, str(out)], places.work)
    return make


def left_by(source: str) -> Maker:
    """For a file that is made along with `source`."""
    def make(places: Places, out: Path) -> None:
        made = path_of(places, source).with_suffix(out.suffix)
        made.rename(out)
    return make


def compile_busy_machine(places: Places, out: Path) -> None:
    source = places.shared / "conformance/busy_machine.c"
    if not source.exists():
        raise Missing(f"there is no {source}")
    run([*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-O2", str(source), "-o", str(out)], places.work)


def busy_machine(scene: str, scale: int) -> dict[str, Maker]:
    """A simulated trace in which little repeats, the folder of its symbols, and its true totals."""
    name = f"{scene}-{scale}"

    def make(places: Places, out: Path) -> None:
        generator = path_of(places, "busy_machine")
        symbols = out.with_name(f"{name}.symbols")
        symbols.mkdir(exist_ok=True)
        totals = run([str(generator), scene, str(scale), str(out), str(symbols)], places.work, keep_output=True)
        out.with_name(f"{name}.json").write_text(totals, encoding="utf-8")

    return {f"{name}.etl": make, f"{name}.symbols": left_by(f"{name}.etl"), f"{name}.json": left_by(f"{name}.etl")}


def wperf_timeline(cores: int, rounds: int) -> Maker:
    """A simulated `wperf stat -t -m ipc --json`, in wperf's own spelling."""
    def core_counts(core: int, cycles: int) -> str:
        rows = [("cycle", "fixed", "e", cycles), ("cpu_cycles", "0x11", "g0,ipc", cycles),
                ("inst_retired", "0x08", "g0,ipc", 2 * cycles), ("ld_spec", "0x70", "e", cycles // 3)]
        return f'{{\n"core_number":{core},"Performance_counter":[' + ",".join(
            f'{{"counter_value":{value},"event_name":"{name}","event_idx":"{index}","event_note":"{note}"}}'
            for name, index, note, value in rows) + "]}\n"

    metrics = ",".join(f'{{"core":"{core}","product_name":"neoverse-n1","metric_name":"ipc","value":"2.000",'
                       '"unit":"per cycle"}' for core in range(cores))

    def make(_places: Places, out: Path) -> None:
        with out.open("w", encoding="utf-8") as file:
            file.write(f'{{\n"count_duration": 1.00,\n"count_interval": 0.00,\n"count_timeline": {rounds},\n"timeline": [')
            for number in range(rounds):
                counts = ",".join(core_counts(core, 10**9 + 7919 * number + core) for core in range(cores))
                file.write(f'{"," if number else ""}\n{{"core": {{"Multiplexing": false, "Kernel_mode": false,\n'
                           f'"cores":[{counts}], "overall": {{}},\n'
                           f'"ts_metric": {{"Telemetry_Solution_Metrics":[{metrics}]}}}},\n"Time_elapsed": 1.01}}')
            file.write("]\n}")
    return make


# Any other name is that of a file in traces/.
MADE: dict[str, Maker] = {
    "slowppt-x35.etl": stretched("randomascii-slowppt.etl.zip", 35),
    "slowppt-x35.etl.zip": zipped("slowppt-x35.etl"),
    "slowppt-x350.etl": stretched("randomascii-slowppt.etl.zip", 350),
    "counted-x10.etl": stretched("sim-counted.etl", 10),
    "counted-x350.etl": stretched("sim-counted.etl", 350),
    "counted-x350-xpress.etl": written_by("compress", source="counted-x350.etl"),
    "counted-x3500.etl": stretched("sim-counted.etl", 3500),
    "big.etl": lambda places, out: big_pdb.make_trace(places.programs, out),
    "big.dll": left_by("big.etl"),
    "big.addresses": left_by("big.etl"),
    # CPUs, threads, distinct stacks.
    "churn.etl": written_by("churn", "256", "100000", "1000000"),
    "churn-half.etl": written_by("churn", "256", "50000", "500000"),
    "wperf-1000.json": wperf_timeline(80, 1000),
    "wperf-10000.json": wperf_timeline(80, 10000),
    "busy_machine": compile_busy_machine,
    **{name: make for scene in SCENES for scale in (1, 10) for name, make in busy_machine(scene, scale).items()},
}


def path_of(places: Places, name: str) -> Path:
    if name not in MADE:
        return real(places, name)
    path = places.work / "inputs" / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        partial = path.with_name(f"partial-{name}")
        try:
            MADE[name](places, partial)
            partial.rename(path)
        except OSError as error:
            raise Failed(f"cannot make {path}: {error}") from error
        finally:
            partial.unlink(missing_ok=True)
    return path


def remove_made(places: Places) -> None:
    shutil.rmtree(places.work / "inputs", ignore_errors=True)
