# What `cpack` makes of the installed files: a .deb and a tarball, or on Windows a zip.

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} platform)
set(CPACK_PACKAGE_FILE_NAME etwperf-${PROJECT_VERSION}-${platform})
set(CPACK_PACKAGE_CONTACT "The etwperf project")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads Windows ETW traces (.etl) and gives CPU time, hardware counters, profiles\nand idle wakeups by process, thread or function. Includes the C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(ETWPERF_STANDALONE)
  set(CPACK_GENERATOR TGZ)
  string(APPEND CPACK_PACKAGE_FILE_NAME -static)
else()
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4, ca-certificates")
endif()

include(CPack)
