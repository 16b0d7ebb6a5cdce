#include "symbols/search/store.h"

#include "base/utf.h"
#include "os/cabinet.h"
#include "os/folder.h"

enum { COPY_PIECE_SIZE = 256 << 10 };

bool store_exists(search *s, symbol_place *place) {
    if (!place->is_examined) {
        place->is_examined = true;
        place->exists = os_path_kind_of(place->location) == OS_PATH_FOLDER;
        place->has_two_levels =
            place->exists && folder_index_find(&s->places->folders, s->scratch, place->location, "index2.txt");
    }
    return place->exists;
}

const char *store_first_level(search *s) {
    const char *end = s->name;
    for (int i = 0; i < 2 && *end; i++)
        utf8_next(&end, s->name + strlen(s->name));
    return search_text(s, "%.*s", (int)(end - s->name), s->name);
}

const char *store_folder(search *s, symbol_place *place) {
    if (!store_exists(s, place) || !place->has_two_levels)
        return search_text(s, "%s/%s", s->name, s->key.text);
    return search_text(s, "%s/%s/%s", store_first_level(s), s->name, s->key.text);
}

symbol_place *store_next_downstream(search *s, const symbol_place *origin, symbol_place *after) {
    if (!origin || !*s->key.text)
        return NULL;
    for (symbol_place *place = after ? after + 1 : s->places->path.items; place < origin; place++)
        if (place->kind == PLACE_CACHE || (place->kind == PLACE_STORE && place->element == origin->element))
            return place;
    return NULL;
}

static void warn_of_store(search *s, const symbol_place *store, etwperf_error *cause) {
    search_warn(s, "symbols_cache",
                search_text(s, "cannot keep symbols in %s: %s", store->location, search_take_message(s, cause)));
}

void store_arrival_close(search *s, store_arrival *arrival) {
    os_file_close(arrival->file);
    if (arrival->store) {
        const char *last_slash = strrchr(arrival->folder, '/');
        os_folder_remove_if_empty(arrival->folder);
        if (last_slash)
            os_folder_remove_if_empty(search_text(s, "%.*s", (int)(last_slash - arrival->folder), arrival->folder));
    }
    *arrival = (store_arrival){0};
}

static bool open_in_store(search *s, symbol_place *store, file_form form, store_arrival *arrival) {
    arrival->store = store;
    arrival->folder = search_text(s, "%s/%s", store->location, store_folder(s, store));
    arrival->path = search_text(s, "%s/%s", arrival->folder, form.name);
    etwperf_error *error = memory_failed() ? error_no_memory() : os_folder_create(arrival->folder);
    if (!error)
        error = os_file_create_replacement(arrival->path, &arrival->file);
    if (error) {
        warn_of_store(s, store, error);
        store_arrival_close(s, arrival);
        return false;
    }
    store->exists = true;
    return true;
}

etwperf_error *store_arrival_open(search *s, const symbol_place *origin, file_form form, store_arrival *arrival) {
    for (symbol_place *at = store_next_downstream(s, origin, NULL); at; at = store_next_downstream(s, origin, at))
        if (open_in_store(s, at, form, arrival))
            return NULL;
    return os_file_create_temporary(&arrival->file);
}

static etwperf_error *copy_file(search *s, const os_file *from, os_file *to) {
    uint8_t *piece = memory_alloc(COPY_PIECE_SIZE);
    uint64_t size = 0;
    etwperf_error *error = piece ? os_file_size(from, &size) : error_no_memory();
    const char *activity = search_text(s, "Copying %s", s->name);
    size_t got = COPY_PIECE_SIZE;
    for (uint64_t done = 0; !error && got == COPY_PIECE_SIZE; done += got) {
        error = search_report(s->places, activity, done, size);
        if (!error)
            error = os_file_read_at(from, done, piece, COPY_PIECE_SIZE, &got);
        if (!error)
            error = os_file_write(to, piece, got);
    }
    free(piece);
    return error;
}

static void copy_downstream(search *s, const symbol_place *origin, symbol_place *after, file_form form,
                            const os_file *file) {
    for (symbol_place *at = store_next_downstream(s, origin, after); at; at = store_next_downstream(s, origin, at)) {
        store_arrival copy = {0};
        if (!open_in_store(s, at, form, &copy))
            continue;
        etwperf_error *error = copy_file(s, file, copy.file);
        if (!error)
            error = os_file_commit(copy.file);
        if (error)
            warn_of_store(s, at, error);
        store_arrival_close(s, &copy);
    }
}

static bool take_cabinet(search *s, const symbol_place *origin, const os_file *cabinet, const char *shown_as) {
    file_form unpacked = {s->name, CONTENT_NATIVE};
    store_arrival arrival = {0};
    etwperf_error *error = store_arrival_open(s, origin, unpacked, &arrival);
    error_keep_first(&error, search_report(s->places, search_text(s, "Unpacking %s", s->name), 0, 0));
    if (!error)
        error = os_cabinet_unpack(cabinet, arrival.file);
    bool is_taken = !error && store_take(s, origin, unpacked, &arrival, shown_as);
    if (error)
        s->unreadable(s, error, shown_as);
    store_arrival_close(s, &arrival);
    return is_taken;
}

bool store_take(search *s, const symbol_place *origin, file_form form, store_arrival *arrival, const char *shown_as) {
    if (form.content == CONTENT_CABINET)
        return take_cabinet(s, origin, arrival->file, shown_as);
    if (s->places->is_cancelled || !s->offer(s, form.content, arrival->file, shown_as))
        return false;
    copy_downstream(s, origin, arrival->store, form, arrival->file);
    etwperf_error *error = arrival->store ? os_file_commit(arrival->file) : NULL;
    s->found_at = arrival->store && !error ? arrival->path : shown_as;
    if (error)
        warn_of_store(s, arrival->store, error);
    return true;
}
