#include "base/warnings.h"

#include "base/text.h"

static bool is_listed(const warnings *w, const char *code, const char *message) {
    for (size_t i = 0; i < w->list.count; i++)
        if (text_equal(w->list.items[i].code, code) && (!message || text_equal(w->list.items[i].message, message)))
            return true;
    return false;
}

void warnings_add(warnings *w, const char *code, const char *format, ...) {
    buffer message = {0};
    BUFFER_APPEND_ARGUMENTS(&message, format);
    if (!is_listed(w, code, buffer_text(&message))) {
        warning added = {arena_strdup(&w->memory, code), arena_strdup(&w->memory, buffer_text(&message))};
        if (added.code && added.message)
            (void)array_push(&w->list, added);
    }
    buffer_free(&message);
}

void warnings_copy(warnings *to, const warnings *from) {
    for (size_t i = 0; i < from->list.count; i++)
        warnings_add(to, from->list.items[i].code, "%s", from->list.items[i].message);
}

void warnings_copy_about(warnings *to, const warnings *from, const char *subject, const char *skipped_code) {
    for (size_t i = 0; i < from->list.count; i++) {
        const warning *w = &from->list.items[i];
        if (skipped_code && text_equal(w->code, skipped_code))
            continue;
        bool is_named = text_starts_with(w->message, subject) && w->message[strlen(subject)] == ':';
        warnings_add(to, w->code, "%s%s%s", is_named ? "" : subject, is_named ? "" : ": ", w->message);
    }
}

bool warnings_have(const warnings *w, const char *code) {
    return is_listed(w, code, NULL);
}

void warnings_free(warnings *w) {
    array_free(&w->list);
    arena_free(&w->memory);
}
