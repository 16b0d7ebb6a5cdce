#include "symbols/search/search.h"

#include "base/text.h"
#include "os/folder.h"
#include "symbols/search/store.h"

#define NOT_IN_PATH SIZE_MAX

const char *search_take_message(search *s, etwperf_error *error) {
    if (error->code == ETWPERF_ERROR_NO_MEMORY)
        memory_fail();
    const char *message = search_text(s, "%s", error->message);
    error_free(error);
    return message;
}

etwperf_error *search_read_line(const char *path, char *line, size_t capacity) {
    size_t got = 0;
    os_file *file = NULL;
    etwperf_error *error = os_file_open(path, &file);
    if (!error)
        error = os_file_read_at(file, 0, line, capacity - 1, &got);
    os_file_close(file);
    line[error ? 0 : got] = 0;
    line[strcspn(line, "\r\n")] = 0;
    return error;
}

void search_warn(search *s, const char *code, const char *message) {
    warnings_add(s->places->options->warnings, code, "%s", message);
}

void search_warn_once(search *s, const symbol_place *server, const char *code, const char *message) {
    if (!server) {
        search_warn(s, code, message);
        return;
    }
    if (server->is_warned_of)
        return;
    symbol_path *path = &s->places->path;
    for (size_t i = 0; i < path->count; i++)
        path->items[i].is_warned_of |= text_equal(path->items[i].location, server->location);
    search_warn(s, code,
                search_text(s,
                            "%s. Only this server's first bad answer is reported; 'etwperf symbols' has each module's",
                            message));
}

etwperf_error *search_report(search_places *places, const char *activity, uint64_t done, uint64_t total) {
    places->is_cancelled =
        places->is_cancelled || !progress_report(&places->options->on_progress, activity, done, total);
    return places->is_cancelled ? error_cancelled() : NULL;
}

/* `origin` is the place of the symbol path that led to the file, or NULL. */
static bool try_path(search *s, const symbol_place *origin, const char *path, file_form form) {
    os_file *file = NULL;
    etwperf_error *error = os_file_open(path, &file);
    if (error)
        s->unreadable(s, error, path);
    bool is_taken = !error && store_take(s, origin, form, &(store_arrival){.file = file}, path);
    os_file_close(file);
    return is_taken;
}

static const char *find(search *s, const char *folder, const char *subfolder, const char *name) {
    const char *relative = *subfolder ? search_text(s, "%s/%s", subfolder, name) : name;
    return folder_index_find(&s->places->folders, s->scratch, folder, relative);
}

static bool try_in(search *s, const symbol_place *place, const char *subfolder, file_form form) {
    const char *path = find(s, place->location, subfolder, form.name);
    return path && try_path(s, place->element == NOT_IN_PATH ? NULL : place, path, form);
}

/* In place of a file, a store may hold a file.ptr that says where the file is, or why it is gone. */
static bool follow_pointer(search *s, symbol_place *place) {
    const char *path = find(s, place->location, store_folder(s, place), "file.ptr");
    char text[1024] = {0};
    etwperf_error *error = path ? search_read_line(path, text, sizeof text) : NULL;
    if (error)
        s->unreadable(s, error, path);
    if (text_starts_with(text, "PATH:") && os_path_kind_of(text + strlen("PATH:")) == OS_PATH_FILE) {
        const char *target = search_text(s, "%s", text + strlen("PATH:"));
        return try_path(s, place, target, s->forms[text_ends_with_nocase(target, "_") ? 1 : 0]);
    }
    if (*text)
        s->known_miss = search_text(s, "%s was not found; %s says: %s", s->name, path, text);
    return false;
}

/* Debuggers also look in a folder named after the module's extension. */
static bool try_flat(search *s, const symbol_place *place, file_form form) {
    const char *dot = strrchr(text_file_name(s->module_path), '.');
    if (try_in(s, place, "", form))
        return true;
    return dot && is_plain_file_name(dot + 1) &&
           (try_in(s, place, dot + 1, form) || try_in(s, place, search_text(s, "symbols/%s", dot + 1), form));
}

static bool try_folder(search *s, symbol_place *place) {
    for (size_t i = 0; i < s->form_count && store_exists(s, place); i++)
        if ((place->kind == PLACE_FOLDER && try_flat(s, place, s->forms[i])) ||
            (*s->key.text && try_in(s, place, store_folder(s, place), s->forms[i])))
            return true;
    return false;
}

static const char *folder_of(search *s, const char *path) {
    size_t length = (size_t)(text_file_name(path) - path);
    return length ? search_text(s, "%.*s", (int)MAX_OF(length - 1, 1), path) : ".";
}

/* These folders may have come with the trace, so a file.ptr in them is not followed. WPR leaves the PDBs of .NET's
 * native images in TRACE.NGENPDB, and PerfView in "symbols". */
static bool try_beside_trace(search *s, const char *trace) {
    const char *folder = folder_of(s, trace);
    const char *folders[] = {folder, search_text(s, "%s.NGENPDB", trace), search_text(s, "%s/symbols", folder)};
    for (size_t i = 0; i < COUNT_OF(folders) && !text_equal(trace, "-"); i++)
        if (try_folder(s, &(symbol_place){.kind = PLACE_FOLDER, .location = folders[i], .element = NOT_IN_PATH}))
            return true;
    return false;
}

static bool try_in_archive(search *s, const char *trace, etl_container *archive, file_form form) {
    bool is_taken = false;
    for (size_t i = 0; !is_taken && i < etl_container_member_count(archive); i++) {
        const char *member = etl_container_member_name(archive, i);
        if (!text_equal_nocase(text_file_name(member), form.name))
            continue;
        const char *shown_as = search_text(s, "%s: %s", trace, member);
        os_file *file = NULL;
        etwperf_error *error = etl_container_extract(archive, i, &file);
        if (error)
            s->unreadable(s, error, shown_as);
        is_taken = !error && store_take(s, NULL, form, &(store_arrival){.file = file}, shown_as);
        os_file_close(file);
    }
    return is_taken;
}

static bool try_beside_recorded(search *s, const char *recorded) {
    const char *local = os_local_path(s->scratch, recorded);
    const char *path = local ? search_text(s, "%s/%s", folder_of(s, local), s->name) : NULL;
    return path && os_path_kind_of(path) == OS_PATH_FILE && try_path(s, NULL, path, s->forms[0]);
}

static bool try_near_traces(search *s) {
    const symbolizer_options *options = s->places->options;
    for (size_t i = 0; i < options->trace_count; i++) {
        if (try_beside_trace(s, options->trace_paths[i]))
            return true;
        for (size_t form = 0; options->archives && options->archives[i] && form < s->form_count; form++)
            if (try_in_archive(s, options->trace_paths[i], options->archives[i], s->forms[form]))
                return true;
    }
    return try_beside_recorded(s, s->recorded_path) ||
           (s->module_path != s->recorded_path && try_beside_recorded(s, s->module_path));
}

static void list_forms(search *s) {
    size_t length = strlen(s->name);
    const char *dot = strrchr(s->name, '.');
    size_t last = length - 1;
    while (last && (s->name[last] & 0xC0) == 0x80)
        last--;
    s->forms[0] = (file_form){s->name, CONTENT_NATIVE};
    s->forms[1] = (file_form){search_text(s, "%.*s_", (int)last, s->name), CONTENT_CABINET};
    s->forms[2] = (file_form){search_text(s, "%.*s.sym", (int)(dot ? (size_t)(dot - s->name) : length), s->name),
                              CONTENT_BREAKPAD};
    s->form_count = s->takes_breakpad ? 3 : 2;
}

bool search_run(search *s) {
    if (!is_plain_file_name(s->name))
        return false;
    const symbol_path *path = &s->places->path;
    list_forms(s);
    for (size_t i = 0; i < path->count; i++) {
        symbol_place *place = &path->items[i];
        if (place->kind != PLACE_SERVER &&
            (try_folder(s, place) || (place->exists && *s->key.text && follow_pointer(s, place))))
            return true;
        if (place->kind == PLACE_FOLDER && !place->exists && !s->known_miss)
            s->known_miss = search_text(s, "%s was not found; there is no folder %s", s->name, place->location);
    }
    if (!s->places->options->cache_only && try_near_traces(s))
        return true;
    for (size_t i = 0; i < path->count && s->asks_servers && *s->key.text; i++)
        if (path->items[i].kind == PLACE_SERVER && search_ask_server(s, &path->items[i]))
            return true;
    return false;
}
