/* Executables and DLLs: which build they are, and the names that they hold themselves. */
#ifndef SYMBOLS_PE_H
#define SYMBOLS_PE_H

#include "symbols/identity.h"
#include "symbols/lookup.h"

enum { PE_MAX_TABLE = 256 << 20 }; /* Each of its tables may have this many bytes. */

/* Fills all but `path` and `name`. `pdb_path` is in `memory`. */
etwperf_error *pe_read_identity(const os_file *file, arena *memory, module_identity *out);

/* Uses the symbol table, or else the exports. A file with neither is ETWPERF_ERROR_NO_DATA. */
etwperf_error *pe_answer(const os_file *file, lookup *l);

#endif
