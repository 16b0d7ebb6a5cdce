# Builds with MSVC and records a Timer profile on real Windows: the check that Wine cannot make.
# This workflow has not run yet. It has only been linted with actionlint.
name: Windows

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  record:
    runs-on: windows-latest
    timeout-minutes: 40
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/checkout@v4

      - name: Install the libraries
        run: vcpkg install --triplet x64-windows-static zlib zstd json-c expat pcre2 pkgconf:x64-windows

      - name: Build with MSVC
        run: |
          $ErrorActionPreference = 'Stop'
          $PSNativeCommandUseErrorActionPreference = $true
          $installed = "$env:VCPKG_INSTALLATION_ROOT/installed" -replace '\\', '/'
          cmake -B build -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded -DETWPERF_REPORT=ON `
            "-DCMAKE_PREFIX_PATH=$installed/x64-windows-static" `
            "-DPKG_CONFIG_EXECUTABLE=$installed/x64-windows/tools/pkgconf/pkgconf.exe"
          cmake --build build --config Release --parallel
          cmake --install build --config Release --prefix dist

      - name: Show what this machine can record
        continue-on-error: true
        run: |
          dist/bin/etwperf list
          dist/bin/etwperf doctor

      # A hosted runner is a virtual machine without CPU counters, but it has the Timer and is elevated.
      - name: Record a busy loop and find it in the profile
        run: |
          $ErrorActionPreference = 'Stop'
          $PSNativeCommandUseErrorActionPreference = $true
          Set-Content busy.ps1 '$clock = [Diagnostics.Stopwatch]::StartNew(); while ($clock.ElapsedMilliseconds -lt 3000) {}'
          dist/bin/etwperf record --sample Timer --stacks -o busy.etl '--' powershell.exe -NoProfile -File busy.ps1
          dist/bin/etwperf info busy.etl
          dist/bin/etwperf profile busy.etl -p powershell --by module
          $result = dist/bin/etwperf profile busy.etl -p powershell --by name --format json | ConvertFrom-Json
          $samples = $result.tables.profile[0].'Timer.samples'
          # Three seconds at one sample a millisecond, with room for a busy host.
          if ($samples -lt 1000) { throw "expected about 3000 samples, but got '$samples'" }

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: etwperf-msvc
          path: |
            dist/
            busy.etl
