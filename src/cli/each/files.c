/* Finding the traces in folders. */
#include "cli/each/each.h"
#include "os/file.h"
#include "os/folder.h"
#include "query/inputs.h"

static const char *const trace_extensions[] = {".etl", ".etl.zip", ".diagsession"};

typedef struct {
    arena *memory;
    ARRAY(const char *) files;
} search;

typedef struct folder {
    const char *path;
    const struct folder *parent;
    search *search;
    ARRAY(const char *) entries;
} folder;

static bool is_named_as_trace(const char *path) {
    for (size_t i = 0; i < COUNT_OF(trace_extensions); i++)
        if (text_ends_with_nocase(path, trace_extensions[i]))
            return true;
    return false;
}

static void add_entry(void *context, const char *name) {
    folder *f = context;
    const char *path = arena_printf(f->search->memory, "%s%s%s", f->path, *text_file_name(f->path) ? "/" : "", name);
    if (path)
        (void)array_push(&f->entries, path);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_folder(search *s, const char *path, const folder *parent) {
    for (const folder *above = parent; above; above = above->parent)
        if (os_same_file(path, above->path)) /* A link that leads back up. */
            return;
    folder f = {.path = path, .parent = parent, .search = s};
    os_folder_list(path, add_entry, &f);
    array_sort(&f.entries, compare_paths);
    for (size_t i = 0; i < f.entries.count; i++) {
        if (os_path_kind_of(f.entries.items[i]) == OS_PATH_FOLDER)
            add_folder(s, f.entries.items[i], &f);
        else if (is_named_as_trace(f.entries.items[i]))
            (void)array_push(&s->files, f.entries.items[i]);
    }
    array_free(&f.entries);
}

static void drop_file(search *s, const char *path) {
    for (size_t i = 0; i < s->files.count; i++)
        if (s->files.items[i] && text_equal_nocase(text_file_name(s->files.items[i]), text_file_name(path)) &&
            os_same_file(s->files.items[i], path))
            s->files.items[i] = NULL;
}

/* X.kernel.etl is read with X.etl, and must not count again alone. */
static void drop_siblings(search *s) {
    for (size_t i = 0; i < s->files.count; i++) {
        text_list siblings = s->files.items[i] ? inputs_read_with(s->memory, s->files.items[i]) : (text_list){0};
        for (size_t k = 0; k < siblings.count; k++)
            drop_file(s, siblings.items[k]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->files.count; i++)
        if (s->files.items[i])
            s->files.items[kept++] = s->files.items[i];
    s->files.count = kept;
}

etwperf_error *each_find_files(arena *memory, text_list operands, text_list *out) {
    search s = {.memory = memory};
    for (size_t i = 0; i < operands.count; i++) {
        size_t count_before = s.files.count;
        if (os_path_kind_of(operands.items[i]) == OS_PATH_FOLDER)
            add_folder(&s, operands.items[i], NULL);
        if (s.files.count == count_before)
            (void)array_push(&s.files, operands.items[i]);
    }
    drop_siblings(&s);
    *out = (text_list){0};
    if (s.files.count)
        *out = (text_list){arena_copy(memory, s.files.items, s.files.count * sizeof *s.files.items), s.files.count};
    array_free(&s.files);
    return memory_check();
}
