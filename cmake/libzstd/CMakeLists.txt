# Builds only the decompressor of zstd, from Debian's source package. SOURCE is the unpacked package.
cmake_minimum_required(VERSION 3.20)
project(zstd LANGUAGES C)

file(GLOB zstd_sources ${SOURCE}/lib/common/*.c ${SOURCE}/lib/decompress/*.c)
add_library(zstd STATIC ${zstd_sources})
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_NO_TRACE)

install(TARGETS zstd DESTINATION lib)
install(FILES ${SOURCE}/lib/zstd.h ${SOURCE}/lib/zstd_errors.h DESTINATION include)
include(../pkg_config_file.cmake)
install_pkg_config_file(libzstd zstd)
