# shellcheck shell=bash
# ./dev package

# pack BUILD_FOLDER leaves that build's packages, and nothing else, in BUILD_FOLDER/packages.
pack() {
    rm -rf "$1/packages"
    quietly cpack --config "$1/CPackConfig.cmake" -B "$1/packages" && rm -rf "$1/packages/_CPack_Packages"
}

# build_package TARGET makes the package of a cross build. It needs build/release, which prints the completions.
build_package() {
    # Without Node.js a plain build leaves the report out; a package must not.
    local options=(-DETWPERF_REPORT=ON -DETWPERF_TESTS=OFF -DETWPERF_HOST_PROGRAM="$PWD/build/release/bin/etwperf")
    [[ $1 != linux-static ]] || options+=(-DETWPERF_STANDALONE=ON)
    cross_build "$1" "${options[@]}" && pack "build/$1"
}

task_package() {
    local target
    install_packages "${build_packages[@]}" "${windows_packages[@]}" "${packaging_packages[@]}"
    rm -rf build/packages
    mkdir -p build/packages
    build_release -DETWPERF_REPORT=ON
    pack build/release
    mv build/release/packages/* build/packages
    local targets=(windows windows-arm64 linux-static)
    find_zig || { targets=(windows) && say "warning: the ARM64 zip and the static executable are left out"; }
    for target in "${targets[@]}"; do
        build_package "$target"
        mv "build/$target"/packages/* build/packages
    done
    (cd build/packages && sha256sum etwperf* >SHA256SUMS)
    ls build/packages/*
}
