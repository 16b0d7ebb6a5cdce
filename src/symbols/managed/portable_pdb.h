/* .NET's portable PDB: metadata tables, as in ECMA-335, that tell the lines of each method's IL. */
#ifndef SYMBOLS_MANAGED_PORTABLE_PDB_H
#define SYMBOLS_MANAGED_PORTABLE_PDB_H

#include "symbols/managed/il_lookup.h"

/* It is held in memory whole, and may have this many bytes. */
enum { PORTABLE_PDB_MAX_SIZE = 512 << 20 };

bool portable_pdb_is(const os_file *file);

/* Both fill `out`, which the caller frees even after an error. */
etwperf_error *portable_pdb_load(const os_file *file, buffer *out);

/* Unpacks the PDB that is embedded in an assembly. One without it is ETWPERF_ERROR_NO_DATA. */
etwperf_error *portable_pdb_load_embedded(const os_file *assembly, buffer *out);

etwperf_error *portable_pdb_read_guid(byte_span pdb, guid *out);
etwperf_error *portable_pdb_answer(byte_span pdb, lookup *l, il_queries queries);

#endif
