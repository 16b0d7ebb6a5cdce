#include "query/managed_lines.h"

#include "base/number.h"
#include "symbols/lookup.h"

enum { MISSING_NAMED = 5 };

typedef struct managed_place {
    uint32_t location;
    uint32_t il_offset;
    const code_method *method;
    uint64_t weight;
} managed_place;

typedef struct {
    const char *assembly;
    uint64_t weight;
} missing_pdb;

typedef struct {
    symbolizer *symbols;
    stack_profile *profile;
    ARRAY(il_query) queries;
    ARRAY(missing_pdb) missing;
} line_search;

void managed_lines_add(managed_lines *m, uint32_t location, const code_method *method, uint32_t il_offset) {
    /* Stubs and dynamic methods have no source. */
    if (method->module && method->module->path && method->token & 0xFFFFFF)
        (void)array_push(&m->places, ((managed_place){location, il_offset, method, 0}));
}

void managed_lines_weigh(managed_lines *m, uint32_t location, uint64_t weight) {
    size_t at = COUNT_BELOW(m->places.items, m->places.count, location, location);
    if (at < m->places.count && m->places.items[at].location == location)
        m->places.items[at].weight += weight;
}

static uint64_t place_of(const managed_place *p) {
    return il_place(p->method->token, p->il_offset);
}

/* Each process describes a module anew, and they share its PDB. */
static int compare_pdbs(const managed_place *left, const managed_place *right) {
    const dotnet_module *a = left->method->module;
    const dotnet_module *b = right->method->module;
    int order = memcmp(&a->pdb_guid, &b->pdb_guid, sizeof a->pdb_guid);
    order = order ? order : ORDER_OF(a->pdb_age, b->pdb_age);
    return order ? order : text_compare_nocase(a->name, b->name);
}

static int compare_places(const void *left, const void *right) {
    int order = compare_pdbs(left, right);
    return order ? order : ORDER_OF(place_of(left), place_of(right));
}

static void take_answer(stack_profile *p, uint32_t index, const il_query *answer) {
    profile_location *location = &p->locations.items[index];
    const profile_line *line =
        answer->line ? stack_profile_line(p, location->lines->function, answer->file, answer->line) : NULL;
    if (!line)
        return;
    location->lines = line;
    p->modules.items[location->module->index]->has_lines = true;
}

static etwperf_error *resolve_module(line_search *s, const managed_place *places, size_t count) {
    uint64_t weight = 0;
    s->queries.count = 0;
    for (size_t i = 0; i < count; i++) {
        weight += places[i].weight;
        if (!array_push(&s->queries, (il_query){.place = place_of(&places[i])}))
            return error_no_memory();
    }
    const dotnet_module *module = places->method->module;
    module_identity identity = dotnet_module_identity(module);
    symbols_status status;
    etwperf_error *error = symbolizer_resolve_il(s->symbols, &identity, s->queries.items, count, &status);
    for (size_t i = 0; !error && i < count; i++)
        take_answer(s->profile, places[i].location, &s->queries.items[i]);
    const char *assembly = dotnet_module_assembly(module);
    if (status.state != SYMBOLS_PDB)
        (void)array_push(&s->missing, ((missing_pdb){assembly ? assembly : unknown_name, weight}));
    return error;
}

static int compare_missing(const void *left, const void *right) {
    const missing_pdb *a = left;
    const missing_pdb *b = right;
    return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : strcmp(a->assembly, b->assembly);
}

static void warn_of_missing(line_search *s, warnings *w, const char *what, double all_weight) {
    array_sort(&s->missing, compare_missing);
    buffer names = {0};
    double weight = 0;
    for (size_t i = 0; i < s->missing.count; i++) {
        weight += (double)s->missing.items[i].weight;
        if (i < MISSING_NAMED)
            buffer_printf(&names, "%s%s (%s)", i ? ", " : "", s->missing.items[i].assembly,
                          number_share((double)s->missing.items[i].weight, all_weight).text);
    }
    if (s->missing.count)
        warnings_add(
            w, "symbols_missing", "no PDB, and so no lines, for %s with %s of the %s: %s%s. `etwperf symbols` says why",
            number_of(s->missing.count, ".NET assembly", ".NET assemblies").text, number_share(weight, all_weight).text,
            what, buffer_text(&names), s->missing.count > MISSING_NAMED ? " and more" : "");
    buffer_free(&names);
}

/* Leaves the places that a PDB can help, and returns the weight of the JIT code that lacks a map. */
static uint64_t keep_mapped(managed_lines *m, const stack_profile *profile) {
    uint64_t unmapped = 0;
    size_t kept = 0;
    for (size_t i = 0; i < m->places.count; i++) {
        managed_place place = m->places.items[i];
        const profile_location *location = &profile->locations.items[place.location];
        unmapped += place.method->il_map || location->module->is_file ? 0 : place.weight;
        if (place.il_offset != NO_IL_OFFSET && location->line_count == 1 && !location->lines->line)
            m->places.items[kept++] = place;
    }
    m->places.count = kept;
    return unmapped;
}

etwperf_error *managed_lines_resolve(managed_lines *m, analysis_task *task, symbolizer *s, stack_profile *profile,
                                     const char *what, double all_weight) {
    uint64_t unmapped = keep_mapped(m, profile);
    array_sort(&m->places, compare_places);
    line_search search = {.symbols = s, .profile = profile};
    etwperf_error *error = NULL;
    for (size_t first = 0, end = 0; !error && first < m->places.count; first = end) {
        while (end < m->places.count && compare_pdbs(&m->places.items[first], &m->places.items[end]) == 0)
            end++;
        error = resolve_module(&search, m->places.items + first, end - first);
    }
    if (!error && task->query.keys.bits & KEY_BIT(KEY_LINE)) {
        warn_of_missing(&search, &task->result->warnings, what, all_weight);
        if (unmapped)
            warnings_add(&task->result->warnings, "no_lines",
                         "%s of the %s are in .NET methods whose IL maps are not in the trace, so they have no lines. "
                         "Record the runtime and its rundown with the keyword 0x20000 too",
                         number_share((double)unmapped, all_weight).text, what);
    }
    array_free(&search.queries);
    array_free(&search.missing);
    return error;
}

void managed_lines_free(managed_lines *m) {
    array_free(&m->places);
}
