# shellcheck shell=bash
# shellcheck disable=SC2034 # The lists are used by the files that ./dev reads after this one.
# The Debian packages that each task needs, one a line. PACKAGE:COMMAND is not needed if COMMAND is there already.

build_packages=(
    gcc:cc
    libc6-dev
    cmake:cmake
    ninja-build:ninja
    pkgconf:pkg-config
    zlib1g-dev
    libzstd-dev
    libiberty-dev
    libjson-c-dev
    libexpat1-dev
    libpcre2-dev
    libmspack-dev
    libcurl4-openssl-dev:curl-config
    npm:npm
)

test_packages=(
    chromium:chromium
    git:git
    jq:jq
    python3:python3
    libcmocka-dev
    g++:c++
    libbenchmark-dev
    linux-perf:perf
    libwim-dev
    libfwnt-dev
    libgsf-bin:gsf
    zip:zip
    zsh:zsh
    tmux:tmux
    groff-base:groff
    unzip:unzip
    golang-go:go
    clang-19
    lld-19
    llvm-19
    mingw-w64-x86-64-dev
    golang-go:go
    gcab:gcab
    curl:curl
    rustc:rustc
    zstd:zstd
    gcc-mingw-w64-x86-64-win32:x86_64-w64-mingw32-gcc
    gcc-mingw-w64-i686-win32:i686-w64-mingw32-gcc
    openssl:openssl
)

lint_packages=(
    git:git
    jq:jq
    python3:python3
    libcmocka-dev
    clang-format-14
    clang-tidy-14
    shellcheck:shellcheck
    mypy:mypy
    mingw-w64-x86-64-dev
)

cross_packages=(
    dpkg-dev:dpkg-source
)

windows_packages=(
    "${cross_packages[@]}"
    gcc-mingw-w64-x86-64-win32:x86_64-w64-mingw32-gcc
)

arm_wine_packages=(
    qemu-user-static
)

packaging_packages=(
    dpkg-dev:dpkg-shlibdeps
    file:file
)

wine_packages=(
    wine:wine
    wine64
)

fuzz_packages=(
    zstd:zstd
    libcmocka-dev
    clang-14
    libclang-rt-14-dev
    python3:python3
    clang-19
    lld-19
    llvm-19
)

bench_packages=(
    python3:python3
    valgrind:valgrind
    clang-19
    lld-19
    llvm-19
    time
)

say() {
    echo "dev: $*" >&2
}

die() {
    say "$@"
    exit 1
}

is_installed() {
    local package=${1%%:*}
    if [[ $1 == *:* ]] && command -v "${1#*:}" >/dev/null; then
        return 0
    fi
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]]
}

install_packages() {
    local entry missing=()
    for entry in $(printf '%s\n' "$@" | sort -u); do
        is_installed "$entry" || missing+=("${entry%%:*}")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0

    if ! command -v apt-get >/dev/null; then
        say "this system has no apt-get. Unless they are there, install what Debian calls: ${missing[*]}"
        return 0
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if [[ $EUID -ne 0 ]]; then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing with apt-get: ${missing[*]}"
    # One unreachable third-party source fails the update, though Debian's own lists arrived.
    "${apt[@]}" update || true
    quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return 0
    echo "$output" >&2
    return 1
}
