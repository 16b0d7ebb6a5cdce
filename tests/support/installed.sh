# shellcheck shell=bash
# shellcheck disable=SC2154 # script.sh sets $root.
# Checks of an installed etwperf. Read script.sh first.

# expect_main_job COMMAND... runs that etwperf on the trace of its demo, which it leaves at demo/demo.etl.
expect_main_job() {
    rm -rf demo
    silently "$@" demo demo
    expect_contains "$("$@" counters demo/demo.etl --format csv)" ,ipc
    expect_contains "$("$@" profile demo/demo.etl --symbols demo --by function 2>&1)" fetch_reference_block
}

# expect_counts_cpus COMMAND... for a build of tests/release/outside.
expect_counts_cpus() {
    expect_equal "$("$@" demo/demo.etl | tr -d '\r')" 4
    expect_contains "$("$@" absent.etl || true)" "absent.etl: no such file"
}

# expect_public_names WHAT, given names on standard input.
expect_public_names() {
    LC_ALL=C sort | diff <(grep -oP '^ +\Ketwperf_\w+' "$root/cmake/exports.map" | LC_ALL=C sort) - >&2 ||
        fail "$1 differs from cmake/exports.map. Add a new function there; never remove one"
}
