#include "symbols/symbolizer.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "symbols/breakpad.h"
#include "symbols/managed/portable_pdb.h"
#include "symbols/pdb/pdb.h"
#include "symbols/pe.h"
#include "symbols/resolution.h"

static const char *usual_cache(arena *memory) {
    const char *folder = os_cache_folder(memory);
    return folder ? arena_printf(memory, "%s/etwperf/symbols", folder) : NULL;
}

static const char *path_from_environment(arena *memory) {
    const char *first = os_environment(memory, "_NT_ALT_SYMBOL_PATH");
    const char *second = os_environment(memory, "_NT_SYMBOL_PATH");
    return text_or_empty(arena_printf(memory, "%s;%s", text_or_empty(first), text_or_empty(second)));
}

etwperf_error *symbolizer_create(const symbolizer_options *options, symbolizer **out) {
    symbolizer *s = *out = memory_zeroed(1, sizeof *s);
    if (!s)
        return error_no_memory();
    s->options = *options;
    s->places = (search_places){.options = &s->options, .memory = &s->memory};
    const char *path = options->symbol_path ? options->symbol_path : path_from_environment(&s->memory);
    const char *cache = options->default_cache ? options->default_cache : usual_cache(&s->memory);
    s->places.path = symbol_path_parse(&s->memory, options->cache_only ? "cache*" : path, cache);
    return memory_check();
}

void symbolizer_destroy(symbolizer *s) {
    if (!s)
        return;
    for (size_t i = 0; i < s->archived.count; i++)
        saved_symbols_free(&s->archived.items[i].saved);
    array_free(&s->archived);
    folder_index_free(&s->places.folders);
    array_free(&s->places.path);
    os_http_close(s->places.http);
    dict_free(&s->strings);
    arena_free(&s->memory);
    free(s);
}

static const char *keep(resolution *r, const char *text) {
    return lookup_text(&r->lookup, (byte_span){(const uint8_t *)text, strlen(text)});
}

/* `server` is where the file came from, or NULL. */
static void warn(search *s, const char *code, const symbol_place *server, const char *message) {
    resolution *r = s->context;
    search_warn_once(s, server, code, search_text(s, "%s: %s", r->module->name, keep(r, message)));
}

static void report_unreadable(search *s, etwperf_error *cause, const char *shown_as) {
    resolution *r = s->context;
    const char *message = search_text(s, "cannot use %s: %s", shown_as, search_take_message(s, cause));
    warn(s, "symbols_damaged", s->server, message);
    r->damage = r->damage ? r->damage : message;
}

bool resolution_judge(search *s, etwperf_error *error, const char *shown_as) {
    resolution *r = s->context;
    if (!error && !r->lookup.work_left)
        error = error_new(ETWPERF_ERROR_INPUT, "its records overlap far more than a sound file's can");
    if (!error)
        return true;
    if (error->code == ETWPERF_ERROR_NO_DATA)
        error_free(error);
    else
        report_unreadable(s, error, shown_as);
    return false;
}

bool resolution_accepts(search *s, store_key found, store_key wanted, const char *shown_as) {
    resolution *r = s->context;
    if (text_equal_nocase(found.text, wanted.text))
        return true;
    if (!r->mismatch) {
        r->mismatch_server = s->server;
        r->mismatch = search_text(s, "%s is of another build: it has the identity %s, and the trace needs %s", shown_as,
                                  found.text, wanted.text);
    }
    return false;
}

/* Answers from a file of the right build, or leaves no answers at all. */
static bool answer_with(search *s, etwperf_error *(*reader)(const os_file *, lookup *), const os_file *file,
                        const char *shown_as) {
    resolution *r = s->context;
    uint64_t size = 0;
    etwperf_error *error = os_file_size(file, &size);
    lookup_restart(&r->lookup, size);
    if (!resolution_judge(s, error ? error : reader(file, &r->lookup), shown_as)) {
        lookup_restart(&r->lookup, 0);
        return false;
    }
    if (r->lookup.caveat)
        warn(s, "symbols_partial", NULL, search_text(s, "%s %s", shown_as, r->lookup.caveat));
    return true;
}

/* A ReadyToRun image can name the PDB of its IL. */
static void decline_portable(search *s, const os_file *file, const char *shown_as) {
    resolution *r = s->context;
    buffer pdb = {0};
    guid id = {0};
    etwperf_error *error = portable_pdb_load(file, &pdb);
    error = error ? error : portable_pdb_read_guid((byte_span){pdb.data, pdb.size}, &id);
    buffer_free(&pdb);
    if (error)
        report_unreadable(s, error_wrap(error, "as a portable PDB"), shown_as);
    else if (resolution_accepts(s, store_key_of_pdb(&id, 1), s->key, shown_as))
        r->useless = search_text(s, "%s is a portable PDB, which has lines but names no address", shown_as);
}

static bool offer_symbols(search *s, file_content content, const os_file *file, const char *shown_as) {
    resolution *r = s->context;
    store_key key;
    bool is_pdb = content == CONTENT_NATIVE;
    if (is_pdb && portable_pdb_is(file)) {
        decline_portable(s, file, shown_as);
        return false;
    }
    etwperf_error *error = is_pdb ? pdb_read_key(file, &key) : breakpad_read_key(file, &key);
    if (error) {
        report_unreadable(s, error, shown_as);
        return false;
    }
    if (!resolution_accepts(s, key, s->key, shown_as) ||
        !answer_with(s, is_pdb ? pdb_answer : breakpad_answer, file, shown_as))
        return false;
    r->status->state = is_pdb ? SYMBOLS_PDB : SYMBOLS_BREAKPAD;
    return true;
}

static void give_up(resolution *r, symbols_state state, const char *detail) {
    r->status->state = state;
    r->status->detail = keep(r, detail);
}

search resolution_search(resolution *r, const char *recorded_path) {
    return (search){.places = &r->owner->places,
                    .scratch = &r->scratch,
                    .name = text_file_name(recorded_path),
                    .recorded_path = recorded_path,
                    .module_path = r->module->path,
                    .unreadable = report_unreadable,
                    .context = r};
}

void resolution_conclude(search *s, store_key key, bool is_found) {
    resolution *r = s->context;
    r->status->pdb_name = keep(r, s->name);
    r->status->pdb_key = keep(r, key.text);
    if (is_found) {
        r->status->file = keep(r, s->found_at);
        return;
    }
    const char *miss = r->useless ? r->useless : s->known_miss;
    if (!is_plain_file_name(s->name))
        give_up(r, SYMBOLS_MISSING, "the name of its PDB is not a plain file name, so it was not looked for");
    else if (r->damage)
        give_up(r, SYMBOLS_DAMAGED, r->damage);
    else if (r->mismatch)
        give_up(r, SYMBOLS_MISMATCHED, r->mismatch);
    else if (s->not_asked)
        give_up(r, SYMBOLS_NOT_FETCHED, s->not_asked);
    else
        give_up(r, SYMBOLS_MISSING, miss ? miss : search_text(s, "%s was not found", s->name));
    if (r->mismatch)
        warn(s, "symbols_mismatched", r->mismatch_server, r->mismatch);
}

static void find_symbols(resolution *r, const char *pdb_path, store_key key) {
    search s = resolution_search(r, pdb_path);
    s.key = key;
    s.takes_breakpad = s.asks_servers = true;
    s.offer = offer_symbols;
    resolution_conclude(&s, key, search_run(&s));
}

/* Windows leaves the time stamp out of some image records, but not the checksum. */
static bool is_same_build(const module_identity *traced, const module_identity *found) {
    if (*traced->pdb_path && *found->pdb_path)
        return guid_equal(&traced->pdb_guid, &found->pdb_guid) && traced->pdb_age == found->pdb_age;
    if (traced->size != found->size)
        return false;
    return traced->timestamp ? traced->timestamp == found->timestamp
                             : traced->checksum && traced->checksum == found->checksum;
}

static bool offer_binary(search *s, file_content content, const os_file *file, const char *shown_as) {
    resolution *r = s->context;
    (void)content;
    etwperf_error *error = pe_read_identity(file, s->scratch, &r->binary);
    if (error) {
        report_unreadable(s, error, shown_as);
        return false;
    }
    if (is_same_build(r->module, &r->binary))
        return true;
    if (!r->other_binary)
        r->other_binary = search_text(s, "%s has the time stamp and size %s where the trace has %s", shown_as,
                                      store_key_of_binary(r->binary.timestamp, r->binary.size).text,
                                      store_key_of_binary(r->module->timestamp, r->module->size).text);
    return false;
}

static bool offer_own_names(search *s, file_content content, const os_file *file, const char *shown_as) {
    return offer_binary(s, content, file, shown_as) && answer_with(s, pe_answer, file, shown_as);
}

static search new_binary_search(resolution *r) {
    search s = resolution_search(r, r->module->path);
    s.name = r->module->name;
    if (r->module->timestamp)
        s.key = store_key_of_binary(r->module->timestamp, r->module->size);
    return s;
}

/* A trace that was not merged names no PDB, so the binary must. Returns false if no matching binary is found. */
static bool find_symbols_through_binary(resolution *r) {
    static const char cause[] = "the trace does not name its PDB";
    search s = new_binary_search(r);
    s.asks_servers = true;
    s.offer = offer_binary;
    if (!search_run(&s)) {
        const char *why = r->other_binary ? r->other_binary : s.not_asked ? s.not_asked : "the binary was not found";
        give_up(r, SYMBOLS_NO_IDENTITY, search_text(&s, "%s, and %s", cause, why));
        return false;
    }
    if (*r->binary.pdb_path)
        find_symbols(r, r->binary.pdb_path, store_key_of_pdb(&r->binary.pdb_guid, r->binary.pdb_age));
    else
        give_up(r, SYMBOLS_MISSING, search_text(&s, "%s was linked without a PDB", s.found_at));
    return true;
}

static void fall_back_on_binary(resolution *r) {
    search s = new_binary_search(r);
    s.offer = offer_own_names;
    if (!search_run(&s))
        return;
    r->status->state = r->lookup.has_symbol_table ? SYMBOLS_TABLE : SYMBOLS_EXPORTS;
    r->status->file = keep(r, s.found_at);
    if (r->lookup.count && !r->lookup.has_symbol_table)
        search_warn(&s, "symbols_partial",
                    "some modules have no PDB and are named from their exports alone, so a function that is not "
                    "exported may be counted with the export before it; 'etwperf symbols' lists them");
}

etwperf_error *resolution_start(resolution *r, symbolizer *s, const module_identity *module, symbols_status *status) {
    *r = (resolution){.owner = s, .module = module, .status = status};
    r->lookup = (lookup){.image_size = module->size, .memory = &s->memory, .strings = &s->strings};
    *status = (symbols_status){SYMBOLS_NO_IDENTITY, "", "", "", ""};
    return search_report(&s->places, "Loading symbols", 0, 0);
}

etwperf_error *resolution_finish(resolution *r) {
    arena_free(&r->scratch);
    buffer_free(&r->lookup.scratch);
    return r->owner->places.is_cancelled ? error_cancelled() : memory_check();
}

etwperf_error *symbolizer_resolve(symbolizer *s, const module_identity *module, symbol_detail detail,
                                  symbol_query *queries, size_t query_count, symbols_status *status) {
    resolution r;
    etwperf_error *error = resolution_start(&r, s, module, status);
    r.lookup.queries = queries;
    r.lookup.count = query_count;
    r.lookup.detail = detail;
    lookup_restart(&r.lookup, 0);
    if (error)
        return error;
    bool may_have_binary = true;
    if (*module->pdb_path)
        find_symbols(&r, module->pdb_path, store_key_of_pdb(&module->pdb_guid, module->pdb_age));
    else
        may_have_binary = find_symbols_through_binary(&r);
    if (status->state != SYMBOLS_PDB && status->state != SYMBOLS_BREAKPAD && !resolution_use_saved(&r) &&
        may_have_binary)
        fall_back_on_binary(&r);
    return resolution_finish(&r);
}
