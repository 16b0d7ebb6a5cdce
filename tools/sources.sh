# shellcheck shell=bash
# Debian's source packages, from which the cross builds get their libraries.

sources_folder=$PWD/build/sources

# apt-get with source lists of its own, so that the system's configuration stays as it is and root is not needed.
source_apt() {
    local state=$sources_folder/apt
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$state/parts" \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

update_source_lists() {
    local state=$sources_folder/apt file
    [[ -e $state/updated ]] && return
    command -v apt-get >/dev/null || die "a cross build takes its libraries from Debian's or Ubuntu's source packages"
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

# unpack_source PACKAGE leaves it in $sources_folder/PACKAGE/source.
unpack_source() {
    local folder=$sources_folder/$1
    [[ -e $folder/unpacked ]] || { update_source_lists && fetch_source "$1" "$folder" && touch "$folder/unpacked"; }
}

# keep_licence SOURCE_FOLDER COPY
keep_licence() {
    local file
    for file in "$1"/{LICENSE,LICENCE,COPYING,COPYING.LIB,debian/copyright}; do
        [[ -f $file ]] && install -D -m 644 "$file" "$2" && return
    done
}
