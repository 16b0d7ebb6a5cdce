# Builds the one file of libiberty that etwperf uses, from Debian's source package. SOURCE is the unpacked package.
cmake_minimum_required(VERSION 3.20)
project(libiberty LANGUAGES C)

add_library(iberty STATIC ${SOURCE}/libiberty/cp-demangle.c)
target_include_directories(iberty PRIVATE ${SOURCE}/include)
target_compile_definitions(iberty PRIVATE HAVE_STDLIB_H HAVE_STRING_H HAVE_LIMITS_H HAVE_DECL_BASENAME=1)
install(TARGETS iberty DESTINATION lib)
