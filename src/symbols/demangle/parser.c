#include "symbols/demangle/parser.h"

#include "symbols/demangle/demangle.h"

#include <inttypes.h>

const char *demangler_fail(demangler *d) {
    d->failed = true;
    d->at = "";
    return "";
}

bool demangler_descend(demangler *d) {
    if (d->depth == DEMANGLE_MAX_DEPTH)
        demangler_fail(d);
    d->depth += !d->failed;
    return !d->failed;
}

const char *demangler_join_list(demangler *d, const char *const *pieces) {
    size_t size = 0;
    for (size_t i = 0; !d->failed && pieces[i] && size < DEMANGLE_MAX_MEMORY; i++)
        size += strlen(pieces[i]);
    char *text = !d->failed && d->memory.total + size < DEMANGLE_MAX_MEMORY ? arena_alloc(&d->memory, size + 1) : NULL;
    if (!text)
        return demangler_fail(d);
    for (char *to = text; *pieces; pieces++) {
        size_t length = strlen(*pieces);
        memcpy(to, *pieces, length + 1);
        to += length;
    }
    return text;
}

const char *demangler_add_item(demangler *d, const char *list, const char *item) {
    return *list ? demangler_join(d, list, ", ", item) : item;
}

uint64_t demangler_unsigned(demangler *d) {
    if (is_digit(*d->at))
        return (uint64_t)(*d->at++ - '0') + 1;
    uint64_t value = 0;
    while (*d->at >= 'A' && *d->at <= 'P')
        value = value << 4 | (uint64_t)(*d->at++ - 'A');
    if (!demangler_take(d, "@"))
        demangler_fail(d);
    return value;
}

const char *demangler_number(demangler *d) {
    const char *sign = demangler_take(d, "?") ? "-" : "";
    const char *text = arena_printf(&d->memory, "%s%" PRIu64, sign, demangler_unsigned(d));
    return text ? text : demangler_fail(d);
}
