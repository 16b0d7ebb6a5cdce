/* The symbolizer's insides, which its searches for native and for managed symbols share. */
#ifndef SYMBOLS_RESOLUTION_H
#define SYMBOLS_RESOLUTION_H

#include "symbols/search/search.h"
#include "symbols/vspx/saved_symbols.h"

typedef struct {
    saved_symbols saved;
    const char *shown_as;
} archived_names;

struct symbolizer {
    symbolizer_options options;
    arena memory;
    dict strings;
    search_places places;
    ARRAY(archived_names) archived;
    bool archives_are_read;
};

/* The work on one module. */
typedef struct {
    symbolizer *owner;
    const module_identity *module;
    lookup lookup;
    arena scratch;
    symbols_status *status;
    const char *mismatch;                /* This describes the first symbol file of another build. */
    const symbol_place *mismatch_server; /* That file came from this server, if from any. */
    const char *damage;                  /* This describes the first file that could not be read. */
    module_identity binary;              /* This is the identity of the binary that was read last. */
    const char *useless;                 /* This describes a file of the right build that is of no use here. */
    const char *other_binary;            /* This describes the first binary of another build. */
} resolution;

/* Reports progress, and so may fail with a cancellation. Call resolution_finish() unless it fails. */
etwperf_error *resolution_start(resolution *r, symbolizer *s, const module_identity *module, symbols_status *status);
etwperf_error *resolution_finish(resolution *r);

/* The search's context is the resolution. */
search resolution_search(resolution *r, const char *recorded_path);

/* Tells whether a symbol file has the wanted identity, and remembers the first that has not. */
bool resolution_accepts(search *s, store_key found, store_key wanted, const char *shown_as);

/* Takes how a reader ended, and tells whether its answers may stand. If not, it has warned. It consumes `error`. */
bool resolution_judge(search *s, etwperf_error *error, const char *shown_as);

/* Fills the status once the search for the PDB with this key is over. */
void resolution_conclude(search *s, store_key key, bool is_found);

/* Answers from a .vspx's symbols.bin. Returns false if none has the module. */
bool resolution_use_saved(resolution *r);

#endif
