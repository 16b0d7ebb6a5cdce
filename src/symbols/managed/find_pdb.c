/* Looking for the PDB of a .NET module. A trace does not say whether it is classic, portable or embedded. */
#include "symbols/managed/portable_pdb.h"
#include "symbols/pdb/pdb.h"
#include "symbols/resolution.h"

typedef struct {
    resolution head; /* A search's context points here. */
    il_queries queries;
    store_key key;
} il_resolution;

static void forget_answers(il_resolution *r, uint64_t file_size) {
    lookup_restart(&r->head.lookup, file_size);
    for (size_t i = 0; i < r->queries.count; i++)
        r->queries.items[i] = (il_query){.place = r->queries.items[i].place};
}

/* `error` is that of loading the PDB, which this frees. */
static bool offer_portable(search *s, etwperf_error *error, buffer *pdb, const char *shown_as) {
    il_resolution *r = s->context;
    byte_span bytes = {pdb->data, pdb->size};
    guid id = {0};
    forget_answers(r, bytes.size);
    bool is_taken = resolution_judge(s, error ? error : portable_pdb_read_guid(bytes, &id), shown_as) &&
                    resolution_accepts(s, store_key_of_pdb(&id, 1), r->key, shown_as) &&
                    resolution_judge(s, portable_pdb_answer(bytes, &r->head.lookup, r->queries), shown_as);
    buffer_free(pdb);
    return is_taken;
}

static bool offer_pdb(search *s, file_content content, const os_file *file, const char *shown_as) {
    il_resolution *r = s->context;
    (void)content;
    buffer portable = {0};
    if (portable_pdb_is(file))
        return offer_portable(s, portable_pdb_load(file, &portable), &portable, shown_as);
    store_key key = {0};
    uint64_t size = 0;
    etwperf_error *error = os_file_size(file, &size);
    forget_answers(r, size);
    return resolution_judge(s, error ? error : pdb_read_key(file, &key), shown_as) &&
           resolution_accepts(s, key, r->key, shown_as) &&
           resolution_judge(s, pdb_answer_il(file, &r->head.lookup, r->queries), shown_as);
}

static bool offer_assembly(search *s, file_content content, const os_file *file, const char *shown_as) {
    (void)content;
    buffer embedded = {0};
    return offer_portable(s, portable_pdb_load_embedded(file, &embedded), &embedded, shown_as);
}

static bool find_embedded(il_resolution *r, search *for_pdb) {
    search s = resolution_search(&r->head, r->head.module->path);
    s.offer = offer_assembly;
    bool is_found = search_run(&s);
    for_pdb->found_at = s.found_at;
    return is_found;
}

static bool find_under(search *s, store_key key, bool asks_servers) {
    s->key = key;
    s->asks_servers = asks_servers;
    return search_run(s);
}

/* All that is on this machine comes before any server. Only a PDB of age 1 can be portable. */
static bool find_anywhere(il_resolution *r, search *s) {
    const module_identity *module = r->head.module;
    if (module->pdb_age != 1)
        return find_under(s, r->key, true);
    store_key portable = store_key_of_portable_pdb(&module->pdb_guid);
    return find_under(s, portable, false) || find_under(s, r->key, false) || find_embedded(r, s) ||
           find_under(s, portable, true) || find_under(s, r->key, true);
}

etwperf_error *symbolizer_resolve_il(symbolizer *s, const module_identity *module, il_query *queries,
                                     size_t query_count, symbols_status *status) {
    il_resolution r = {.queries = {queries, query_count}, .key = store_key_of_pdb(&module->pdb_guid, module->pdb_age)};
    etwperf_error *error = resolution_start(&r.head, s, module, status);
    if (error)
        return error;
    bool is_found = false;
    if (*module->pdb_path) {
        search for_pdb = resolution_search(&r.head, module->pdb_path);
        for_pdb.offer = offer_pdb;
        is_found = find_anywhere(&r, &for_pdb);
        resolution_conclude(&for_pdb, r.key, is_found);
    } else {
        status->detail = "the trace does not name its PDB, as when it was built without one";
    }
    if (is_found)
        status->state = SYMBOLS_PDB;
    else
        forget_answers(&r, 0);
    return resolution_finish(&r.head);
}
