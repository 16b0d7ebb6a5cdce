/* Executables and DLLs: which build they are, and their exports as names of last resort. */
#ifndef SYMBOLS_PE_H
#define SYMBOLS_PE_H

#include "symbols/identity.h"
#include "symbols/lookup.h"

enum { PE_MAX_TABLE = 256 << 20 }; /* The tables of exports and of functions may each have this many bytes. */

/* Fills all but `path` and `name`. `pdb_path` is in `memory`. */
etwperf_error *pe_read_identity(const os_file *file, arena *memory, module_identity *out);

/* A file without exports is ETWPERF_ERROR_NO_DATA. */
etwperf_error *pe_answer(const os_file *file, lookup *l);

#endif
