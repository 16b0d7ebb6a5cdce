# Toolchain: the system that ZIG_TARGET names, such as aarch64-windows-gnu, with the `zig` on the path. Give the
# libraries' prefix in CMAKE_PREFIX_PATH.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})
if(ZIG_TARGET MATCHES windows)
  set(CMAKE_SYSTEM_NAME Windows)
  string(REPLACE aarch64 ARM64 CMAKE_SYSTEM_PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
elseif(ZIG_TARGET MATCHES macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "Nothing is installed")
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()

set(CMAKE_C_COMPILER zig cc -target ${ZIG_TARGET})
set(CMAKE_C_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "zig ar qs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_STRIP "" CACHE FILEPATH "The linker strips")
set(CMAKE_EXE_LINKER_FLAGS_INIT -s)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -s)

# zig compiles the C runtime anew for each mode, which takes minutes, so CMake's probes use that of a release.
set(CMAKE_C_FLAGS_INIT "-O2 -g0 -fno-sanitize=undefined")
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)

# Or CMake and pkg-config would offer this system's libraries.
set(ENV{PKG_CONFIG_LIBDIR} /nonexistent)
set(CMAKE_FIND_ROOT_PATH /nonexistent ${CMAKE_PREFIX_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
