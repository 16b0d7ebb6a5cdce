# shellcheck shell=bash
# The Windows build, made with mingw-w64.

# Each row is a Debian source package and its CMake options. A package with a folder in cmake/ is built from there.
windows_libraries=(
    "zlib"
    "libzstd"
    "libiberty"
    "json-c -DBUILD_TESTING=OFF -DDISABLE_WERROR=ON -DDISABLE_EXTRA_LIBS=ON -DBUILD_APPS=OFF"
    # Manifests have no DTD, and with DTD support Debian 12's patched source does not compile under CMake.
    "expat -DEXPAT_DTD=OFF -DEXPAT_BUILD_TOOLS=OFF -DEXPAT_BUILD_EXAMPLES=OFF -DEXPAT_BUILD_TESTS=OFF"
    "pcre2 -DPCRE2_BUILD_PCRE2GREP=OFF -DPCRE2_BUILD_TESTS=OFF"
    "cmocka -DWITH_EXAMPLES=OFF"
)

libraries_folder=$PWD/build/windows-libraries
mingw_options=(--toolchain "$PWD/cmake/mingw.cmake" -DCMAKE_BUILD_TYPE=Release)

# apt-get with source lists of its own, so that the system's configuration stays as it is and root is not needed.
source_apt() {
    local state=$libraries_folder/apt
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$state/parts" \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

update_source_lists() {
    local state=$libraries_folder/apt file
    [[ -e $state/updated ]] && return
    command -v apt-get >/dev/null || die "the Windows build takes its libraries from Debian's or Ubuntu's source packages"
    mkdir -p "$state/parts" "$state/lists/partial" "$state/cache"
    for file in /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
        [[ ! -e $file ]] || sed 's/^Types:.*/Types: deb-src/' "$file" >"$state/parts/${file##*/}"
    done
    [[ ! -e /etc/apt/sources.list ]] || sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >"$state/parts/main.list"
    quietly source_apt update && touch "$state/updated"
}

# fetch_source PACKAGE FOLDER
fetch_source() (
    rm -rf "$2" && mkdir -p "$2" && cd "$2" || return
    if ! source_apt source --download-only "$1" >/dev/null 2>&1; then
        local release
        release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        say "warning: the newest source of $1 is not on the mirror. Using that of $release, which may lack security fixes"
        rm -f ./*
        quietly source_apt source --download-only "$1/$release" || return
    fi
    quietly dpkg-source --extract ./*.dsc source
)

# keep_licence SOURCE_FOLDER COPY
keep_licence() {
    local file
    for file in "$1"/{LICENSE,LICENCE,COPYING,debian/copyright}; do
        [[ -f $file ]] && install -D -m 644 "$file" "$2" && return
    done
}

# build_windows_library PACKAGE [CMAKE_OPTION...]
build_windows_library() {
    local work=$libraries_folder/$1 prefix=$libraries_folder/prefix
    [[ -e $prefix/share/$1/copyright && -e $work/built && $(<"$work/built") == "$*" ]] && return
    update_source_lists && fetch_source "$1" "$work" || return
    local project=$work/source
    [[ ! -e $project/$1/CMakeLists.txt ]] || project=$project/$1 # Expat keeps its project in a subfolder.
    [[ ! -d cmake/$1 ]] || project=cmake/$1
    build_in "${work#"$PWD"/}/build" -S "$project" "${mingw_options[@]}" -DSOURCE="$work/source" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF "${@:2}" &&
        quietly cmake --install "$work/build" && keep_licence "$work/source" "$prefix/share/$1/copyright" &&
        echo "$*" >"$work/built"
}

# build_windows [CMAKE_OPTION...]
build_windows() {
    local row words
    for row in "${windows_libraries[@]}"; do
        read -ra words <<<"$row"
        build_windows_library "${words[@]}" || return
    done
    build_in build/windows "${mingw_options[@]}" -DCMAKE_PREFIX_PATH="$libraries_folder/prefix" \
        -DETWPERF_WERROR="$werror" -DETWPERF_HOST_PROGRAM= "$@" || return
    rm -rf build/windows/dist
    quietly cmake --install build/windows --strip --prefix build/windows/dist
}

task_windows() {
    install_packages "${build_packages[@]}" "${windows_packages[@]}"
    build_windows -DETWPERF_TESTS=OFF
    say "the programs and the DLL are in build/windows/dist/bin"
}
