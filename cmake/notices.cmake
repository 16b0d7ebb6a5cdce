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

if(WIN32)
  # Both tools/windows.sh and vcpkg leave a library's licence in share/NAME/copyright.
  foreach(name zlib libzstd json-c expat pcre2)
    find_file(ETWPERF_LICENCE_${name} share/${name}/copyright PATHS ${CMAKE_PREFIX_PATH} NO_CMAKE_FIND_ROOT_PATH)
  endforeach()
  add_notice(zlib ${ETWPERF_LICENCE_zlib})
  add_notice(Zstandard ${ETWPERF_LICENCE_libzstd})
  add_notice(json-c ${ETWPERF_LICENCE_json-c})
  add_notice(Expat ${ETWPERF_LICENCE_expat})
  add_notice(PCRE2 ${ETWPERF_LICENCE_pcre2})
  if(MINGW AND CMAKE_CROSSCOMPILING)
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
