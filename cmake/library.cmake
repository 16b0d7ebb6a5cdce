# libetwperf. Its sources are compiled once, as etwperf_objects, and packed three ways:
#   etwperf_internal  every function, for our own programs and tests
#   etwperf_shared    the public API
#   etwperf_static    the public API; not on Windows, where the DLL holds its own dependencies

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER library_sources EXCLUDE REGEX "^src/(cli|simulate)/")
if(WIN32)
  list(FILTER library_sources EXCLUDE REGEX "^src/os/posix/")
else()
  list(FILTER library_sources EXCLUDE REGEX "^src/os/windows/")
endif()
# A static program cannot load libcurl, so it runs curl.
if(ETWPERF_STANDALONE)
  list(REMOVE_ITEM library_sources src/os/posix/http.c)
else()
  list(REMOVE_ITEM library_sources src/os/posix/http_program.c)
endif()
file(GLOB public_headers CONFIGURE_DEPENDS include/etwperf/*.h)

add_library(etwperf_objects OBJECT ${library_sources})
set_target_properties(etwperf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(etwperf_objects PUBLIC include src)
target_compile_definitions(etwperf_objects PUBLIC ETWPERF_VERSION="${PROJECT_VERSION}"
                                                  $<$<BOOL:${WIN32}>:ETWPERF_STATIC>)
set_source_files_properties(src/measure/stat/publish.c src/cli/stat.c
                            PROPERTIES COMPILE_DEFINITIONS ETWPERF_STAT_ETW=$<BOOL:${ETWPERF_STAT_ETW}>)
set_source_files_properties(src/symbols/demangle/itanium.c
                            PROPERTIES COMPILE_DEFINITIONS ETWPERF_ITANIUM=$<BOOL:${IBERTY_LIBRARY}>)
target_link_libraries(etwperf_objects PUBLIC etwperf_dependencies)

add_library(etwperf_internal STATIC)
target_link_libraries(etwperf_internal PUBLIC etwperf_objects)

if(ETWPERF_STANDALONE)
  add_link_options(-static)
  return()
endif()

# The DLL exports what the public headers declare. A list does it, since `dllexport` in the objects would make the
# programs export those functions too.
function(write_export_list path)
  set(text "EXPORTS\n")
  foreach(header IN LISTS public_headers)
    file(READ ${header} source)
    string(REGEX MATCHALL "\nETWPERF_API[^(]*\\(" declarations "${source}")
    foreach(declaration IN LISTS declarations)
      string(REGEX MATCH "([a-z0-9_]+)\\($" name "${declaration}")
      string(APPEND text "${CMAKE_MATCH_1}\n")
      # GCC's link-time optimisation does not read the list, and would drop what nothing else calls.
      if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
        target_link_options(etwperf_shared PRIVATE LINKER:--require-defined=${CMAKE_MATCH_1})
      endif()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${path} CONTENT "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
endfunction()

add_library(etwperf_shared SHARED)
add_library(etwperf::etwperf ALIAS etwperf_shared)
target_link_libraries(etwperf_shared PRIVATE etwperf_objects)
target_include_directories(etwperf_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(etwperf_shared PROPERTIES OUTPUT_NAME etwperf EXPORT_NAME etwperf VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR} PREFIX lib)

if(WIN32)
  write_export_list(${PROJECT_BINARY_DIR}/etwperf.def)
  target_sources(etwperf_shared PRIVATE ${PROJECT_BINARY_DIR}/etwperf.def)
  return()
endif()

# A thread that has measured a region calls into the library as it exits, which may be after a dlclose().
if(NOT APPLE)
  target_link_options(etwperf_shared PRIVATE LINKER:-z,nodelete)
  set(version_script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(etwperf_shared PRIVATE LINKER:--version-script=${version_script})
  set_property(TARGET etwperf_shared APPEND PROPERTY LINK_DEPENDS ${version_script})
endif()

# zig cannot link several objects into one for macOS.
if(APPLE AND ZIG_TARGET)
  return()
endif()

# An archive of the plain objects would put names such as buffer_free into its user's program. So they are linked into
# one object first, in which all but the public API is made local.
set(sealed_object ${PROJECT_BINARY_DIR}/libetwperf.o)
set(seal_flags -r -nostdlib)
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  list(APPEND seal_flags ${CMAKE_C_COMPILE_OPTIONS_IPO})
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND seal_flags -flinker-output=nolto-rel)
  endif()
endif()
if(NOT APPLE) # Apple's linker does this unasked.
  set(localize COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${sealed_object})
endif()
add_custom_command(
  OUTPUT ${sealed_object}
  COMMAND ${CMAKE_C_COMPILER} ${seal_flags} -o ${sealed_object} $<TARGET_OBJECTS:etwperf_objects>
  ${localize}
  DEPENDS etwperf_objects $<TARGET_OBJECTS:etwperf_objects>
  COMMENT "Linking libetwperf into one object"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(etwperf_static STATIC ${sealed_object})
set_target_properties(etwperf_static PROPERTIES OUTPUT_NAME etwperf EXPORT_NAME static LINKER_LANGUAGE C)
target_link_libraries(etwperf_static INTERFACE $<INSTALL_INTERFACE:PkgConfig::ETWPERF_DEPENDENCIES>
                                               ${dependency_libraries})
