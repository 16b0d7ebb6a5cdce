/* The names that Microsoft's compilers, and those compatible with them, give the linker. */
#ifndef SYMBOLS_DEMANGLE_DEMANGLE_H
#define SYMBOLS_DEMANGLE_DEMANGLE_H

#include "base/buffer.h"

enum {
    DEMANGLE_MAX_DEPTH = 128,      /* Types and names may nest this deep. */
    DEMANGLE_MAX_MEMORY = 1 << 20, /* This caps one name's pieces, which back references can double at each level. */
};

/* "?f@C@ns@@QEAAXH@Z" appends "ns::C::f", spelled as llvm-undname does. It returns false and appends nothing if the
 * name is not a C++ one, is of an unknown form or is over a limit. */
bool demangle_cpp(byte_span name, buffer *out);

/* On x86 alone, C names are decorated: "_f", "_f@8" and "@f@8" give "f". "f@@8" does so everywhere. Points into `name`.
 */
byte_span demangle_c(byte_span name, bool is_x86);

#endif
