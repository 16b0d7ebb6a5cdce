# shellcheck shell=bash
# ./dev lint and ./dev format. A linter is a name in this list and a function lint_NAME, which is given all the files
# to check and picks its own.

linters=(format layers shell python web dotnet workflows tidy)

project_files() {
    local file
    git ls-files --cached --others --exclude-standard | while IFS= read -r file; do
        [[ ! -f $file ]] || echo "$file"
    done
}

# matching REGEX FILE...
matching() {
    printf '%s\n' "${@:2}" | grep -E "$1" || true
}

# scripts_for INTERPRETER EXTENSION FILE...
scripts_for() {
    local file first
    for file in "${@:3}"; do
        first=
        [[ ! -f $file || ! -x $file ]] || read -r first <"$file" || true
        [[ $file != *."$2" && $first != '#!'*"$1" ]] || echo "$file"
    done
}

npm_run() {
    if [[ ! web/node_modules/.package-lock.json -nt web/package-lock.json ]]; then
        quietly npm --prefix web ci || return
    fi
    npm --prefix web run --silent "$1"
}

lint_format() {
    matching '\.(c|h|cpp)$' "$@" | xargs -r clang-format-14 --dry-run --Werror
}

lint_layers() {
    matching '^(src|include|examples)/.*\.[ch]$' "$@" | xargs -r python3 tools/check_layers.py
}

# The files in tools/ are parts of ./dev, and only make sense read through it.
lint_shell() {
    scripts_for sh sh "$@" | sed 's|^tools/.*\.sh$|dev|' | sort -u |
        xargs -r shellcheck --external-sources --check-sourced
}

# Tests need no annotations, but what they say must still add up.
lint_python() {
    local options=(--cache-dir build/mypy --scripts-are-modules) files
    files=$(scripts_for python3 py "$@")
    matching '^tests/' "$files" |
        MYPYPATH=tests/support:tests/outside/support xargs -r mypy "${options[@]}" --no-error-summary || return
    { grep -v '^tests/' <<<"$files" || true; } | xargs -r mypy "${options[@]}" --no-error-summary --strict
}

lint_web() {
    [[ -z $(matching '^web/' "$@") ]] || npm_run lint
}

# format_dotnet [OPTION...] formats every C# project. The compiler is their linter: its warnings are errors.
format_dotnet() {
    local project
    has_dotnet || { say "C# is not formatted: there is no .NET 10" && return 77; }
    for project in $(project_files | grep '\.csproj$'); do
        compgen -G "$(dirname "$project")/*.cs" >/dev/null || continue
        quietly dotnet restore "$project" || { say "C# is not formatted: $project could not be restored" && return 77; }
        quietly dotnet format "$project" --no-restore "$@" || return
    done
}

lint_dotnet() {
    [[ -z $(matching '\.(cs|csproj|props)$' "$@") ]] || with_dotnet format_dotnet --verify-no-changes
}

# Debian has no actionlint. Where there is micromamba, it comes from conda-forge.
lint_workflows() {
    local files
    files=$(matching '^\.github/workflows/' "$@")
    [[ -n $files ]] || return 0
    local PATH=$PATH:$PWD/build/conda/bin
    if ! command -v actionlint >/dev/null; then
        command -v micromamba >/dev/null || { say "the workflows are not linted: there is no actionlint" && return 77; }
        quietly micromamba create --yes --prefix "$PWD/build/conda" --channel conda-forge actionlint || return
    fi
    xargs actionlint <<<"$files"
}

# Files for Windows alone are read with mingw-w64's headers, the rest as a Debug build compiles them.
run_tidy() {
    local status=0
    { grep -v /windows/ <<<"$1" || true; } | xargs -r -P "$jobs" -n 4 clang-tidy-14 --quiet -p build/lint || status=1
    matching /windows/ "$1" | xargs -r -P "$jobs" -I{} clang-tidy-14 --quiet {} -- -std=c11 -Iinclude -Isrc -Itests \
        --target=x86_64-w64-mingw32 -DETWPERF_STATIC '-DETWPERF_VERSION="0"' -idirafter /usr/include || status=1
    return $status
}

lint_tidy() {
    local files
    # The assertions in tests/outside/sdk need the Windows SDK.
    files=$(matching '^(src|tests|examples|bench)/.*\.c$' "$@" | grep -v '^tests/outside/sdk/' || true)
    [[ -n $files ]] || return 0
    quietly cmake -B build/lint -G Ninja -DCMAKE_BUILD_TYPE=Debug -DETWPERF_TESTS=ON || return
    run_tidy "$files" >build/lint/tidy.log 2>&1 && return
    grep -E '(^|: )error: ' build/lint/tidy.log | sort -u
    say "build/lint/tidy.log shows how each comes about"
    return 1
}

# run_linter NAME [FILE...]
run_linter() {
    local files=("${@:2}")
    [[ $# -gt 1 ]] || mapfile -t files < <(project_files)
    "lint_$1" "${files[@]}"
}

task_lint() {
    install_packages "${build_packages[@]}" "${lint_packages[@]}"
    local linter status=0
    for linter in "${linters[@]}"; do
        run_linter "$linter" "$@" || [[ $? -eq 77 ]] || status=1
    done
    return $status
}

task_format() {
    install_packages "${build_packages[@]}" "${lint_packages[@]}"
    local files=("$@")
    [[ $# -gt 0 ]] || mapfile -t files < <(project_files)
    matching '\.(c|h|cpp)$' "${files[@]}" | xargs -r clang-format-14 -i
    [[ -z $(matching '^web/' "${files[@]}") ]] || npm_run format
    [[ -z $(matching '\.cs$' "${files[@]}") ]] || with_dotnet format_dotnet
}
