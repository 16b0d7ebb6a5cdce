#include "result/result.h"

#include "base/text.h"

result *result_create(const char *command) {
    result *r = memory_zeroed(1, sizeof *r);
    if (r)
        r->command = arena_strdup(&r->memory, command);
    if (r && r->command)
        return r;
    result_destroy(r);
    return NULL;
}

table *result_add_table(result *r, const char *name, unsigned flags) {
    table *t = arena_alloc(&r->memory, sizeof *t);
    const char *copy = arena_strdup(&r->memory, name);
    if (!t || !copy || !array_push(&r->tables, t)) {
        r->memory.failed = true;
        return &r->spare;
    }
    t->name = copy;
    t->flags = flags;
    return t;
}

table *result_find_table(const result *r, const char *name) {
    for (size_t i = 0; i < r->tables.count; i++)
        if (text_equal(r->tables.items[i]->name, name))
            return r->tables.items[i];
    return NULL;
}

const table *result_series_totals(const result *r) {
    return r->series.is_shown ? result_find_table(r, "totals") : NULL;
}

void result_note(result *r, const char *format, ...) {
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *copy = arena_strdup(&r->memory, buffer_text(&text));
    r->memory.failed |= text.failed || !copy || !array_push(&r->notes, copy);
    buffer_free(&text);
}

etwperf_error *result_check(const result *r) {
    bool failed = memory_failed() || r->memory.failed || r->warnings.failed || stack_profile_failed(&r->stacks) ||
                  series_set_failed(&r->series);
    for (size_t i = 0; i < r->tables.count; i++)
        failed |= r->tables.items[i]->memory.failed;
    return failed ? error_no_memory() : NULL;
}

void result_destroy(result *r) {
    if (!r)
        return;
    for (size_t i = 0; i < r->tables.count; i++)
        table_free(r->tables.items[i]);
    table_free(&r->spare);
    array_free(&r->tables);
    array_free(&r->notes);
    warnings_free(&r->warnings);
    stack_profile_free(&r->stacks);
    stack_profile_free(&r->other_stacks);
    series_set_free(&r->series);
    arena_free(&r->memory);
    free(r);
}
