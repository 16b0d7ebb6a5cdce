/* Microsoft's program database. Only the parts that hold a wanted address are read. */
#ifndef SYMBOLS_PDB_PDB_H
#define SYMBOLS_PDB_PDB_H

#include "symbols/identity.h"
#include "symbols/lookup.h"

/* The GUID and age that the binary of the same build has. */
etwperf_error *pdb_read_key(const os_file *file, store_key *out);

etwperf_error *pdb_answer(const os_file *file, lookup *l);

#endif
