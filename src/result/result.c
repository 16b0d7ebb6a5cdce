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
    if (!t || !copy || !array_push(&r->tables, t))
        return &r->spare;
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

stack_profile *result_add_profile(result *r, const char *name) {
    stack_profile *p = arena_alloc(&r->memory, sizeof *p);
    if (!p || !array_push(&r->profiles, p))
        return &r->spare_profile;
    p->name = stack_profile_intern(p, name);
    return p;
}

static size_t profile_index(const result *r, const char *name) {
    size_t i = 0;
    while (i < r->profiles.count && !text_equal(r->profiles.items[i]->name, name))
        i++;
    return i;
}

stack_profile *result_find_profile(const result *r, const char *name) {
    size_t i = profile_index(r, name);
    return i < r->profiles.count ? r->profiles.items[i] : NULL;
}

void result_take_profile(result *r, result *from, const char *name) {
    size_t i = profile_index(from, name);
    stack_profile *moved =
        i < from->profiles.count ? arena_copy(&r->memory, from->profiles.items[i], sizeof *moved) : NULL;
    if (!moved || !array_push(&r->profiles, moved))
        return;
    for (from->profiles.count--; i < from->profiles.count; i++)
        from->profiles.items[i] = from->profiles.items[i + 1];
    r->start_time = r->start_time ? r->start_time : from->start_time;
    r->duration_s = r->duration_s > 0 ? r->duration_s : from->duration_s;
}

const table *result_series_totals(const result *r) {
    return r->series.is_shown ? result_find_table(r, "totals") : NULL;
}

void result_add_note(result *r, const char *text) {
    if (text)
        (void)array_push(&r->notes, text);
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
    for (size_t i = 0; i < r->profiles.count; i++)
        stack_profile_free(r->profiles.items[i]);
    stack_profile_free(&r->spare_profile);
    array_free(&r->profiles);
    series_set_free(&r->series);
    arena_free(&r->memory);
    free(r);
}
