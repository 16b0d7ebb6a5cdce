# The simulated Windows machine. It defines os_host_get(), so a program that links its objects gets it in place of the
# real one.
if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()
file(GLOB stand_in_sources CONFIGURE_DEPENDS stand_in/*.c stand_in/${system}/*.c)
list(FILTER stand_in_sources EXCLUDE REGEX "/(main|check)\\.c$")
add_library(stand_in OBJECT ${stand_in_sources} ../support/provider_events.c)
target_include_directories(stand_in PUBLIC ..)
target_link_libraries(stand_in PUBLIC etwperf_cli)

add_executable(etwperf_simulated stand_in/main.c)
target_link_libraries(etwperf_simulated PRIVATE stand_in)
set_target_properties(etwperf_simulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)

add_library(stand_in_check STATIC stand_in/check.c)
target_link_libraries(stand_in_check PUBLIC test_support)

# Each file is a cmocka program that runs on the stand-in, and a test of the same name.
file(GLOB stand_in_tests CONFIGURE_DEPENDS *.c)
if(WIN32)
  list(FILTER stand_in_tests EXCLUDE REGEX /out_of_memory)
endif()
foreach(source IN LISTS stand_in_tests)
  cmake_path(GET source STEM name)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE stand_in stand_in_check)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()
if(NOT WIN32)
  target_link_options(test_out_of_memory PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=os_host_get)
endif()

# Under Wine: what is shipped says that it gets no data, and the DLL serves a program that is linked to it.
function(add_wine_test name pattern)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

if(WIN32 AND CMAKE_CROSSCOMPILING)
  file(CONFIGURE OUTPUT listing.txt CONTENT "2 TotalIssues 65536 4096 99999\n19 TotalCycles 65536 4096 99999\n")
  add_wine_test(wine_stat "error: this is Wine.*gives no data" etwperf stat -- cmd /c exit)
  add_wine_test(wine_record "error: this is Wine.*gives no data" etwperf record -- cmd /c exit)
  add_wine_test(wine_dll_start "this is Wine" example_record trace.etl)
  add_wine_test(wine_dll_validate "instructions as TotalIssues" example_record trace.etl listing.txt)
  add_wine_test(wine_dll_regions "only timed.*unsorted +20 " example_branches)
  add_wine_test(wine_simulated_stat "750,000,000  InstructionRetired" etwperf_simulated . -- stat app)
  # Two real processes and the real pipe. The command's output and status, and the copy's messages, all arrive.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/elevated)
  add_wine_test(wine_elevate "from the command.*wrote waits.etl.*status 7" sh -c
                "cd elevated && wine \"$0\" . not-elevated real-elevation -- record --elevate --preset waits -o waits.etl \
                 cmd /c 'echo from the command&& exit 7' 2>&1 || echo status $?" $<TARGET_FILE:etwperf_simulated>)
endif()
