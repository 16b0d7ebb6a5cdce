/* Types, which a name holds as template arguments and in the declarations of enclosing functions. */
#include "symbols/demangle/parser.h"

enum { IS_CONST = 1, IS_VOLATILE = 2, IS_RESTRICT = 4, IS_UNALIGNED = 8, IS_MEMBER = 16 };

static demangled_type take_type(demangler *d, unsigned qualifiers);

static demangled_type plain(const char *text) {
    return (demangled_type){.before = text, .after = ""};
}

static const char *space_after(const char *text) {
    const char *last = *text ? text + strlen(text) - 1 : text;
    return is_letter(*last) || is_digit(*last) || *last == '>' ? " " : "";
}

const char *demangler_declare(demangler *d, demangled_type type, const char *name) {
    const char *before = type.convention ? demangler_join(d, type.before, type.convention) : type.before;
    return demangler_join(d, before, *name ? space_after(before) : "", name, type.after);
}

static const char *type_text(demangler *d, unsigned qualifiers) {
    return demangler_declare(d, take_type(d, qualifiers), "");
}

/* Each word has a space before it. */
static const char *qualifier_words(unsigned qualifiers) {
    static const char *const words[] = {"",
                                        " const",
                                        " volatile",
                                        " const volatile",
                                        " __restrict",
                                        " const __restrict",
                                        " volatile __restrict",
                                        " const volatile __restrict"};
    return words[qualifiers % COUNT_OF(words)];
}

static unsigned take_qualifiers(demangler *d) {
    char code = demangler_next(d);
    if (code >= 'A' && code <= 'D')
        return (unsigned)(code - 'A');
    if (code >= 'Q' && code <= 'T')
        return (unsigned)(code - 'Q') | IS_MEMBER;
    demangler_fail(d);
    return 0;
}

static unsigned take_pointer_qualifiers(demangler *d) {
    demangler_take(d, "E"); /* This marks a 64-bit pointer. */
    unsigned qualifiers = demangler_take(d, "I") ? IS_RESTRICT : 0;
    return qualifiers | (demangler_take(d, "F") ? IS_UNALIGNED : 0);
}

const char *demangler_convention(demangler *d) {
    static const char *const conventions[] = {"__cdecl", "__pascal",  "__thiscall", "__stdcall",   "__fastcall",
                                              NULL,      "__clrcall", "__eabi",     "__vectorcall"};
    size_t index = (size_t)(demangler_next(d) - 'A') / 2;
    return index < COUNT_OF(conventions) && conventions[index] ? conventions[index] : demangler_fail(d);
}

static const char *take_parameter(demangler *d) {
    back_references *known = d->known;
    if (is_digit(*d->at)) {
        size_t index = (size_t)(*d->at++ - '0');
        return index < known->parameter_count ? known->parameters[index] : demangler_fail(d);
    }
    const char *start = d->at;
    const char *text = type_text(d, 0);
    if (!d->failed && d->at - start > 1 && known->parameter_count < DEMANGLE_REMEMBERED)
        known->parameters[known->parameter_count++] = text;
    return text;
}

static const char *take_parameters(demangler *d) {
    if (demangler_take(d, "X"))
        return "void";
    const char *list = "";
    while (!d->failed && !demangler_take(d, "@")) {
        if (demangler_take(d, "Z"))
            return demangler_add_item(d, list, "...");
        list = demangler_add_item(d, list, take_parameter(d));
    }
    return list;
}

demangled_type demangler_function_type(demangler *d, bool has_this, const char **result) {
    unsigned qualifiers = 0;
    const char *reference = "";
    if (has_this) {
        qualifiers = take_pointer_qualifiers(d);
        reference = demangler_take(d, "G") ? " &" : demangler_take(d, "H") ? " &&" : "";
        qualifiers |= take_qualifiers(d);
    }
    demangled_type type = {.before = "", .convention = demangler_convention(d)};
    demangled_type returned = plain("");
    if (!demangler_take(d, "@")) {
        returned = take_type(d, demangler_take(d, "?") ? take_qualifiers(d) : 0);
        type.before = demangler_join(d, returned.before, " ");
    }
    if (result)
        *result = demangler_declare(d, returned, "");
    const char *parameters = take_parameters(d);
    const char *throws = demangler_take(d, "_E") ? " noexcept" : demangler_take(d, "Z") ? "" : demangler_fail(d);
    type.after = demangler_join(d, "(", parameters, ")", qualifier_words(qualifiers),
                                qualifiers & IS_UNALIGNED ? " __unaligned" : "", throws, reference, returned.after);
    return type;
}

static demangled_type take_pointer(demangler *d, const char *sign, unsigned qualifiers) {
    const char *class_name = NULL;
    demangled_type to;
    if (demangler_take(d, "6")) {
        to = demangler_function_type(d, false, NULL);
    } else if (demangler_take(d, "8")) {
        class_name = demangler_type_name(d);
        to = demangler_function_type(d, true, NULL);
    } else {
        qualifiers |= take_pointer_qualifiers(d);
        unsigned its_qualifiers = take_qualifiers(d);
        class_name = its_qualifiers & IS_MEMBER ? demangler_type_name(d) : NULL;
        to = take_type(d, its_qualifiers);
    }
    bool needs_brackets = to.convention || to.is_array;
    const char *words = qualifier_words(qualifiers);
    demangled_type type = {.after = needs_brackets ? demangler_join(d, ")", to.after) : to.after};
    type.before =
        demangler_join(d, to.before, space_after(to.before), qualifiers & IS_UNALIGNED ? "__unaligned " : "",
                       needs_brackets ? "(" : "", to.convention ? to.convention : "", to.convention ? " " : "",
                       class_name ? class_name : "", class_name ? "::" : "", sign, *words ? words + 1 : "");
    return type;
}

static demangled_type take_array(demangler *d, unsigned qualifiers) {
    const char *bounds = "";
    for (uint64_t rank = demangler_unsigned(d); rank && !d->failed; rank--) {
        const char *bound = demangler_number(d);
        bounds = demangler_join(d, bounds, "[", text_equal(bound, "0") ? "" : bound, "]");
    }
    qualifiers |= demangler_take(d, "$$C") ? take_qualifiers(d) : 0;
    demangled_type element = take_type(d, 0);
    return (demangled_type){.before = demangler_join(d, element.before, qualifier_words(qualifiers)),
                            .after = demangler_join(d, bounds, element.after),
                            .is_array = true};
}

static const char *take_named_type(demangler *d) {
    // clang-format off
    static const struct {
        const char *code;
        const char *text;
    } tags[] = {{"T", "union "}, {"U", "struct "}, {"V", "class "}, {"W4", "enum "}},
      basics[] = {
        {"X", "void"}, {"D", "char"}, {"C", "signed char"}, {"E", "unsigned char"}, {"F", "short"},
        {"G", "unsigned short"}, {"H", "int"}, {"I", "unsigned int"}, {"J", "long"}, {"K", "unsigned long"},
        {"M", "float"}, {"N", "double"}, {"O", "long double"}, {"_N", "bool"}, {"_J", "__int64"},
        {"_K", "unsigned __int64"}, {"_L", "__int128"}, {"_M", "unsigned __int128"}, {"_W", "wchar_t"},
        {"_Q", "char8_t"}, {"_S", "char16_t"}, {"_U", "char32_t"}, {"_P", "auto"}, {"_T", "decltype(auto)"},
        {"$$T", "std::nullptr_t"},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (demangler_take(d, tags[i].code))
            return demangler_join(d, tags[i].text, demangler_type_name(d));
    for (size_t i = 0; i < COUNT_OF(basics); i++)
        if (demangler_take(d, basics[i].code))
            return basics[i].text;
    if (!demangler_take(d, "?"))
        return demangler_fail(d);
    const char *placeholder = demangler_type_name_part(d); /* An example is <auto>. */
    return demangler_take(d, "@") ? placeholder : demangler_fail(d);
}

static demangled_type take_type(demangler *d, unsigned qualifiers) {
    if (!demangler_descend(d))
        return plain("");
    demangled_type type;
    if (*d->at >= 'P' && *d->at <= 'S')
        type = take_pointer(d, "*", qualifiers | (unsigned)(demangler_next(d) - 'P'));
    else if (demangler_take(d, "A"))
        type = take_pointer(d, "&", qualifiers);
    else if (demangler_take(d, "$$Q"))
        type = take_pointer(d, "&&", qualifiers);
    else if (demangler_take(d, "Y"))
        type = take_array(d, qualifiers);
    else if (demangler_take(d, "$$A6"))
        type = demangler_function_type(d, false, NULL);
    else if (demangler_take(d, "$$A8@@"))
        type = demangler_function_type(d, true, NULL);
    else
        type = plain(demangler_join(d, take_named_type(d), qualifier_words(qualifiers)));
    d->depth--;
    return type;
}

demangled_type demangler_variable_type(demangler *d) {
    bool is_pointer = (*d->at >= 'P' && *d->at <= 'S') || *d->at == 'A' || text_starts_with(d->at, "$$Q");
    demangled_type type = take_type(d, 0);
    if (is_pointer)
        take_pointer_qualifiers(d);
    /* After a pointer, the qualifiers repeat those of what it points to. */
    unsigned qualifiers = take_qualifiers(d);
    if (qualifiers & IS_MEMBER)
        demangler_type_name(d);
    if (!is_pointer)
        type.before = demangler_join(d, type.before, qualifier_words(qualifiers));
    return type;
}

/* A pointer to a member may have its declaration, and then has the offsets that the class's inheritance calls for. */
static const char *take_member_argument(demangler *d, bool is_function, int offset_count) {
    const char *list = is_function && *d->at == '?' ? demangler_declaration(d) : "";
    for (int i = 0; i < offset_count; i++)
        list = demangler_add_item(d, list, demangler_number(d));
    return demangler_join(d, "{", list, "}");
}

/* Returns NULL if the argument is not a value. */
static const char *take_value_argument(demangler *d) {
    if (demangler_take(d, "$M"))
        take_type(d, 0); /* This is the type that `auto` was deduced as. */
    else if (text_starts_with(d->at, "$$") || !demangler_take(d, "$"))
        return NULL;
    char code = demangler_next(d);
    if (code == '0')
        return demangler_number(d);
    if (code == '1' || code == 'E')
        return demangler_join(d, code == '1' ? "&" : "", demangler_declaration(d));
    if (code >= 'F' && code <= 'J')
        return take_member_argument(d, code >= 'H', code <= 'G' ? code - 'F' + 2 : code - 'H' + 1);
    return demangler_fail(d);
}

const char *demangler_template_arguments(demangler *d) {
    const char *list = "";
    while (!d->failed && !demangler_take(d, "@")) {
        /* These codes are empty packs and the border between two packs, which print nothing. */
        if (demangler_take(d, "$S") || demangler_take(d, "$$V") || demangler_take(d, "$$$V") ||
            demangler_take(d, "$$Z"))
            continue;
        const char *argument = demangler_take(d, "$$Y") ? demangler_type_name(d) : take_value_argument(d);
        if (!argument) {
            demangler_take(d, "$$B");
            argument = type_text(d, demangler_take(d, "$$C") ? take_qualifiers(d) : 0);
        }
        list = demangler_add_item(d, list, argument);
    }
    return list;
}
