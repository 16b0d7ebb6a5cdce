# Builds zlib from Debian's source package, whose own CMake build needs a folder that Debian removes.
# SOURCE is the unpacked package.
cmake_minimum_required(VERSION 3.20)
project(zlib LANGUAGES C)

file(GLOB zlib_sources ${SOURCE}/*.c)
add_library(z STATIC ${zlib_sources})
# Unless fdopen is a macro, zlib defines it away on what it takes for the classic Mac OS.
target_compile_definitions(z PRIVATE HAVE_UNISTD_H $<$<PLATFORM_ID:Darwin>:fdopen=fdopen>)

install(TARGETS z DESTINATION lib)
install(FILES ${SOURCE}/zlib.h ${SOURCE}/zconf.h DESTINATION include)
include(../pkg_config_file.cmake)
install_pkg_config_file(zlib z)
