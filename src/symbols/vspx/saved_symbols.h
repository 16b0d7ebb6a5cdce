/* The names that Visual Studio saves in a .vspx, as symbols.bin. They are those of the very addresses in its trace,
 * by process and by where a module was loaded. */
#ifndef SYMBOLS_VSPX_SAVED_SYMBOLS_H
#define SYMBOLS_VSPX_SAVED_SYMBOLS_H

#include "symbols/lookup.h"
#include "symbols/vspx/object_graph.h"

#define SAVED_SYMBOLS_NAME "symbols.bin"

/* The file is held in memory whole, and may have this many bytes and modules. */
enum { SAVED_SYMBOLS_MAX_SIZE = 64 << 20, SAVED_SYMBOLS_MAX_MODULES = 1 << 14 };

typedef struct {
    module_load load;
    const module_identity *module; /* This is left for the caller to fill. */
    const graph_value *names;
} saved_module;

typedef struct {
    buffer bytes;
    object_graph graph;
    ARRAY(saved_module) modules;
} saved_symbols;

/* Free it even after an error. A file of another format is ETWPERF_ERROR_NO_DATA. */
etwperf_error *saved_symbols_read(const os_file *file, saved_symbols *out);

/* Answers those queries that it can, and that have no answer yet. */
void saved_symbols_answer(const saved_symbols *saved, const saved_module *module, lookup *l);

void saved_symbols_free(saved_symbols *saved);

#endif
