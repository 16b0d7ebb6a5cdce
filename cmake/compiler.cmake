# The language, warnings and sanitizers of every target.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(CMAKE_C_BYTE_ORDER STREQUAL "BIG_ENDIAN")
  message(FATAL_ERROR "etwperf needs a little-endian machine")
endif()

if(MSVC)
  add_compile_options(/W3 /utf-8 $<$<BOOL:${ETWPERF_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # -Wpedantic and -Wvla keep out what MSVC lacks.
  add_compile_options(-Wall -Wextra -Wpedantic -Wvla -Wshadow -Wconversion -Wno-sign-conversion
                      "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                      $<$<BOOL:${ETWPERF_WERROR}>:-Werror>)
endif()

# Clang's versions of these also warn of enumerators used as numbers, and of table rows that leave out what is zero.
if(CMAKE_C_COMPILER_ID MATCHES Clang AND NOT MSVC)
  add_compile_options(-Wno-conversion -Wno-missing-field-initializers)
endif()

if(MINGW)
  # mingw-w64's own printf knows C11's formats; that of the system's old C library does not.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
  # Its isfinite() and isnan() set this off.
  add_compile_options(-Wno-float-conversion)
elseif(NOT WIN32)
  add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
endif()

if(ETWPERF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

if(ETWPERF_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
endif()

# CMake's probe needs LLVM's own archiver, which zig does not come with.
if(ETWPERF_LTO AND NOT ETWPERF_SANITIZE AND NOT ZIG_TARGET
   AND (CMAKE_BUILD_TYPE STREQUAL "Release" OR CMAKE_CONFIGURATION_TYPES))
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  # With machine code in the objects too, the many test programs can be linked without it, in a moment each.
  if(ETWPERF_TESTS AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(TRANSFORM CMAKE_C_COMPILE_OPTIONS_IPO REPLACE -fno-fat-lto-objects -ffat-lto-objects)
  endif()
endif()
