# shellcheck shell=bash
# The builds for other systems. The target `windows` is built with mingw-w64, and these with zig.
declare -A zig_targets=(
    [windows-arm64]=aarch64-windows-gnu
    [linux-static]=$(uname -m)-linux-musl
    [macos]=aarch64-macos
)

# Each row is a Debian source package and its CMake options. A package with a folder in cmake/ is built from there.
cross_libraries=(
    "zlib"
    "libzstd"
    "libiberty"
    "json-c -DBUILD_TESTING=OFF -DDISABLE_WERROR=ON -DDISABLE_EXTRA_LIBS=ON -DBUILD_APPS=OFF"
    # Manifests have no DTD, and with DTD support Debian 12's patched source does not compile under CMake.
    "expat -DEXPAT_DTD=OFF -DEXPAT_BUILD_TOOLS=OFF -DEXPAT_BUILD_EXAMPLES=OFF -DEXPAT_BUILD_TESTS=OFF"
    "pcre2 -DPCRE2_BUILD_PCRE2GREP=OFF -DPCRE2_BUILD_TESTS=OFF"
    "libmspack"
    "cmocka -DWITH_EXAMPLES=OFF"
)

# needs_library TARGET PACKAGE
needs_library() {
    case $2 in
    libmspack) [[ $1 != windows* ]] ;;
    cmocka) [[ $1 == windows ]] ;;
    esac
}

# Puts zig on the path, or says why not and returns 77. Debian 12 has none, so it may come from conda-forge.
find_zig() {
    local folder=$PWD/build/zig
    command -v zig >/dev/null && return
    if [[ ! -x $folder/bin/zig ]]; then
        command -v micromamba >/dev/null || { say "there is no zig, nor micromamba to install it" && return 77; }
        say "installing zig from conda-forge in build/zig"
        quietly micromamba create --yes --prefix "$folder" --channel conda-forge zig=0.15.2 || return 77
    fi
    mkdir -p "$folder/launcher" && ln -sf ../bin/zig "$folder/launcher/zig" && PATH=$PATH:$folder/launcher
}

# build_with_toolchain TARGET FOLDER [CMAKE_OPTION...]
build_with_toolchain() {
    local toolchain=(--toolchain "$PWD/cmake/zig.cmake" -DZIG_TARGET="${zig_targets[$1]:-}")
    [[ $1 != windows ]] || toolchain=(--toolchain "$PWD/cmake/mingw.cmake")
    # The build for macOS is never run, so it need not be optimised.
    [[ $1 != macos ]] || toolchain+=(-DCMAKE_C_FLAGS_RELEASE=-O0)
    build_in "$2" "${toolchain[@]}" -DCMAKE_BUILD_TYPE=Release "${@:3}"
}

# build_library TARGET PACKAGE [CMAKE_OPTION...]
build_library() {
    local work=build/$1-libraries/$2 prefix=$PWD/build/$1-libraries/prefix source=$sources_folder/$2/source
    [[ -e $prefix/share/$2/copyright && -e $work/built && $(<"$work/built") == "${*:2}" ]] && return
    unpack_source "$2" || return
    local project=$source
    [[ ! -e $project/$2/CMakeLists.txt ]] || project=$project/$2 # Expat keeps its project in a subfolder.
    [[ ! -d cmake/$2 ]] || project=cmake/$2
    rm -rf "$work"
    build_with_toolchain "$1" "$work" -S "$project" -DSOURCE="$source" -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF "${@:3}" &&
        quietly cmake --install "$work" && keep_licence "$source" "$prefix/share/$2/copyright" &&
        echo "${*:2}" >"$work/built"
}

# cross_build TARGET [CMAKE_OPTION...] builds into build/TARGET. It returns 77 if the compiler cannot be had.
cross_build() {
    local row words
    [[ $1 == windows ]] || find_zig || return
    for row in "${cross_libraries[@]}"; do
        read -ra words <<<"$row"
        ! needs_library "$1" "${words[0]}" || build_library "$1" "${words[@]}" || return
    done
    build_with_toolchain "$1" "build/$1" -DCMAKE_PREFIX_PATH="$PWD/build/$1-libraries/prefix" \
        -DETWPERF_WERROR="$werror" -DETWPERF_HOST_PROGRAM= "${@:2}"
}

# build_windows [CMAKE_OPTION...]
build_windows() {
    cross_build windows "$@" || return
    rm -rf build/windows/dist
    quietly cmake --install build/windows --strip --prefix build/windows/dist
}

# libcurl is loaded at run time, so this system's headers will do.
build_macos() {
    local prefix=$PWD/build/macos-libraries/prefix
    mkdir -p "$prefix/include" "$prefix/lib/pkgconfig"
    cp -R "$(pkg-config --variable=includedir libcurl)/curl" "$prefix/include" || return
    printf 'Name: libcurl\nDescription: Headers\nVersion: 7\nCflags: -I%s\n' "$prefix/include" >"$prefix/lib/pkgconfig/libcurl.pc"
    cross_build macos -DETWPERF_REPORT=OFF
}

task_windows() {
    install_packages "${build_packages[@]}" "${windows_packages[@]}"
    build_windows -DETWPERF_TESTS=OFF
    say "the programs and the DLL are in build/windows/dist/bin"
}
