# Builds with MSVC and records on real Windows, on x64 and on ARM64: the checks that Wine cannot make.
# This workflow has not run yet. It has only been linted with actionlint.
name: Windows

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  accept:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: windows-latest, architecture: x64}
          - {runner: windows-11-arm, architecture: arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: pwsh
    env:
      ARCHITECTURE: ${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@v4

      - name: Install the libraries
        run: |
          vcpkg install --triplet "$env:ARCHITECTURE-windows-static" zlib zstd json-c expat pcre2 `
            "pkgconf:$env:ARCHITECTURE-windows"

      - name: Build with MSVC
        run: |
          $ErrorActionPreference = 'Stop'
          $PSNativeCommandUseErrorActionPreference = $true
          $installed = "$env:VCPKG_INSTALLATION_ROOT/installed/$env:ARCHITECTURE-windows" -replace '\\', '/'
          cmake -B build -A $env:ARCHITECTURE.Replace('arm64', 'ARM64') -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded `
            -DETWPERF_REPORT=ON "-DCMAKE_PREFIX_PATH=$installed-static" `
            "-DPKG_CONFIG_EXECUTABLE=$installed/tools/pkgconf/pkgconf.exe"
          cmake --build build --config Release --parallel
          cmake --install build --config Release --prefix dist

      # A hosted runner is a virtual machine without CPU counters, but it has the Timer and is elevated.
      - name: Check what needs no sampling
        run: .github/acceptance.ps1 -Program dist/bin/etwperf.exe -Checks doctor, stat, wakeups, presets

      # Sampling Timer is reported to crash some virtual machines on Arm, so what there is so far is saved first.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: etwperf-msvc-${{ matrix.architecture }}
          path: |
            dist/
            acceptance/

      - name: Check sampling
        if: ${{ !cancelled() && hashFiles('dist/bin/etwperf.exe') != '' }}
        run: .github/acceptance.ps1 -Program dist/bin/etwperf.exe -Checks self-test, profile, tracerpt, ring, repair

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: acceptance-${{ matrix.architecture }}
          path: acceptance/
