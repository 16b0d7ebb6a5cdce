/* Microsoft's program database. Only the parts that hold a wanted address are read. */
#ifndef SYMBOLS_PDB_PDB_H
#define SYMBOLS_PDB_PDB_H

#include "symbols/identity.h"
#include "symbols/managed/il_lookup.h"

/* Reads the GUID and age, which the binary of the same build has too. */
etwperf_error *pdb_read_key(const os_file *file, store_key *out);

etwperf_error *pdb_answer(const os_file *file, lookup *l);

/* Gives the lines of .NET methods. `l` has no queries of its own. */
etwperf_error *pdb_answer_il(const os_file *file, lookup *l, il_queries queries);

#endif
