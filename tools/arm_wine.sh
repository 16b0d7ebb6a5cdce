# shellcheck shell=bash
# Debian 13's Wine for ARM64, emulated by qemu. Its packages are unpacked into a folder, so the system stays as it is.
# It is that of Debian 13. Debian 12's overwrites the register by which a program finds its thread-local variables.

arm_wine_folder=$PWD/build/arm-wine

unpack_arm_wine() {
    local state=$arm_wine_folder/apt package
    [[ ! -e $arm_wine_folder/unpacked ]] || return 0
    say "unpacking Debian 13's Wine for ARM64 in build/arm-wine"
    mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/parts" && : >"$state/status"
    sed -n '1,/^$/{s/^Suites:.*/Suites: trixie/;p}' /etc/apt/sources.list.d/debian.sources >"$state/parts/debian.sources" ||
        return
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$state/lists"
        -o Dir::State::Status="$state/status" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)"
        -o Debug::NoLocking=1 -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$state/parts")
    quietly "${apt[@]}" update || return
    quietly "${apt[@]}" install --yes --download-only --no-install-recommends wine64 || return
    for package in "$state"/cache/archives/*.deb; do
        dpkg-deb --extract "$package" "$arm_wine_folder/root" || return
    done
    rm -rf "$state" && touch "$arm_wine_folder/unpacked"
}

# Returns 77 if it cannot be had here.
start_arm_wine() {
    [[ -e /usr/lib/binfmt.d/qemu-aarch64.conf ]] || { say "Arm Wine needs Debian's qemu-user-static" && return 77; }
    unpack_arm_wine || { say "Debian 13's Wine for ARM64 cannot be had" && return 77; }
    tools/with_arm_wine "$arm_wine_folder" wine cmd /c exit
}
