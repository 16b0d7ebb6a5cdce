#include "symbols/demangle/demangle.h"
#include "support/symbol_file.h"
#include "symbols/function_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_span name = {data, size};
    buffer out = {0};
    fuzz_require(demangle_cpp(name, &out) || !out.size, "a failure appends nothing");
    fuzz_require(out.size < DEMANGLE_MAX_MEMORY, "a name is within the limit");
    fuzz_require(demangle_linker_name(name, size % 2, &out).size <= MAX_OF(size, DEMANGLE_MAX_TEXT),
                 "a name of any scheme is within the limit");
    fuzz_require(demangle_c(name, true).size <= size && function_name_of(name).size <= size,
                 "a part is no longer than the whole");
    buffer_free(&out);
    return 0;
}

void fuzz_write_seeds(void) {
    seed_symbol_files("demangle");
}
