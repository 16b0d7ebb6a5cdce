#include "symbols/function_name.h"

#include "base/text.h"

static bool ends_with(const char *text, size_t size, const char *suffix) {
    size_t length = strlen(suffix);
    return size >= length && memcmp(text + size - length, suffix, length) == 0;
}

static size_t without_qualifiers(const char *text, size_t size) {
    static const char *const qualifiers[] = {" ", "&", "const", "volatile", "noexcept", "__ptr64", "__restrict"};
    for (size_t i = 0; i < COUNT_OF(qualifiers);) {
        if (ends_with(text, size, qualifiers[i])) {
            size -= strlen(qualifiers[i]);
            i = 0;
        } else {
            i++;
        }
    }
    return size;
}

static bool is_word_part(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '$';
}

static bool is_operator_at(const char *text, size_t size, size_t at) {
    size_t end = at + strlen("operator");
    return end <= size && ends_with(text, end, "operator") && (!at || !is_word_part(text[at - 1])) &&
           (end == size || !is_word_part(text[end]));
}

/* Returns where the last parameter list opens, or 0 if there is none. */
static size_t parameters_at(const char *text, size_t size) {
    size_t at = without_qualifiers(text, size);
    if (!ends_with(text, at, ")"))
        return 0;
    for (size_t depth = 0; at-- > 0;) {
        depth += text[at] == ')';
        if (text[at] == '(' && --depth == 0) {
            size_t word = strlen("operator");
            return at >= word && is_operator_at(text, size, at - word) ? 0 : at;
        }
    }
    return 0;
}

/* Steps over the return type and calling convention: they end at the last space outside all brackets and quotes. */
static size_t name_at(const char *text, size_t size) {
    size_t start = 0;
    size_t depth = 0;
    for (size_t at = 0; at < size && (depth || !is_operator_at(text, size, at)); at++) {
        char c = text[at];
        bool opens_quote = c == '`' || (c == '\'' && at && text[at - 1] == ' ');
        if (opens_quote && c == '\'' && !depth)
            return 0; /* This is a phrase, such as: dynamic initializer for 'x' */
        if (opens_quote || c == '<' || c == '(' || c == '[' || c == '{')
            depth++;
        else if (depth && (c == '\'' || (c == '>' && text[at - 1] != '-') || c == ')' || c == ']' || c == '}'))
            depth--;
        else if (!depth && (c == ' ' || c == '*' || c == '&') && at + 1 < size)
            start = at + 1;
    }
    return start;
}

/* Demanglers add " [clone .cold]" or " (.cold)" to a part or copy of a function. */
static size_t without_clone_notes(const char *text, size_t size) {
    for (size_t at = 0; at + 1 < size; at++) {
        if (text[at] != '.' || text[at + 1] == '.')
            continue;
        if (ends_with(text, at, " [clone "))
            return at - strlen(" [clone ");
        if (ends_with(text, at, " ("))
            return at - strlen(" (");
    }
    return size;
}

byte_span function_without_parameters(byte_span text) {
    const char *letters = (const char *)text.data;
    size_t end = parameters_at(letters, text.size);
    while (end && letters[end - 1] == ' ')
        end--;
    return (byte_span){text.data, end ? end : text.size};
}

byte_span function_name_of(byte_span text) {
    const char *letters = (const char *)text.data;
    text.size = without_clone_notes(letters, text.size);
    size_t end = function_without_parameters(text).size;
    size_t start = end < text.size ? name_at(letters, end) : 0;
    return (byte_span){text.data + start, end - start};
}
