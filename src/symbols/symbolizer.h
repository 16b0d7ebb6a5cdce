/* From a module's identity and an address in it to a function, file, line and inline chain. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "base/guid.h"
#include "etl/container.h"

/* All of it comes from a trace, so none of it is trusted. No string is NULL. */
typedef struct {
    const char *path;     /* The recorded path has a drive letter in place of the device, if the trace tells which. */
    const char *name;     /* This is the file name of `path`. */
    const char *pdb_path; /* This is "" if the trace does not say, as an unmerged one does not. */
    guid pdb_guid;
    uint32_t pdb_age;
    uint32_t size;      /* This is the PE header's SizeOfImage. */
    uint32_t timestamp; /* This comes from the PE header, and is 0 if unknown. */
    uint32_t checksum;  /* So does this. */
} module_identity;

/* Where a process had a module. */
typedef struct {
    uint64_t pid;
    uint64_t base;
    uint64_t size;
} module_load;

typedef struct {
    const char *function; /* The name is qualified, has no parameters, and is never NULL. */
    const char *file;     /* This is NULL if unknown. */
    uint32_t line;        /* This is 0 if unknown. */
} symbol_frame;

typedef struct {
    uint32_t rva;
    uint32_t frame_count;       /* This is 0 if nothing names the address. */
    const symbol_frame *frames; /* The innermost is first, and the real function last. The symbolizer owns them. */
} symbol_query;

/* A place in the IL of a .NET method. */
typedef struct {
    uint64_t place;   /* From il_place(). */
    const char *file; /* This is NULL if unknown. The symbolizer owns it. */
    uint32_t line;    /* This is 0 if unknown. */
} il_query;

static inline uint64_t il_place(uint32_t method_token, uint32_t il_offset) {
    return (uint64_t)method_token << 32 | il_offset;
}

typedef enum {
    SYMBOL_FUNCTIONS, /* An address gets one frame, which may lack its file and line. */
    SYMBOL_LINES,     /* An address gets one frame, with the line in the real function. */
    SYMBOL_INLINES,   /* An address gets its whole inline chain, each frame with its line. */
} symbol_detail;

typedef enum {
    SYMBOLS_MISSING,     /* Nothing was found. */
    SYMBOLS_NO_IDENTITY, /* The trace names no PDB, and no matching binary was found. */
    SYMBOLS_MISMATCHED,  /* Only a file of another build was found. */
    SYMBOLS_DAMAGED,
    SYMBOLS_NOT_FETCHED, /* The file is not on this machine, and a server that might have it was not asked. */
    SYMBOLS_EXPORTS,     /* Only the binary's exports were found. */
    SYMBOLS_SAVED,       /* The trace's archive has saved the names of its addresses. */
    SYMBOLS_BREAKPAD,
    SYMBOLS_TABLE, /* The binary has a symbol table of its own. */
    SYMBOLS_PDB,
} symbols_state;

/* Strings are owned by the symbolizer, and none is NULL. */
typedef struct {
    symbols_state state;
    const char *file;     /* This is the file in use, or "". */
    const char *detail;   /* This says why no PDB or .sym is in use, or is "". A mismatch shows both identities. */
    const char *pdb_name; /* This comes from the trace or else the binary, or is "". */
    const char *pdb_key;  /* This is the GUID and age as a symbol store spells them, or "". */
} symbols_status;

typedef struct {
    const char *symbol_path;        /* The syntax is _NT_SYMBOL_PATH's. NULL takes it from the environment. */
    const char *default_cache;      /* NULL means the user's usual cache folder. */
    bool offline;                   /* Use the caches of the path's servers, but not the servers. */
    bool cache_only;                /* Look in `default_cache` and nowhere else. */
    bool retry_misses;              /* Ask servers even for files that they lately lacked. */
    unsigned server_timeout_s;      /* A server may be silent for this long. 0 means the default. */
    const char *const *trace_paths; /* Symbols are also looked for beside these traces. */
    etl_container *const *archives; /* Each trace may have an archive, which is searched too. */
    size_t trace_count;
    /* This gives the very pointer that symbolizer_resolve() gets for a module, or NULL unless exactly one was loaded
     * so. Without it, the names that an archive has saved are not used. */
    const module_identity *(*find_module)(void *context, module_load load);
    void *find_module_context;
    progress on_progress;
    warnings *warnings; /* This is told of mismatched or damaged files, and of dead servers. It is never NULL. */
} symbolizer_options;

typedef struct symbolizer symbolizer;

/* Opens no file and loads no network library yet. What `options` points to must outlive the symbolizer. Destroy it
 * even after an error. */
etwperf_error *symbolizer_create(const symbolizer_options *options, symbolizer **out);

/* Finds the module's symbols and answers `queries`, which ascend by distinct `rva`. With none it only finds, and
 * fetches, the file. Missing or bad symbols are told in `status`; it fails only if it is cancelled or memory runs out.
 */
etwperf_error *symbolizer_resolve(symbolizer *s, const module_identity *module, symbol_detail detail,
                                  symbol_query *queries, size_t query_count, symbols_status *status);

/* Does the same for the lines of a .NET module, from a classic, portable or embedded PDB. `queries` ascend by `place`.
 * Only the paths and the PDB's identity are read of `module`. */
etwperf_error *symbolizer_resolve_il(symbolizer *s, const module_identity *module, il_query *queries,
                                     size_t query_count, symbols_status *status);

/* Accepts NULL. */
void symbolizer_destroy(symbolizer *s);

#endif
