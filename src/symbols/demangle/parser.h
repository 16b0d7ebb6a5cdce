/* What the demangler's two halves, names and types, share. Failure sticks, and leaves no input. No text is NULL. */
#ifndef SYMBOLS_DEMANGLE_PARSER_H
#define SYMBOLS_DEMANGLE_PARSER_H

#include "base/text.h"

enum { DEMANGLE_REMEMBERED = 10 };

/* A digit in a name refers back to one of these. Each template argument list has its own set. */
typedef struct {
    const char *names[DEMANGLE_REMEMBERED];
    const char *parameters[DEMANGLE_REMEMBERED];
    size_t name_count;
    size_t parameter_count;
} back_references;

typedef struct {
    const char *at; /* The rest of the input ends with a zero byte. */
    arena memory;
    back_references *known;
    int depth;
    bool failed;
} demangler;

/* A declaration surrounds its name: "int (*" and ")[4]". */
typedef struct {
    const char *before;
    const char *after;
    const char *convention; /* Only a function has a calling convention. Other types have NULL. */
    bool is_array;
} demangled_type;

/* Marks the failure, and returns "" for the caller to pass on. */
const char *demangler_fail(demangler *d);

/* Raises `depth`, which the caller lowers again. If that would be too deep, it fails and returns false. */
bool demangler_descend(demangler *d);

const char *demangler_join_list(demangler *d, const char *const *pieces);
#define demangler_join(d, ...) demangler_join_list(d, (const char *const[]){__VA_ARGS__, NULL})

/* Appends to a comma-separated list. */
const char *demangler_add_item(demangler *d, const char *list, const char *item);

static inline bool demangler_take(demangler *d, const char *prefix) {
    if (*d->at != *prefix || !text_starts_with(d->at, prefix))
        return false;
    d->at += strlen(prefix);
    return true;
}

/* Takes one character, and fails if the input has ended. */
static inline char demangler_next(demangler *d) {
    if (!*d->at)
        return *demangler_fail(d);
    return *d->at++;
}

/* Both take an encoded number. The first allows a sign, and returns it in decimal. */
const char *demangler_number(demangler *d);
uint64_t demangler_unsigned(demangler *d);

/* These are in demangle.c. */
const char *demangler_type_name(demangler *d);
const char *demangler_type_name_part(demangler *d);
const char *demangler_declaration(demangler *d);

/* These are in type.c. */
const char *demangler_template_arguments(demangler *d);
const char *demangler_convention(demangler *d);
demangled_type demangler_variable_type(demangler *d);
/* `result` gets the return type. */
demangled_type demangler_function_type(demangler *d, bool has_this, const char **result);
const char *demangler_declare(demangler *d, demangled_type type, const char *name);

#endif
