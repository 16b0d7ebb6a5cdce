# THIRD-PARTY-NOTICES.txt: the licences of the code that ends up inside our programs and libraries.

set(notices "etwperf is under the Apache License 2.0; see LICENSE.\n")

function(add_notice name licence_file)
  if(NOT EXISTS ${licence_file})
    message(WARNING "The notices lack ${name}: there is no ${licence_file}")
    return()
  endif()
  file(READ ${licence_file} licence)
  string(REPEAT = 80 rule)
  set(notices "${notices}\n${rule}\nIt contains ${name}, under these terms.\n${rule}\n\n${licence}" PARENT_SCOPE)
endfunction()

# Both tools/cross.sh and vcpkg leave a library's licence in share/PACKAGE/copyright, but their names can differ.
macro(add_package_notice name)
  find_file(ETWPERF_LICENCE_${ARGV1} copyright PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES ${ARGN} NO_DEFAULT_PATH
            NO_CMAKE_FIND_ROOT_PATH)
  add_notice(${name} ${ETWPERF_LICENCE_${ARGV1}})
endmacro()

if(WIN32 OR ETWPERF_STANDALONE)
  add_package_notice(zlib share/zlib)
  add_package_notice(Zstandard share/libzstd share/zstd)
  add_package_notice(json-c share/json-c)
  add_package_notice(Expat share/expat)
  add_package_notice(PCRE2 share/pcre2)
  if(ETWPERF_STANDALONE)
    add_package_notice(libmspack share/libmspack)
    string(APPEND notices "\nThe source of libmspack is beside this file. To link another version of it, build etwperf "
           "from its source, as docs/building.md describes.\n")
  endif()
  if(ZIG_TARGET)
    execute_process(COMMAND ${CMAKE_C_COMPILER} env OUTPUT_VARIABLE zig_settings)
    string(REGEX MATCH "lib_dir[\" :=]+([^\"]+)" zig_settings "${zig_settings}")
    if(WIN32)
      add_notice("the mingw-w64 runtime" ${CMAKE_MATCH_1}/libc/mingw/COPYING)
    else()
      add_notice(musl ${CMAKE_MATCH_1}/libc/musl/COPYRIGHT)
    endif()
  elseif(MINGW AND CMAKE_CROSSCOMPILING)
    add_notice("the mingw-w64 runtime" /usr/share/doc/mingw-w64-common/copyright)
  endif()
else()
  list(JOIN dependency_modules ", " linked)
  string(APPEND notices "\nIt uses these libraries of the system, which are not part of this package:\n"
         "${linked}, PCRE2 (in IdleWakeups alone), and libcurl if it is there.\n")
endif()

if(IBERTY_LIBRARY)
  add_notice("the C++ demangler of libiberty" ${PROJECT_SOURCE_DIR}/cmake/libiberty/notice.txt)
endif()

if(NOT page_obstacle)
  add_notice("uPlot, as does each HTML report" ${web_build}/node_modules/uplot/LICENSE)
endif()

file(WRITE ${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES.txt "${notices}")
