# Builds zlib for Windows from Debian's source package, whose own CMake build needs a folder that Debian removes.
# SOURCE is the unpacked package.
cmake_minimum_required(VERSION 3.20)
project(zlib LANGUAGES C)

file(GLOB zlib_sources ${SOURCE}/*.c)
add_library(z STATIC ${zlib_sources})

install(TARGETS z DESTINATION lib)
install(FILES ${SOURCE}/zlib.h ${SOURCE}/zconf.h DESTINATION include)

file(STRINGS ${SOURCE}/zlib.h version REGEX "^#define ZLIB_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
file(WRITE ${PROJECT_BINARY_DIR}/zlib.pc
     "prefix=${CMAKE_INSTALL_PREFIX}\nName: zlib\nDescription: zlib\nVersion: ${version}\n"
     "Cflags: -I\${prefix}/include\nLibs: -L\${prefix}/lib -lz\n")
install(FILES ${PROJECT_BINARY_DIR}/zlib.pc DESTINATION lib/pkgconfig)
