cmake_minimum_required(VERSION 3.20)
project(etwperf VERSION 0.2.0 DESCRIPTION "perf for Windows traces" LANGUAGES C)

option(ETWPERF_TESTS "Build the tests, which need cmocka" OFF)
option(ETWPERF_WERROR "Treat warnings as errors" OFF)
option(ETWPERF_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(ETWPERF_FUZZ "Build the fuzz targets, which need clang and both options above" OFF)
option(ETWPERF_STAT_ETW "Let `stat --etw` publish its readings as ETW events" ON)
option(ETWPERF_STANDALONE "Build only the programs, linked statically, for any Linux distribution" OFF)
option(ETWPERF_LTO "Optimise across files in Release builds, where the compiler can" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Windows finds a DLL beside the program, so all programs share one folder. The expression keeps generators with
# several configurations from adding a sub-folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(cmake/report_page.cmake)
include(cmake/programs.cmake)
include(cmake/notices.cmake)
include(cmake/install.cmake)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(cmake/packages.cmake)
endif()

if(ETWPERF_TESTS AND NOT ETWPERF_STANDALONE)
  enable_testing()
  add_subdirectory(tests)
endif()
