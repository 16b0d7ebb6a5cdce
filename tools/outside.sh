# shellcheck shell=bash
# The part of ./dev test in which other people's tools judge etwperf.

# shellcheck disable=SC2034 # task_test uses the list.
outside_packages=(
    python3:python3
    clang-19
)

has_dotnet() {
    [[ $(dotnet --list-sdks 2>/dev/null) == *10.0.* ]]
}

# Debian has no .NET. Where there is micromamba, it comes from conda-forge. The caller keeps PATH and DOTNET_ROOT local.
find_dotnet() {
    local prefix=$PWD/build/conda-dotnet
    ! has_dotnet || return 0
    if [[ ! -x $prefix/lib/dotnet/dotnet ]]; then
        command -v micromamba >/dev/null || return
        quietly micromamba create --yes --prefix "$prefix" --channel conda-forge dotnet-sdk=10.0.401 || return
    fi
    PATH=$prefix/lib/dotnet:$PATH
    DOTNET_ROOT=$prefix/lib/dotnet
}

# with_dotnet COMMAND... runs it even if there is no .NET, which the command must then say.
with_dotnet() {
    local -x PATH=$PATH DOTNET_ROOT=${DOTNET_ROOT:-}
    local -x DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 MSBUILDDISABLENODEREUSE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    find_dotnet || true
    "$@"
}

# The judges need the stand-in and the tests' tools, which only this build has.
test_outside() {
    check "build with ASan and UBSan" build_sanitized || return 0
    with_dotnet run_scripts tests/outside "$PWD/build/dev/bin"
}
