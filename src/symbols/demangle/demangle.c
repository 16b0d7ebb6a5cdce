/* Qualified names, and the declarations that hold them. A name's parts come from the innermost to the outermost. */
#include "symbols/demangle/demangle.h"

#include "symbols/demangle/parser.h"

typedef enum { NAME_PLAIN, NAME_CONSTRUCTOR, NAME_DESTRUCTOR, NAME_CONVERSION } name_kind;

/* The text of a special kind is only its template arguments, until the class or the type is known. */
typedef struct {
    name_kind kind;
    const char *text;
    const char *scope; /* The scope ends with "::". */
} symbol_name;

typedef struct {
    const char *name;
    const char *declaration; /* This is set only if it was asked for. */
} symbol;

/* These are indexed by the code after "?", "?_" and "?__": 0 to 9, then A to Z. */
// clang-format off
static const char *const operators[3][36] = {
    {NULL, NULL, "operator new", "operator delete", "operator=", "operator>>", "operator<<", "operator!", "operator==",
     "operator!=", "operator[]", NULL, "operator->", "operator*", "operator++", "operator--", "operator-", "operator+",
     "operator&", "operator->*", "operator/", "operator%", "operator<", "operator<=", "operator>", "operator>=",
     "operator,", "operator()", "operator~", "operator^", "operator|", "operator&&", "operator||", "operator*=",
     "operator+=", "operator-="},
    {"operator/=", "operator%=", "operator>>=", "operator<<=", "operator&=", "operator|=", "operator^=", "`vftable'",
     "`vbtable'", "`vcall'", NULL, NULL, NULL, "`vbase dtor'", "`vector deleting dtor'", "`default ctor closure'",
     "`scalar deleting dtor'", "`vector ctor iterator'", "`vector dtor iterator'", "`vector vbase ctor iterator'",
     "`virtual displacement map'", "`eh vector ctor iterator'", "`eh vector dtor iterator'",
     "`eh vector vbase ctor iterator'", "`copy ctor closure'", NULL, NULL, NULL, "`local vftable'",
     "`local vftable ctor closure'", "operator new[]", "operator delete[]"},
    {[10] = "`managed vector ctor iterator'", "`managed vector dtor iterator'", "`EH vector copy ctor iterator'",
     "`EH vector vbase copy ctor iterator'", NULL, NULL, "`vector copy ctor iterator'",
     "`vector vbase copy constructor iterator'", "`managed vector vbase copy constructor iterator'", NULL, NULL,
     "operator co_await", "operator<=>"},
};
// clang-format on

static void remember(demangler *d, const char *name) {
    back_references *known = d->known;
    for (size_t i = 0; i < known->name_count; i++)
        if (text_equal(known->names[i], name))
            return;
    if (known->name_count < DEMANGLE_REMEMBERED)
        known->names[known->name_count++] = name;
}

static const char *identifier(demangler *d) {
    const char *end = strchr(d->at, '@');
    const char *text = end && end > d->at ? arena_copy(&d->memory, d->at, (size_t)(end - d->at)) : NULL;
    if (!text)
        return demangler_fail(d);
    d->at = end + 1;
    return text;
}

/* Takes an identifier, or a digit that repeats an earlier one. */
static const char *simple_part(demangler *d) {
    const char *text = NULL;
    if (is_digit(*d->at)) {
        size_t index = (size_t)(*d->at++ - '0');
        text = index < d->known->name_count ? d->known->names[index] : demangler_fail(d);
    } else {
        text = identifier(d);
        remember(d, text);
    }
    return text_starts_with(text, "?A") ? "`anonymous namespace'" : text;
}

static symbol_name operator_part(demangler *d) {
    if (demangler_take(d, "__K"))
        return (symbol_name){.text = demangler_join(d, "operator \"\"", identifier(d))};
    size_t group = demangler_take(d, "__") ? 2 : demangler_take(d, "_");
    char code = demangler_next(d);
    if (!group && (code == '0' || code == '1' || code == 'B'))
        return (symbol_name){.kind = code == '0'   ? NAME_CONSTRUCTOR
                                     : code == '1' ? NAME_DESTRUCTOR
                                                   : NAME_CONVERSION,
                             .text = ""};
    int index = is_digit(code) ? code - '0' : code >= 'A' && code <= 'Z' ? code - 'A' + 10 : -1;
    return (symbol_name){.text = index >= 0 && operators[group][index] ? operators[group][index] : demangler_fail(d)};
}

static symbol_name first_part(demangler *d) {
    if (!demangler_take(d, "?$"))
        return demangler_take(d, "?") ? operator_part(d) : (symbol_name){.text = simple_part(d)};
    if (!demangler_descend(d))
        return (symbol_name){.text = ""};
    back_references *outer = d->known;
    back_references inner = {0};
    d->known = &inner;
    symbol_name name = first_part(d);
    name.text = demangler_join(d, name.text, "<", demangler_template_arguments(d), ">");
    d->known = outer;
    d->depth--;
    return name;
}

const char *demangler_type_name_part(demangler *d) {
    if (!text_starts_with(d->at, "?$"))
        return simple_part(d);
    symbol_name name = first_part(d);
    remember(d, name.text);
    return name.kind == NAME_PLAIN ? name.text : demangler_fail(d);
}

/* "?", a number and "?" start the scope of a block inside a function. */
static bool is_local_scope(const char *at) {
    if (*at++ != '?')
        return false;
    if (is_digit(*at) || *at == '@')
        return at[1] == '?';
    return *at != 'A' && text_starts_with(at + strspn(at, "ABCDEFGHIJKLMNOP"), "@?");
}

static const char *scope_part(demangler *d) {
    if (!is_local_scope(d->at))
        return *d->at != '?' || d->at[1] == '$' || d->at[1] == 'A' ? demangler_type_name_part(d) : demangler_fail(d);
    d->at++;
    const char *number = demangler_number(d);
    demangler_take(d, "?");
    return demangler_join(d, "`", demangler_declaration(d), "'::`", number, "'");
}

/* Sets `innermost` to the first part, if there is one. */
static const char *scope_chain(demangler *d, const char **innermost) {
    const char *scope = "";
    while (!d->failed && !demangler_take(d, "@")) {
        const char *part = scope_part(d);
        *innermost = *scope ? *innermost : part;
        scope = demangler_join(d, part, "::", scope);
    }
    return scope;
}

const char *demangler_type_name(demangler *d) {
    const char *name = demangler_type_name_part(d);
    const char *innermost = NULL;
    return demangler_join(d, scope_chain(d, &innermost), name);
}

static symbol_name qualified_name(demangler *d) {
    symbol_name name = first_part(d);
    const char *class_name = NULL;
    name.scope = scope_chain(d, &class_name);
    if (name.kind == NAME_CONSTRUCTOR || name.kind == NAME_DESTRUCTOR)
        name.text = class_name ? demangler_join(d, name.kind == NAME_DESTRUCTOR ? "~" : "", class_name, name.text)
                               : demangler_fail(d);
    return name;
}

/* Negative offsets are stored as unsigned 32-bit numbers. */
static const char *thunk_offsets(demangler *d, const char *label, int count) {
    const char *list = "";
    for (int i = 0; i < count; i++) {
        bool is_negative = demangler_take(d, "?");
        uint32_t value = (uint32_t)demangler_unsigned(d);
        const char *text = arena_printf(&d->memory, "%d", (int)(is_negative ? 0 - value : value));
        list = demangler_add_item(d, list, text ? text : demangler_fail(d));
    }
    return demangler_join(d, "`", label, "{", list, "}'");
}

typedef struct {
    const char *access;
    const char *storage;
    const char *adjustment; /* Only a thunk has this. It moves `this` and jumps to the function of its name. */
    bool has_this;
} function_class;

static function_class take_function_class(demangler *d) {
    static const char *const accesses[] = {"private: ", "protected: ", "public: "};
    static const char *const storages[] = {"", "static ", "virtual ", "virtual "};
    char code = demangler_next(d);
    if (code >= 'A' && code <= 'X') {
        int kind = (code - 'A') % 8 / 2;
        return (function_class){accesses[(code - 'A') / 8], storages[kind],
                                kind == 3 ? thunk_offsets(d, "adjustor", 1) : "", kind != 1};
    }
    if (code == '$') {
        bool is_extended = demangler_take(d, "R");
        code = demangler_next(d);
        if (code >= '0' && code <= '5')
            return (function_class){accesses[(code - '0') / 2], "virtual ",
                                    thunk_offsets(d, is_extended ? "vtordispex" : "vtordisp", is_extended ? 4 : 2),
                                    true};
    } else if (code == 'Y' || code == 'Z') {
        return (function_class){"", "", "", false};
    }
    return (function_class){demangler_fail(d), "", "", false};
}

static symbol function_symbol(demangler *d, symbol_name name, bool wants_declaration) {
    const char *linkage = demangler_take(d, "$$J0") ? "extern \"C\" " : "";
    function_class kind = take_function_class(d);
    symbol s = {demangler_join(d, name.scope, name.text, kind.adjustment), ""};
    if (!wants_declaration && name.kind != NAME_CONVERSION)
        return s;
    const char *result = "";
    demangled_type type = demangler_function_type(d, kind.has_this, &result);
    if (name.kind == NAME_CONVERSION)
        s.name = demangler_join(d, name.scope, "operator", name.text, " ", result, kind.adjustment);
    s.declaration = demangler_join(d, *kind.adjustment ? "[thunk]: " : "", kind.access, kind.storage, linkage,
                                   demangler_declare(d, type, s.name));
    return s;
}

static symbol named_symbol(demangler *d, symbol_name name, bool wants_declaration) {
    static const char *const storages[] = {"private: static ", "protected: static ", "public: static ", "", ""};
    if (!is_digit(*d->at) && !text_starts_with(d->at, "$B"))
        return function_symbol(d, name, wants_declaration);
    symbol s = {demangler_join(d, name.scope, name.text), ""};
    if (demangler_take(d, "$B")) {
        s.name = demangler_join(d, s.name, "{", demangler_number(d), ", {flat}}");
        demangler_next(d);
        s.declaration = demangler_join(d, "[thunk]: ", demangler_convention(d), " ", s.name);
        return s;
    }
    size_t code = (size_t)(demangler_next(d) - '0');
    if (code == 9)
        s.declaration = demangler_join(d, "extern \"C\" ", s.name);
    else if (wants_declaration && code < COUNT_OF(storages))
        s.declaration = demangler_join(d, storages[code], demangler_declare(d, demangler_variable_type(d), s.name));
    else if (wants_declaration)
        demangler_fail(d);
    return s;
}

/* Takes the function that constructs or destroys a global. For a static member, its whole declaration comes first. */
static symbol lifetime_function(demangler *d, const char *label, bool wants_declaration) {
    bool is_member = !text_starts_with(d->at, "?$") && demangler_take(d, "?");
    symbol_name name = qualified_name(d);
    const char *subject = demangler_join(d, "'", name.scope, name.text);
    if (is_digit(*d->at)) {
        subject = demangler_join(d, "`", named_symbol(d, name, true).declaration);
        if (!demangler_take(d, is_member ? "@@" : "@"))
            demangler_fail(d);
    }
    name = (symbol_name){.text = demangler_join(d, "`dynamic ", label, " for ", subject, "''"), .scope = ""};
    return function_symbol(d, name, wants_declaration);
}

static symbol take_symbol(demangler *d, bool wants_declaration) {
    symbol s = {"", ""};
    /* "??@" starts the hash that stands for an over-long name. */
    if (!demangler_take(d, "?") || text_starts_with(d->at, "?@"))
        demangler_fail(d);
    if (!demangler_descend(d))
        return s;
    if (demangler_take(d, "?__E"))
        s = lifetime_function(d, "initializer", wants_declaration);
    else if (demangler_take(d, "?__F"))
        s = lifetime_function(d, "atexit destructor", wants_declaration);
    else
        s = named_symbol(d, qualified_name(d), wants_declaration);
    d->depth--;
    return s;
}

const char *demangler_declaration(demangler *d) {
    return take_symbol(d, true).declaration;
}

bool demangle_cpp(byte_span name, buffer *out) {
    if (!name.size || name.data[0] != '?' || name.size >= DEMANGLE_MAX_MEMORY)
        return false;
    back_references known = {0};
    demangler d = {.known = &known};
    d.at = arena_copy(&d.memory, name.data, name.size);
    if (!d.at)
        demangler_fail(&d);
    const char *text = take_symbol(&d, false).name;
    if (!d.failed)
        buffer_append_text(out, text);
    arena_free(&d.memory);
    return !d.failed;
}

byte_span demangle_c(byte_span name, bool is_x86) {
    size_t end = name.size;
    while (end && is_digit((char)name.data[end - 1]))
        end--;
    bool has_size = end > 1 && end < name.size && name.data[end - 1] == '@' && name.data[0] != '?';
    if (has_size && end > 2 && name.data[end - 2] == '@')
        return (byte_span){name.data, end - 2};
    end = has_size ? end - 1 : name.size;
    if (is_x86 && end > 1 && (name.data[0] == '_' || (has_size && name.data[0] == '@')))
        return (byte_span){name.data + 1, end - 1};
    return name;
}
