# shellcheck shell=bash
# ./dev test. Every part runs even after one has failed, and the last line counts the tests of all.

# The conformance cases and real traces are not part of the project. They are used when they are there.
shared=${ETWPERF_SHARED:-$PWD/../shared}

# The groups of conformance cases to run, one a line.
conformance_groups=(
    read
    counters
    profile
    stacks
    symbols
    wakeups
    idlewakeups
    timeline
    compare
    list
    corrected
    waits
    interrupts
    io
    events
    marks
    select
)

skipped_faults=(
    # This case expects 30 samples in a function that is on 36 stacks, of which only 9 belong to samples.
    ngen-pdbs
)

runner=() # Scripts and conformance cases run under this command, if a part sets one.
passed=0
skipped=0
failures=()

# check NAME COMMAND... counts one test. Exit status 77 means skipped.
check() {
    local name=$1 started=$SECONDS status=0
    "${@:2}" || status=$?
    case $status in
    0) passed=$((passed + 1)) && echo "ok      $name ($((SECONDS - started)) s)" ;;
    77) skipped=$((skipped + 1)) && echo "skipped $name" ;;
    *) failures+=("$name") && echo "FAILED  $name" && return 1 ;;
    esac
}

run_ctest() {
    local report=$PWD/$1/ctest.xml name
    rm -f "$report"
    if ! ctest --test-dir "$1" --parallel "$jobs" --timeout 300 --output-on-failure --no-tests=error \
        --output-junit "$report" | grep -Ev '^$|^ +Start +[0-9]+:|^\[ (RUN     |      OK) \]'; then
        name=$(sed -n 's/.*<testcase name="\([^"]*\)".*status="fail".*/\1/p' "$report" | xargs)
        failures+=("ctest in $1: $name")
    fi
    passed=$((passed + $(grep -c '<testcase .*status="run"' "$report" || true)))
    skipped=$((skipped + $(grep -c '<testcase .*status="notrun"' "$report" || true)))
}

# run_conformance LABEL BIN_FOLDER [OPTION...]
run_conformance() {
    local group
    if [[ ! -x $shared/conformance/run ]]; then
        check "conformance, $1: there is no $shared" sh -c 'exit 77'
        return
    fi
    for group in "${conformance_groups[@]}"; do
        check "conformance $group, $1" quietly "${runner[@]}" "$shared/conformance/run" "${@:3}" "$2" "$group" || true
    done
    check "faults, $1" quietly "${runner[@]}" "$shared/conformance/faults" "${skipped_faults[@]/#/--skip=}" "$2" || true
}

# run_scripts FOLDER BIN_FOLDER
run_scripts() {
    local script
    for script in "$1"/*; do
        [[ ! -f $script ]] || check "$script" "${runner[@]}" "$script" "$2" || true
    done
}

test_lint() {
    local linter
    for linter in "${linters[@]}"; do
        check "lint $linter" run_linter "$linter" || true
    done
}

test_sanitized() {
    check "build with ASan and UBSan" build_sanitized || return 0
    run_ctest build/dev
    run_conformance "ASan and UBSan" build/dev/bin
}

# What sanitizers would disturb, such as a cap on memory, and what is shipped.
test_release() {
    check "build for release" build_release || return 0
    run_conformance release build/release/bin
    run_scripts tests/release "$PWD/build/release/bin"
}

# add_launchers FOLDER gives each .exe there a script that runs it under Wine.
add_launchers() {
    local program
    for program in "$1"/*.exe; do
        # shellcheck disable=SC2016 # The script expands these.
        printf '#!/bin/sh\nexec wine "$0.exe" "$@"\n' >"${program%.exe}"
    done
    chmod -R +x "$1"
}

# The programs, the traces, and the working and temporary folders all get names outside ASCII.
test_wine() {
    check "build for Windows" build_windows -DETWPERF_TESTS=ON || return 0
    local folder="$PWD/build/wine/größe 測試 😀"
    local -x WINEPREFIX=$PWD/build/wine/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
    [[ ! -d $folder ]] || { chmod -R u+w "$folder" && rm -rf "$folder"; }
    mkdir -p "$WINEPREFIX" "$folder/tmp"
    check "pack for Windows" pack build/windows || return 0
    unzip -q build/windows/packages/*.zip -d "$folder/tmp"
    mv "$folder"/tmp/*/* "$folder"
    add_launchers "$folder/bin"
    [[ ! -d $shared ]] || cp -RL "$shared/" "$folder/shared"

    # Debian's Wine fails to start whenever its randomly placed heap covers an address that Windows reserves.
    if setarch -R true 2>/dev/null; then
        mkdir -p build/wine/launcher
        printf '#!/bin/sh\nexec setarch -R %s "$@"\n' "$(command -v wine)" >build/wine/launcher/wine
        chmod +x build/wine/launcher/wine
        local -x PATH=$PWD/build/wine/launcher:$PATH
    fi
    # Debian's Wine looks for its server in TMPDIR, and would start another for each program if that changed later.
    local -x TMPDIR=$folder/tmp
    # Wine's services outlive the program that starts them, and would keep a test's output pipe open.
    wineserver --persistent=60 >/dev/null 2>&1 || true
    wine wineboot >/dev/null 2>&1 || true
    run_ctest build/windows
    check "symbol servers, Wine" quietly tests/cli/symbols_server build/windows/bin || true
    run_conformance Wine "$folder/bin" --data "$folder/shared"
    run_scripts tests/wine "$folder/bin"
    wineserver --kill || true
}

# unpack_package TARGET builds and packs that target, and unpacks the package as build/TARGET/unpacked.
unpack_package() {
    local folder=build/$1
    build_release && build_package "$1" || return
    rm -rf "$folder"/{unpacking,unpacked} && mkdir "$folder/unpacking" &&
        (cd "$folder/unpacking" && cmake -E tar xf ../packages/*) && mv "$folder"/unpacking/* "$folder/unpacked"
}

# is_built NAME COMMAND... is a check that fails when it is skipped, too.
is_built() {
    local before=$passed
    check "$@" && [[ $passed -gt $before ]]
}

test_static() {
    is_built "pack the static executable" unpack_package linux-static || return 0
    run_conformance static "$PWD/build/linux-static/unpacked/bin"
    check "build tool_symbolize, static" quietly cmake --build build/linux-static --target tool_symbolize || return 0
    check "symbol servers, static" quietly tests/cli/symbols_server build/linux-static/bin || true
    run_scripts tests/static "$PWD/build/linux-static/unpacked/bin"
}

test_arm() {
    local bin=$PWD/build/windows-arm64/unpacked/bin
    is_built "pack for Windows on Arm" unpack_package windows-arm64 || return 0
    add_launchers "$bin"
    is_built "start Arm Wine" start_arm_wine || return 0
    local runner=(tools/with_arm_wine "$arm_wine_folder")
    run_conformance "Arm Wine" "$bin"
    run_scripts tests/arm "$bin"
}

test_macos() {
    check "build for macOS" build_macos || true
}

task_test() {
    local part packages=("${build_packages[@]}" "${test_packages[@]}")
    local usual_parts=(sanitized wine release outside static macos fuzz lint)
    [[ $# -gt 0 ]] || set -- "${usual_parts[@]}"
    # Emulating Arm takes minutes that would bring a run close to half an hour, so it has to be asked for.
    [[ $* != all ]] || set -- "${usual_parts[@]}" arm
    for part in "$@"; do
        case $part in
        lint) packages+=("${lint_packages[@]}") ;;
        wine) packages+=("${windows_packages[@]}" "${wine_packages[@]}") ;;
        fuzz) packages+=("${fuzz_packages[@]}") ;;
        release) packages+=("${packaging_packages[@]}") ;;
        outside) packages+=("${outside_packages[@]}") ;;
        static | macos) packages+=("${cross_packages[@]}") ;;
        arm) packages+=("${cross_packages[@]}" "${arm_wine_packages[@]}") ;;
        sanitized) ;;
        *) die "there is no part '$part'. The parts are: lint sanitized release outside wine static arm macos fuzz" ;;
        esac
    done
    install_packages "${packages[@]}"
    werror=ON
    for part in "$@"; do
        "test_$part"
    done
    [[ ${#failures[@]} -eq 0 ]] || printf 'FAILED  %s\n' "${failures[@]}"
    echo "$passed passed, ${#failures[@]} failed, $skipped skipped"
    [[ ${#failures[@]} -eq 0 ]]
}
