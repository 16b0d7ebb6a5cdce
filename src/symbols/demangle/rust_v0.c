/* Rust's "v0" scheme, printed as it is read. Crates' hashes are left out, and so are the paths that only say where an
 * impl stands and who instantiated it. Failure sticks, and leaves no input. */
#include "base/text.h"
#include "symbols/demangle/demangle.h"
#include "symbols/demangle/punycode.h"

#include <inttypes.h>

enum { MAX_STEPS = 1 << 18, MAX_BOUND_LIFETIMES = 1024 };

typedef struct {
    byte_span name; /* It starts after "_R", which is where back references count from. */
    size_t at;
    buffer *out;
    size_t end;  /* `out` may grow to this size. */
    int silence; /* Nothing is printed while this is above zero. */
    int depth;
    size_t steps;
    uint64_t bound_lifetimes;
    bool omits_arguments;
    bool failed;
} rust_name;

typedef struct {
    byte_span text;
    bool is_punycode;
} identifier;

/* Each prints one item of the grammar. */
typedef void printer(rust_name *r);
static printer print_type_path, print_value_path, print_type, print_constant;

static char peek(const rust_name *r) {
    return (char)(r->failed || r->at >= r->name.size ? 0 : r->name.data[r->at]);
}

static char next(rust_name *r) {
    char c = peek(r);
    r->failed |= !c || ++r->steps > MAX_STEPS;
    r->at += !r->failed;
    return c;
}

static bool take(rust_name *r, char wanted) {
    return peek(r) == wanted && next(r);
}

static bool is_printing(rust_name *r) {
    r->failed |= r->out->size > r->end;
    return !r->silence && !r->failed;
}

static void print(rust_name *r, const char *text) {
    if (is_printing(r))
        buffer_append_text(r->out, text);
}

static void print_number(rust_name *r, uint64_t value) {
    if (is_printing(r))
        buffer_printf(r->out, "%" PRIu64, value);
}

static uint64_t take_base62(rust_name *r) {
    if (take(r, '_'))
        return 0;
    uint64_t value = 0;
    while (!r->failed && !take(r, '_')) {
        char c = next(r);
        r->failed |= !is_digit(c) && !is_letter(c);
        value = 62 * value + (uint64_t)(is_digit(c) ? c - '0' : c >= 'a' ? c - 'a' + 10 : c - 'A' + 36);
    }
    return value + 1;
}

static uint64_t take_optional_number(rust_name *r, char tag) {
    return take(r, tag) ? take_base62(r) + 1 : 0;
}

static identifier take_identifier(rust_name *r) {
    bool is_punycode = take(r, 'u');
    r->failed |= !is_digit(peek(r));
    size_t size = 0;
    if (!take(r, '0'))
        while (is_digit(peek(r)) && size <= r->name.size)
            size = 10 * size + (size_t)(next(r) - '0');
    take(r, '_');
    r->failed |= size > r->name.size - r->at;
    size = r->failed ? 0 : size;
    r->at += size;
    return (identifier){{r->name.data + r->at - size, size}, is_punycode};
}

static void print_identifier(rust_name *r, identifier id) {
    if (is_printing(r) && id.is_punycode)
        r->failed |= !punycode_append(r->out, id.text);
    else if (is_printing(r))
        buffer_append(r->out, id.text.data, id.text.size);
}

static bool skips_back_reference(rust_name *r) {
    if (!r->silence || !take(r, 'B'))
        return false;
    take_base62(r);
    return true;
}

/* Every recursion goes through here, and so do back references. Once the item has been read, the caller calls leave()
 * with the result. */
static size_t enter(rust_name *r) {
    r->failed |= ++r->depth > DEMANGLE_MAX_DEPTH;
    size_t resume_at = 0;
    for (size_t start = r->at; take(r, 'B'); start = r->at) {
        uint64_t target = take_base62(r);
        r->failed |= target >= start;
        resume_at = resume_at ? resume_at : r->at;
        r->at = r->failed ? r->at : (size_t)target;
    }
    return resume_at;
}

static void leave(rust_name *r, size_t resume_at) {
    r->depth--;
    r->at = resume_at ? resume_at : r->at;
}

static size_t print_list(rust_name *r, const char *opening, printer *print_item, const char *separator) {
    print(r, opening);
    size_t count = 0;
    for (; !r->failed && !take(r, 'E'); count++) {
        print(r, count ? separator : "");
        print_item(r);
    }
    return count;
}

static void print_tuple(rust_name *r, printer *print_item) {
    print(r, print_list(r, "(", print_item, ", ") == 1 ? ",)" : ")");
}

/* The lifetime that was bound last has the index 1. */
static void print_lifetime(rust_name *r, uint64_t index) {
    r->failed |= index > r->bound_lifetimes && !r->silence;
    uint64_t order = r->bound_lifetimes - index;
    print(r, (const char[]){'\'', (char)(index && order < 26 ? 'a' + order : '_'), 0});
    if (index && order >= 26)
        print_number(r, order);
}

/* The caller restores `bound_lifetimes`. */
static void print_binder(rust_name *r) {
    uint64_t count = take_optional_number(r, 'G');
    r->failed |= count > MAX_BOUND_LIFETIMES;
    for (uint64_t i = 0; i < count && is_printing(r); i++) {
        r->bound_lifetimes++;
        print(r, i ? ", " : "for<");
        print_lifetime(r, 1);
    }
    print(r, count ? "> " : "");
}

static void print_generic_argument(rust_name *r) {
    if (take(r, 'L')) {
        print_lifetime(r, take_base62(r));
    } else if (take(r, 'K')) {
        /* As in source code, an expression needs braces. */
        bool has_braces = peek(r) && strchr("eQATV", peek(r));
        has_braces |= peek(r) == 'R' && r->at + 1 < r->name.size && r->name.data[r->at + 1] != 'e';
        print(r, has_braces ? "{" : "");
        print_constant(r);
        print(r, has_braces ? "}" : "");
    } else {
        print_type(r);
    }
}

static void skip_path(rust_name *r) {
    r->silence++;
    print_type_path(r);
    r->silence--;
}

static void print_nested_path(rust_name *r, printer *print_parent) {
    char space = next(r);
    r->failed |= !is_letter(space);
    print_parent(r);
    uint64_t number = take_optional_number(r, 's');
    identifier id = take_identifier(r);
    if (space >= 'a') {
        print(r, id.text.size ? "::" : "");
        print_identifier(r, id);
        return;
    }
    print(r, "::{");
    print(r, space == 'C' ? "closure" : space == 'S' ? "shim" : (const char[]){space, 0});
    print(r, id.text.size ? ":" : "");
    print_identifier(r, id);
    print(r, "#");
    print_number(r, number);
    print(r, "}");
}

/* Returns whether the path ends in a list of arguments, which is left open. */
static bool print_open_path(rust_name *r, bool is_value) {
    if (skips_back_reference(r))
        return false;
    printer *print_parent = is_value ? print_value_path : print_type_path;
    size_t resume_at = enter(r);
    char tag = next(r);
    if (tag == 'C') {
        take_optional_number(r, 's');
        print_identifier(r, take_identifier(r));
    } else if (tag == 'N') {
        print_nested_path(r, print_parent);
    } else if (tag == 'I') {
        print_parent(r);
        print(r, is_value ? "::<" : "<");
        print(r, r->omits_arguments ? "..." : "");
        r->silence += r->omits_arguments;
        print_list(r, "", print_generic_argument, ", ");
        r->silence -= r->omits_arguments;
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        if (tag != 'Y') {
            take_optional_number(r, 's');
            skip_path(r);
        }
        print(r, "<");
        print_type(r);
        if (tag != 'M') {
            print(r, " as ");
            print_type_path(r);
        }
        print(r, ">");
    } else {
        r->failed = true;
    }
    leave(r, resume_at);
    return tag == 'I';
}

static void print_type_path(rust_name *r) {
    print(r, print_open_path(r, false) ? ">" : "");
}

static void print_value_path(rust_name *r) {
    print(r, print_open_path(r, true) ? ">" : "");
}

static void print_function_type(rust_name *r) {
    uint64_t outer_lifetimes = r->bound_lifetimes;
    print_binder(r);
    print(r, take(r, 'U') ? "unsafe " : "");
    if (take(r, 'K')) {
        byte_span abi = take(r, 'C') ? (byte_span){(const uint8_t *)"C", 1} : take_identifier(r).text;
        print(r, "extern \"");
        for (size_t i = 0; i < abi.size && is_printing(r); i++)
            buffer_append_u8(r->out, abi.data[i] == '_' ? '-' : abi.data[i]);
        print(r, "\" ");
    }
    print_list(r, "fn(", print_type, ", ");
    print(r, ")");
    if (!take(r, 'u')) {
        print(r, " -> ");
        print_type(r);
    }
    r->bound_lifetimes = outer_lifetimes;
}

static void print_trait(rust_name *r) {
    bool is_open = print_open_path(r, false);
    for (; take(r, 'p'); is_open = true) {
        print(r, is_open ? ", " : "<");
        print_identifier(r, take_identifier(r));
        print(r, " = ");
        print_generic_argument(r);
    }
    print(r, is_open ? ">" : "");
}

static void print_trait_object(rust_name *r) {
    uint64_t outer_lifetimes = r->bound_lifetimes;
    print(r, "dyn ");
    print_binder(r);
    print_list(r, "", print_trait, " + ");
    r->bound_lifetimes = outer_lifetimes;
    r->failed |= !take(r, 'L');
    uint64_t lifetime = take_base62(r);
    if (lifetime) {
        print(r, " + ");
        print_lifetime(r, lifetime);
    }
}

static void print_reference(rust_name *r, bool is_mutable) {
    print(r, "&");
    uint64_t lifetime = take(r, 'L') ? take_base62(r) : 0;
    if (lifetime) {
        print_lifetime(r, lifetime);
        print(r, " ");
    }
    print(r, is_mutable ? "mut " : "");
    print_type(r);
}

static void print_type(rust_name *r) {
    static const char *const basic[26] = {"i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
                                          "usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
                                          "i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!"};
    if (skips_back_reference(r))
        return;
    size_t resume_at = enter(r);
    char tag = peek(r);
    if (tag >= 'a' && tag <= 'z' && basic[tag - 'a']) {
        print(r, basic[tag - 'a']);
        next(r);
    } else if (take(r, 'R') || take(r, 'Q')) {
        print_reference(r, tag == 'Q');
    } else if (take(r, 'P') || take(r, 'O')) {
        print(r, tag == 'P' ? "*const " : "*mut ");
        print_type(r);
    } else if (take(r, 'A') || take(r, 'S')) {
        print(r, "[");
        print_type(r);
        if (tag == 'A') {
            print(r, "; ");
            print_constant(r);
        }
        print(r, "]");
    } else if (take(r, 'T')) {
        print_tuple(r, print_type);
    } else if (take(r, 'F')) {
        print_function_type(r);
    } else if (take(r, 'D')) {
        print_trait_object(r);
    } else {
        print_type_path(r);
    }
    leave(r, resume_at);
}

/* `value` gets the low 64 bits. */
static byte_span take_hex(rust_name *r, uint64_t *value) {
    size_t start = r->at;
    for (*value = 0; hex_value(peek(r)) >= 0;)
        *value = *value << 4 | (uint64_t)hex_value(next(r));
    byte_span digits = {r->name.data + start, r->at - start};
    r->failed |= !take(r, '_');
    return digits;
}

static void print_quoted_character(rust_name *r, uint64_t character, char quote) {
    static const char controls[] = {0, '\t', '\r', '\n'};
    const char *control = character < ' ' ? memchr(controls, (int)character, sizeof controls) : NULL;
    if (!is_printing(r))
        return;
    if (control || character == '\\' || character == (uint64_t)quote)
        buffer_printf(r->out, "\\%c", control ? "0trn"[control - controls] : (char)character);
    else if (demangle_is_printable(character))
        utf8_append(r->out, (uint32_t)character);
    else
        buffer_printf(r->out, "\\u{%" PRIx64 "}", character);
}

static void print_string(rust_name *r) {
    uint64_t ignored;
    byte_span digits = take_hex(r, &ignored);
    print(r, "\"");
    for (size_t i = 0; i + 1 < digits.size && is_printing(r); i += 2) {
        int byte = 16 * hex_value((char)digits.data[i]) + hex_value((char)digits.data[i + 1]);
        if (byte < 0x80)
            print_quoted_character(r, (uint64_t)byte, '"');
        else
            buffer_append_u8(r->out, (uint8_t)byte);
    }
    print(r, "\"");
}

static void print_scalar(rust_name *r, char type) {
    r->failed |= !type || !strchr("abchijlmnostxy", type);
    print(r, take(r, 'n') ? "-" : "");
    uint64_t value;
    byte_span digits = take_hex(r, &value);
    if (digits.size > 16) {
        print(r, "0x");
        print_identifier(r, (identifier){digits, false});
    } else if (type == 'b') {
        print(r, value ? "true" : "false");
    } else if (type == 'c') {
        print(r, "'");
        print_quoted_character(r, value, '\'');
        print(r, "'");
    } else {
        print_number(r, value);
    }
}

static void print_field(rust_name *r) {
    take_optional_number(r, 's');
    print_identifier(r, take_identifier(r));
    print(r, ": ");
    print_constant(r);
}

static void print_variant(rust_name *r) {
    print_value_path(r);
    if (take(r, 'T')) {
        print_list(r, "(", print_constant, ", ");
        print(r, ")");
    } else if (take(r, 'S')) {
        print_list(r, " { ", print_field, ", ");
        print(r, " }");
    } else {
        r->failed |= !take(r, 'U');
    }
}

static void print_constant(rust_name *r) {
    if (skips_back_reference(r))
        return;
    size_t resume_at = enter(r);
    char tag = next(r);
    if (tag == 'p') {
        print(r, "_");
    } else if (tag == 'e' || (tag == 'R' && take(r, 'e'))) {
        print(r, tag == 'e' ? "*" : "");
        print_string(r);
    } else if (tag == 'R' || tag == 'Q') {
        print(r, tag == 'R' ? "&" : "&mut ");
        print_constant(r);
    } else if (tag == 'A') {
        print_list(r, "[", print_constant, ", ");
        print(r, "]");
    } else if (tag == 'T') {
        print_tuple(r, print_constant);
    } else if (tag == 'V') {
        print_variant(r);
    } else {
        print_scalar(r, tag);
    }
    leave(r, resume_at);
}

static bool print_name(byte_span name, bool omits_arguments, buffer *out) {
    size_t start = out->size;
    rust_name r = {.name = name, .out = out, .end = start + DEMANGLE_MAX_TEXT, .omits_arguments = omits_arguments};
    print_value_path(&r);
    if (is_letter(peek(&r)))
        skip_path(&r);
    /* A compiler may add a suffix, such as ".llvm.123". */
    bool is_demangled = is_printing(&r) && (!peek(&r) || strchr(".$@", peek(&r))) && out->size > start;
    if (!is_demangled)
        buffer_truncate(out, start);
    return is_demangled;
}

bool demangle_rust_v0(byte_span name, buffer *out) {
    /* A function is never a bare crate, which keeps out C names such as _RC4_init. */
    if (name.size < 3 || memcmp(name.data, "_R", 2) != 0 || name.data[2] == 'C')
        return false;
    /* A name that is too long loses its generic arguments, since its mangled form differs in each build. */
    byte_span path = {name.data + 2, name.size - 2};
    return print_name(path, false, out) || print_name(path, true, out);
}
