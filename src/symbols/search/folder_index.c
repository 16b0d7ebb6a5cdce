#include "symbols/search/folder_index.h"

#include "base/text.h"
#include "os/folder.h"

typedef struct spelling {
    const char *name;
    const struct spelling *next;
} spelling;

typedef struct {
    folder_index *index;
    const char *folder;
} listing;

static const buffer *make_key(folder_index *index, const char *folder, const char *name) {
    buffer_truncate(&index->key, 0);
    buffer_append_text(&index->key, folder);
    buffer_append_u8(&index->key, '/');
    text_append_lower(&index->key, name);
    return &index->key;
}

static void add_name(void *context, const char *name) {
    const listing *in = context;
    dict *names = &in->index->names;
    const buffer *key = make_key(in->index, in->folder, name);
    const spelling **list = dict_put_value(names, buffer_text(key), key->size);
    spelling *added = arena_alloc(&names->memory, sizeof *added);
    const char *copy = arena_strdup(&names->memory, name);
    if (!list || !added || !copy)
        return;
    *added = (spelling){copy, *list};
    *list = added;
}

static const spelling *spellings_of(folder_index *index, const char *folder, const char *name) {
    index->names.value_size = sizeof(const spelling *);
    const buffer *key = make_key(index, folder, "");
    if (!dict_find(&index->names, buffer_text(key), key->size) && dict_put(&index->names, buffer_text(key), key->size))
        os_folder_list(folder, add_name, &(listing){index, folder});
    key = make_key(index, folder, name);
    dict_entry *entry = dict_find(&index->names, buffer_text(key), key->size);
    return entry ? *(const spelling **)dict_value(entry) : NULL;
}

/* Recurses once for each part of `relative`. */
static const char *find_listed(folder_index *index, arena *memory, const char *folder, const char *relative) {
    size_t length = strcspn(relative, "/");
    const char *part = arena_copy(memory, relative, length);
    for (const spelling *s = part ? spellings_of(index, folder, part) : NULL; s; s = s->next) {
        const char *path = arena_printf(memory, "%s/%s", folder, s->name);
        if (path && relative[length])
            path = find_listed(index, memory, path, relative + length + 1);
        if (path && os_path_kind_of(path) == OS_PATH_FILE)
            return path;
    }
    return NULL;
}

const char *folder_index_find(folder_index *index, arena *memory, const char *folder, const char *relative) {
    /* Trying the name as given spares the listing, and sees files that were added after it. */
    const char *path = arena_printf(memory, "%s/%s", folder, relative);
    if (path && os_path_kind_of(path) == OS_PATH_FILE)
        return path;
    return os_paths_ignore_case() ? NULL : find_listed(index, memory, folder, relative);
}

void folder_index_free(folder_index *index) {
    dict_free(&index->names);
    buffer_free(&index->key);
}
