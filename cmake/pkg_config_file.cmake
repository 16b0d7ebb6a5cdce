# For the libraries that the folders here build. Nothing asks for a version.
function(install_pkg_config_file module library)
  file(WRITE ${PROJECT_BINARY_DIR}/${module}.pc
       "prefix=${CMAKE_INSTALL_PREFIX}\nName: ${module}\nDescription: ${module}\nVersion: 0\n"
       "Cflags: -I\${prefix}/include\nLibs: -L\${prefix}/lib -l${library}\n")
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION lib/pkgconfig)
endfunction()
