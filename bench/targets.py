"""What etwperf must achieve. In a command, {NAME.EXTENSION} stands for the path of an input: see inputs.py."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    command: str
    instructions: float | None = None  # This and the next two are upper limits.
    instructions_per_record: float | None = None
    resident_mb: float | None = None
    seconds: float | None = None  # Upper limit, for an input too small to measure against `cat`.
    output_mb: float | None = None  # Upper limit for the file that -o names.
    baseline: str | None = None  # A command to take turns with.
    time_ratio: float | None = None  # Upper limits, as multiples of the baseline's figure.
    memory_ratio: float | None = None
    extra_allocations: int | None = None  # Upper limit, beyond the baseline's.
    truth: str | None = None  # A JSON file of totals, which the sums of the columns in `totals` must equal.
    totals: tuple[str, ...] = ()  # Each is KEY or KEY=COLUMN. The command must write JSON Lines.
    is_huge: bool = False  # Needs 10 GB of disk, so it runs only with --huge.


NET452 = "{perfview-net452-x64.etl}"
SLOWPPT, SLOWPPT_ZIP, SLOWPPT_HUGE = "{slowppt-x35.etl}", "{slowppt-x35.etl.zip}", "{slowppt-x350.etl}"
COUNTED, COUNTED_XPRESS, COUNTED_HUGE = "{counted-x350.etl}", "{counted-x350-xpress.etl}", "{counted-x3500.etl}"

# Each command, and the megabytes that it may hold at any size of trace.
EVERY_COMMAND = {"info": 32, "dump": 32, "counters": 32, "profile": 32, "wakeups": 32, "timeline": 32, "report": 100}


def plain(command: str, trace: str) -> str:
    return f"etwperf {command} {trace}" + (" -o x.html" if command == "report" else "")


SCENES = ("build", "jit", "reload", "hour")

# Every command that has an answer on the busy machine's traces.
BUSY_COMMANDS = {
    "info": "info", "counters": "counters", "functions": "profile --by function", "tree": "profile --tree",
    "profile-pprof": "profile -o x.pb.gz", "timeline": "timeline", "wakeups-pprof": "wakeups -o x.pb.gz",
    "waits": "waits", "events": "events", "symbols": "symbols", "dump": "dump", "report": "report -o x.html",
}

# The totals that each command must find. ROWS counts the rows.
EXACT = ("cpu_time_s", "switches", "TotalCycles", "InstructionRetired")
BUSY_TOTALS = {
    "info --table trace": ("samples", "duration_s"),
    "counters": (*EXACT, "processes=ROWS"),
    "profile --by function": ("samples=Timer.samples",),
    "timeline --by event --wide": (*EXACT, "samples=Timer.samples"),
}


def on_scene(command: str, scene: str, scale: int = 10) -> str:
    symbols = "" if command.startswith("timeline") else f" --symbols {{{scene}-{scale}.symbols}}"
    return f"etwperf {command} {{{scene}-{scale}.etl}}{symbols}"


def busy(scene: str, name: str, times_cat: float, resident_mb: float, output_mb: float | None = None) -> Target:
    return Target(f"busy/{scene}-{name}", on_scene(BUSY_COMMANDS[name], scene), baseline=f"cat {{{scene}-10.etl}}",
                  time_ratio=times_cat, resident_mb=resident_mb, output_mb=output_mb)


TARGETS = [
    Target("instructions/info", f"etwperf info {NET452}", instructions=110e6),
    Target("instructions/profile", f"etwperf profile {NET452} --by process,module --idle --no-symbols",
           instructions=140e6),
    Target("instructions/call-trees", f"etwperf profile {NET452} --idle --no-symbols -o x.folded", instructions=135e6),
    Target("instructions/wakeups", "etwperf wakeups {counted-x10.etl} -o x.pb.gz", instructions_per_record=450),

    # These need two free cores.
    Target("time/counters-slowppt", f"etwperf counters {SLOWPPT}", baseline=f"cat {SLOWPPT}", time_ratio=1.2),
    Target("time/counters-counted", f"etwperf counters {COUNTED}", baseline=f"cat {COUNTED}", time_ratio=2.7),
    Target("time/profile-pprof", f"etwperf profile {SLOWPPT} -o x.pb.gz", baseline=f"cat {SLOWPPT}", time_ratio=1.5,
           resident_mb=32),
    Target("time/wakeups-pprof", f"etwperf wakeups {COUNTED} -o x.pb.gz", baseline=f"cat {COUNTED}", time_ratio=5.2,
           resident_mb=32),
    Target("time/dump", f"etwperf dump {SLOWPPT}", baseline=f"cat {SLOWPPT}", time_ratio=30),
    Target("time/two-threads", f"etwperf wakeups {COUNTED_XPRESS} --jobs 2",
           baseline=f"etwperf wakeups {COUNTED_XPRESS} --jobs 1", time_ratio=1 / 1.5, resident_mb=100),

    Target("time/symbols", "etwperf profile {big.etl} --by line --format csv",
           baseline="llvm-symbolizer-19 --obj={big.dll} --relative-address --no-inlines @{big.addresses}",
           time_ratio=1 / 3, memory_ratio=1),

    # Begin and end pairs, against twice as many bare reads of the same counter group.
    Target("time/region-pair", "bench_regions pairs", baseline="bench_regions reads", time_ratio=1.5),
    Target("allocations/region-pair", "bench_regions pairs 2000", baseline="bench_regions pairs 1", extra_allocations=0),

    *(Target(f"memory/{c}", plain(c, SLOWPPT), resident_mb=mb) for c, mb in EVERY_COMMAND.items()),
    *(Target(f"memory/{c}-zipped", plain(c, SLOWPPT_ZIP), resident_mb=32)
      for c in ("info", "dump", "counters", "profile")),

    # Twice as much that is distinct may cost twice as much, and a little more for sorting and the processor's caches.
    *(Target(f"churn/{c.split()[0]}", f"etwperf {c} {{churn.etl}}", baseline=f"etwperf {c} {{churn-half.etl}}",
             time_ratio=2.5, memory_ratio=2.2) for c in ("counters --by thread", "profile -o x.pb.gz")),

    busy("build", "info", 5, 110),
    busy("build", "counters", 5, 110),
    busy("build", "functions", 25, 200),
    busy("build", "tree", 30, 250),
    busy("build", "profile-pprof", 40, 220),
    busy("build", "timeline", 10, 250),
    busy("build", "wakeups-pprof", 15, 200),
    busy("build", "waits", 15, 200),
    busy("build", "report", 60, 450, output_mb=10),
    busy("jit", "functions", 250, 170),
    busy("reload", "functions", 50, 60),
    # That is a fiftieth of the 17 s that it takes to visit every empty bucket.
    Target("busy/hour-timeline", on_scene("timeline --interval 1ms", "hour"), seconds=17 / 50, resident_mb=20),

    *(Target(f"growth/{scene}-{name}", on_scene(command, scene), baseline=on_scene(command, scene, 1), time_ratio=13,
             memory_ratio=13) for scene in SCENES for name, command in BUSY_COMMANDS.items()),
    *(Target(f"totals/{scene}-{command.split()[0]}", on_scene(f"{command} --format jsonl", scene),
             truth=f"{{{scene}-10.json}}", totals=totals)
      for scene in SCENES for command, totals in BUSY_TOTALS.items()),

    # 80 cores. The file has 410 MB, so this limit also shows that it is never held whole.
    Target("time/wperf-rounds", "etwperf timeline {wperf-10000.json}", baseline="etwperf timeline {wperf-1000.json}",
           time_ratio=12, resident_mb=128),

    *(Target(f"huge/{c}", plain(c, SLOWPPT_HUGE), baseline=plain(c, SLOWPPT), time_ratio=11, resident_mb=mb,
             is_huge=True) for c, mb in EVERY_COMMAND.items()),
    Target("huge/wakeups-pprof", f"etwperf wakeups {COUNTED_HUGE} -o x.pb.gz",
           baseline=f"etwperf wakeups {COUNTED} -o x.pb.gz", time_ratio=11, resident_mb=32, is_huge=True),
]
