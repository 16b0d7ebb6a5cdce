/* The names that compilers give the linker. */
#ifndef SYMBOLS_DEMANGLE_DEMANGLE_H
#define SYMBOLS_DEMANGLE_DEMANGLE_H

#include "base/utf.h"

enum {
    DEMANGLE_MAX_DEPTH = 128,      /* Types and names may nest this deep. */
    DEMANGLE_MAX_MEMORY = 1 << 20, /* This caps one name's pieces, which back references can double at each level. */
    DEMANGLE_MAX_TEXT = 4096,      /* A name that would be longer stays mangled. */
};

/* Returns a function's qualified name, without parameters or hashes, whatever the scheme. It points into `name` or
 * `scratch`. A name of no known form stays as it is. */
byte_span demangle_linker_name(byte_span name, bool is_x86, buffer *scratch);

/* "?f@C@ns@@QEAAXH@Z" appends "ns::C::f", spelled as llvm-undname does. It returns false and appends nothing if the
 * name is not a C++ one, is of an unknown form or is over a limit. */
bool demangle_cpp(byte_span name, buffer *out);

/* These do the same for other schemes. "_ZN2ns1C1fEi" appends "ns::C::f", spelled as c++filt does. Rust's names are
 * spelled as in its backtraces. Its legacy ones are valid Itanium names too, so they must be tried first. */
bool demangle_itanium(byte_span name, buffer *out);
bool demangle_rust_legacy(byte_span name, buffer *out);
bool demangle_rust_v0(byte_span name, buffer *out);

/* Other tools leave the hash on a legacy name: "a::f::h0123456789abcdef" gives "a::f". Points into `name`. */
byte_span demangle_without_rust_hash(byte_span name);

/* Tells whether a name may hold this character, which came from an escape. */
static inline bool demangle_is_printable(uint64_t character) {
    return character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF) && !utf_is_control((uint32_t)character);
}

/* On x86 alone, C names are decorated: "_f", "_f@8" and "@f@8" give "f". "f@@8" does so everywhere. Points into `name`.
 */
byte_span demangle_c(byte_span name, bool is_x86);

#endif
