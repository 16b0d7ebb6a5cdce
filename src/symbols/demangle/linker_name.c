/* Telling the schemes apart. */
#include "base/text.h"
#include "symbols/demangle/demangle.h"

/* Compilers mark the parts and copies that they make of a function, some with a number that differs in each build. */
static byte_span without_clone_suffix(byte_span name) {
    static const char *const marks[] = {".cold", ".part", ".isra", ".constprop", ".lto_priv", ".llvm", ".__uniq"};
    size_t end = name.size;
    for (size_t at = end; at-- > 1;) {
        if (name.data[at] != '.' || (at + 1 < name.size && is_digit((char)name.data[at + 1])))
            continue;
        size_t word_end = end;
        while (word_end > at + 1 && (name.data[word_end - 1] == '.' || is_digit((char)name.data[word_end - 1])))
            word_end--;
        bool is_mark = false;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            is_mark |= span_equals_text((byte_span){name.data + at, word_end - at}, marks[i]);
        /* Go's names have dots too, but then no number follows. */
        if (!is_mark || (word_end == end && memcmp(name.data + at, ".cold", 5) != 0))
            break;
        end = at;
    }
    return (byte_span){name.data, end};
}

byte_span demangle_linker_name(byte_span name, bool is_x86, buffer *scratch) {
    buffer_truncate(scratch, 0);
    byte_span plain = demangle_c(without_clone_suffix(name), is_x86);
    /* A file may not say that it is for x86, where these names have one more underscore. */
    size_t extra = plain.size > 2 && memcmp(plain.data, "__", 2) == 0;
    byte_span mangled = {plain.data + extra, plain.size - extra};
    bool is_demangled = demangle_cpp(name, scratch) || demangle_rust_v0(mangled, scratch) ||
                        demangle_rust_legacy(mangled, scratch) || demangle_itanium(mangled, scratch);
    /* Cutting a long name could make two functions one. */
    if (is_demangled && scratch->size <= DEMANGLE_MAX_TEXT)
        return (byte_span){scratch->data, scratch->size};
    return demangle_without_rust_hash(plain);
}
