# Builds the part of libmspack that unpacks cabinets, from Debian's source package. SOURCE is the unpacked package.
cmake_minimum_required(VERSION 3.20)
project(mspack LANGUAGES C)

set(mspack_sources cabd.c lzxd.c mszipd.c qtmd.c system.c)
list(TRANSFORM mspack_sources PREPEND ${SOURCE}/mspack/)
add_library(mspack STATIC ${mspack_sources})
target_include_directories(mspack PRIVATE ${SOURCE}/mspack)
target_compile_definitions(mspack PRIVATE HAVE_INTTYPES_H HAVE_LIMITS_H HAVE_FSEEKO SIZEOF_OFF_T=8 _FILE_OFFSET_BITS=64)

file(GLOB mspack_headers ${SOURCE}/mspack/*.h)
install(FILES ${mspack_sources} ${mspack_headers} DESTINATION share/libmspack/source)
install(TARGETS mspack DESTINATION lib)
install(FILES ${SOURCE}/mspack/mspack.h DESTINATION include)
include(../pkg_config_file.cmake)
install_pkg_config_file(libmspack mspack)
