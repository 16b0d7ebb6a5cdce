"""What the outside judges share: their folders, running programs, and .NET."""
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[3]
START = Path.cwd()
HERE = ROOT / "tests/outside"
SHARED = START / os.environ.get("ETWPERF_SHARED", ROOT.parent / "shared")

# Nothing is to call home, need ICU, or outlive the test.
os.environ.update(
    DOTNET_CLI_TELEMETRY_OPTOUT="1",
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE="1",
    DOTNET_NOLOGO="1",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
    MSBUILDDISABLENODEREUSE="1",
    POWERSHELL_TELEMETRY_OPTOUT="1",
    POWERSHELL_UPDATECHECK="Off",
)


def skip(reason: str) -> NoReturn:
    print(f"{Path(sys.argv[0]).name} was not run: {reason}")
    sys.exit(77)


def attempt(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8", errors="replace")


def run(*command: object) -> str:
    """Returns the standard output. A failure ends the test."""
    done = attempt(*command)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr}")
    return done.stdout


def program(name: str) -> Path:
    """One of the programs in the folder that the test was given."""
    if len(sys.argv) < 2:
        sys.exit("give the folder of the programs")
    path = START / sys.argv[1] / name
    if not path.exists():
        sys.exit(f"there is no {path}: give the programs of a build with ETWPERF_TESTS")
    return path


def require_dotnet(what: str) -> None:
    if not shutil.which("dotnet") or "10.0." not in attempt("dotnet", "--list-sdks").stdout:
        skip(f"{what} needs the .NET 10 SDK, which is not installed")


def fetch_with_dotnet(what: str, *arguments: object) -> None:
    """Runs a dotnet command that downloads packages. The test is skipped if they cannot be had."""
    require_dotnet(what)
    done = attempt("dotnet", *arguments)
    if done.returncode and "error MSB" in done.stdout:
        sys.exit(done.stdout)  # The project file is at fault.
    if done.returncode:
        skip(f"{what} could not be had from NuGet:\n{done.stdout}{done.stderr}")
