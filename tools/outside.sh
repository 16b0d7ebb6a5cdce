# shellcheck shell=bash
# The part of ./dev test in which other people's tools judge etwperf.

# shellcheck disable=SC2034 # task_test uses the list.
outside_packages=()

test_outside() {
    check "build for release" build_release || return 0
    run_scripts tests/outside "$PWD/build/release/bin"
}
