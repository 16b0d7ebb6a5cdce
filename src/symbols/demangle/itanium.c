/* The C++ names of GCC, and of clang for MinGW, through libiberty's cp-demangle.c. That file's licence allows linking
 * it into any program. The rest of libiberty, with its headers and what its Rust demangler needs, lacks that
 * permission, so nothing else of it may be used. */
#include "symbols/demangle/demangle.h"

#if ETWPERF_ITANIUM

#include "base/text.h"
#include "symbols/function_name.h"

#include <setjmp.h>

int cplus_demangle_v3_callback(const char *mangled, int options, void (*take)(const char *, size_t, void *),
                               void *context);

/* libiberty refuses a longer name. It does not read the parameters, so cutting those does no harm. */
enum { MAX_READ = 1024, WITHOUT_PARAMETERS = 0, MAX_REFERENCES = 40 };

typedef struct {
    buffer *out;
    size_t end;
    jmp_buf too_long;
} receiver;

/* Back references can double the text at each level. libiberty holds no memory here, so it can be left by a jump. */
static void receive(const char *text, size_t size, void *context) {
    receiver *r = context;
    if (r->out->failed || r->out->size + size > r->end)
        longjmp(r->too_long, 1);
    buffer_append(r->out, text, size);
}

static bool is_received(const char *name, receiver *r) {
    if (setjmp(r->too_long))
        return false;
    return cplus_demangle_v3_callback(name, WITHOUT_PARAMETERS, receive, r) != 0;
}

/* With a parameter pack or a conversion operator, libiberty can take exponential time and print nothing meanwhile.
 * So it is shown only so many back references of such a name. */
static void cut_before_slow_part(char *name) {
    static const char *const slow_marks[] = {"Dp", "sp", "sZ", "sP", "cv", "JE", "IE"};
    bool may_be_slow = false;
    size_t references = 0;
    for (char *at = name; *at; at++) {
        for (size_t i = 0; i < COUNT_OF(slow_marks); i++)
            may_be_slow |= at[0] == slow_marks[i][0] && at[1] == slow_marks[i][1];
        if (*at == 'S' || *at == 'T') {
            const char *end = at + 1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
            /* A template's parameter with arguments may be parsed twice, and so may all that they hold. */
            references += *end != '_' ? 0 : *at == 'T' && end[1] == 'I' ? 3 : 1;
        }
        if (may_be_slow && references > MAX_REFERENCES) {
            *at = 0;
            return;
        }
    }
}

bool demangle_itanium(byte_span name, buffer *out) {
    if (name.size < 3 || memcmp(name.data, "_Z", 2) != 0)
        return false;
    char text[MAX_READ + 1] = {0};
    memcpy(text, name.data, MIN_OF(name.size, MAX_READ));
    cut_before_slow_part(text);
    size_t start = out->size;
    receiver r = {.out = out, .end = start + DEMANGLE_MAX_TEXT};
    bool is_demangled = is_received(text, &r) && out->size > start;
    if (!is_demangled)
        buffer_truncate(out, start);
    else if (text[2] == 'T' || text[2] == 'G') /* A thunk or clone names its function with the parameters. */
        buffer_truncate(out,
                        start + function_without_parameters((byte_span){out->data + start, out->size - start}).size);
    return is_demangled;
}

#else

bool demangle_itanium(byte_span name, buffer *out) {
    (void)name;
    (void)out;
    return false;
}

#endif
