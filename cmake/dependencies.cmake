# The libraries that libetwperf links, gathered in the target etwperf_dependencies. A new one also needs its Debian
# package in tools/packages.sh and, for the cross builds, a row in tools/cross.sh.

# Found through pkg-config.
set(dependency_modules zlib libzstd json-c expat)
# Linked by name.
set(dependency_libraries)

if(WIN32)
  list(APPEND dependency_libraries advapi32 shell32 winhttp cabinet)
else()
  list(APPEND dependency_modules libmspack)
  list(APPEND dependency_libraries m pthread ${CMAKE_DL_LIBS})
endif()

# libiberty has no pkg-config file, and vcpkg does not have it.
find_library(IBERTY_LIBRARY iberty)
if(NOT IBERTY_LIBRARY)
  message(NOTICE "Building without libiberty, so the C++ names of MinGW programs will stay mangled")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPENDENCIES REQUIRED IMPORTED_TARGET ${dependency_modules})

add_library(etwperf_dependencies INTERFACE)
target_link_libraries(etwperf_dependencies INTERFACE PkgConfig::DEPENDENCIES ${dependency_libraries})
if(IBERTY_LIBRARY)
  target_link_libraries(etwperf_dependencies INTERFACE ${IBERTY_LIBRARY})
  list(APPEND dependency_libraries iberty)
endif()

# libcurl is loaded on first use, so only its headers are needed here.
if(NOT WIN32 AND NOT ETWPERF_STANDALONE)
  pkg_check_modules(CURL REQUIRED libcurl)
  target_include_directories(etwperf_dependencies SYSTEM INTERFACE ${CURL_INCLUDE_DIRS})
endif()
