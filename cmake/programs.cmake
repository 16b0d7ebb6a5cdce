# The executables and the examples.

# Simulated traces serve the demo, the tests and the benchmarks, and are no part of the library.
file(GLOB_RECURSE simulate_sources CONFIGURE_DEPENDS src/simulate/*.c)
add_library(etwperf_simulate STATIC ${simulate_sources})
target_link_libraries(etwperf_simulate PUBLIC etwperf_internal)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "^src/cli/(idlewakeups/|main\\.c)")
add_library(etwperf_cli STATIC ${cli_sources})
target_link_libraries(etwperf_cli PUBLIC etwperf_simulate)

add_executable(etwperf src/cli/main.c)
target_link_libraries(etwperf PRIVATE etwperf_cli)

# Only IdleWakeups takes regular expressions, so only it links PCRE2.
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
file(GLOB idlewakeups_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/cli/idlewakeups/*.c)
list(FILTER idlewakeups_sources EXCLUDE REGEX "/main\\.c$")
add_library(etwperf_idlewakeups STATIC ${idlewakeups_sources})
target_link_libraries(etwperf_idlewakeups PUBLIC etwperf_cli PRIVATE PkgConfig::PCRE2)
target_compile_definitions(etwperf_idlewakeups PRIVATE PCRE2_CODE_UNIT_WIDTH=8 $<$<BOOL:${WIN32}>:PCRE2_STATIC>)

add_executable(IdleWakeups src/cli/idlewakeups/main.c)
target_link_libraries(IdleWakeups PRIVATE etwperf_idlewakeups)

set(programs etwperf IdleWakeups)

if(ETWPERF_STANDALONE)
  # This build has a way of its own to download, which the test of symbol servers checks through this program.
  add_executable(tool_symbolize EXCLUDE_FROM_ALL tests/tools/symbolize.c)
  target_link_libraries(tool_symbolize PRIVATE etwperf_internal)
  return()
endif()

# Examples see what a user sees: the public headers and the shared library.
file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE etwperf::etwperf)
endforeach()

# Only this example needs C++, so only it looks for a compiler.
find_path(GOOGLE_BENCHMARK_HEADERS benchmark/benchmark.h)
if(GOOGLE_BENCHMARK_HEADERS AND NOT CMAKE_CROSSCOMPILING AND NOT ETWPERF_FUZZ)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(benchmark QUIET)
  endif()
endif()
if(benchmark_FOUND)
  add_executable(example_google_benchmark examples/google_benchmark.cpp)
  target_compile_features(example_google_benchmark PRIVATE cxx_std_11)
  target_link_libraries(example_google_benchmark PRIVATE etwperf::etwperf benchmark::benchmark)
endif()

# The programs that make inputs for bench/run.py. Some tests use them too.
if(ETWPERF_TESTS AND NOT CMAKE_CROSSCOMPILING)
  set(always ALL)
endif()
add_custom_target(bench_programs ${always})
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
foreach(source IN LISTS bench_sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE etwperf_simulate)
  add_dependencies(bench_programs bench_${name})
endforeach()
