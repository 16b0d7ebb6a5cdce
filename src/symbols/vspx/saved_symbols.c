#include "symbols/vspx/saved_symbols.h"

/* A dictionary is written as an array of pairs, which is absent if it is empty. */
static const graph_value *pairs_of(const object_graph *g, const graph_value *object, const char *dictionary) {
    return graph_member(g, graph_member(g, object, dictionary), "KeyValuePairs");
}

static const graph_value *half_of(const object_graph *g, const graph_value *pairs, size_t index, const char *half) {
    return graph_member(g, graph_item(g, pairs, index), half);
}

/* Returns false if there are too many. */
static bool list_modules(saved_symbols *saved) {
    const object_graph *g = &saved->graph;
    const graph_value *processes = pairs_of(g, graph_root(g), "_processes");
    size_t seen = 0;
    for (size_t i = 0; i < graph_item_count(processes); i++) {
        const graph_value *modules = pairs_of(g, half_of(g, processes, i, "value"), "_nativeModules");
        for (size_t k = 0; k < graph_item_count(modules); k++) {
            const graph_value *place = half_of(g, modules, k, "key");
            saved_module module = {.names = half_of(g, modules, k, "value")};
            if (++seen > SAVED_SYMBOLS_MAX_MODULES)
                return false;
            if (graph_number(half_of(g, processes, i, "key"), &module.load.pid) &&
                graph_number(graph_member(g, place, "<AddressBase>k__BackingField"), &module.load.base) &&
                graph_number(graph_member(g, place, "<ObjectSize>k__BackingField"), &module.load.size))
                (void)array_push(&saved->modules, module);
        }
    }
    return true;
}

etwperf_error *saved_symbols_read(const os_file *file, saved_symbols *out) {
    *out = (saved_symbols){0};
    uint64_t size = 0;
    etwperf_error *error = os_file_size(file, &size);
    if (!error && size > SAVED_SYMBOLS_MAX_SIZE)
        error = error_new(ETWPERF_ERROR_INPUT, "it is over the limit of %d MiB", SAVED_SYMBOLS_MAX_SIZE >> 20);
    if (error)
        return error;
    buffer_fill(&out->bytes, 0, (size_t)size);
    error = os_file_read_at(file, 0, out->bytes.data, out->bytes.size, &out->bytes.size);
    error = error ? error : object_graph_parse((byte_span){out->bytes.data, out->bytes.size}, &out->graph);
    if (error || list_modules(out))
        return error;
    out->modules.count = 0;
    return error_new(ETWPERF_ERROR_INPUT, "it is over the limit of %d modules", SAVED_SYMBOLS_MAX_MODULES);
}

/* Each of a module's dictionaries is keyed by an RVA. */
static id_map by_rva(const object_graph *g, const saved_module *module, const char *dictionary, lookup *l) {
    id_map values = {0};
    const graph_value *pairs = pairs_of(g, module->names, dictionary);
    for (size_t i = 0; i < graph_item_count(pairs) && lookup_spend(l, 16); i++) {
        const graph_value *value = half_of(g, pairs, i, "value");
        uint64_t rva;
        if (value && graph_number(half_of(g, pairs, i, "key"), &rva))
            (void)id_map_set(&values, rva, (void *)value);
    }
    return values;
}

/* A return address is saved as it is for its function, but one byte early for its line. A query has it early. */
static bool find_start(const id_map *starts, uint64_t rva, uint64_t *start) {
    return graph_number(id_map_get(starts, rva), start) ||
           (graph_number(id_map_get(starts, rva + 1), start) && *start <= rva);
}

void saved_symbols_answer(const saved_symbols *saved, const saved_module *module, lookup *l) {
    const object_graph *g = &saved->graph;
    const graph_value *strings =
        graph_member(g, graph_member(g, graph_member(g, graph_root(g), "_cachedStrings"), "_strings"), "_items");
    id_map starts = by_rva(g, module, "_nearestSymbols", l);
    id_map names = by_rva(g, module, "_functionNames", l);
    id_map files = by_rva(g, module, "_sourceFileInfos", l);
    id_map lines = by_rva(g, module, "_lineNumbers", l);
    for (size_t i = 0; i < l->count && lookup_spend(l, 1); i++) {
        symbol_query *query = &l->queries[i];
        uint64_t start, name, line;
        if (query->frame_count || !find_start(&starts, query->rva, &start) ||
            !graph_number(id_map_get(&names, start), &name))
            continue;
        symbol_frame frame = {.function = lookup_text(l, graph_text(graph_item(g, strings, name)))};
        byte_span file = graph_text(graph_member(g, id_map_get(&files, start), "<backing_store>FileName"));
        if (file.size && graph_number(id_map_get(&lines, query->rva), &line) && lookup_is_real_line((uint32_t)line))
            frame = (symbol_frame){frame.function, lookup_text(l, file), (uint32_t)line};
        if (*frame.function)
            lookup_answer(l, query, &frame, 1);
    }
    id_map_free(&starts);
    id_map_free(&names);
    id_map_free(&files);
    id_map_free(&lines);
}

void saved_symbols_free(saved_symbols *saved) {
    buffer_free(&saved->bytes);
    object_graph_free(&saved->graph);
    array_free(&saved->modules);
}
