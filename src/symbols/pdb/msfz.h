/* The container of a compressed PDB. Each stream is a list of fragments, which lie in the file as they are or in
 * compressed chunks. Only msf.c calls these, and failure sticks in its `error`. */
#ifndef SYMBOLS_PDB_MSFZ_H
#define SYMBOLS_PDB_MSFZ_H

#include "symbols/pdb/msf.h"

#define MSFZ_SIGNATURE "Microsoft MSFZ Container\r\n\032ALD\0"

/* Sets `compressed`, `stream_count` and `expanded_size`. */
void msfz_open(msf *m, uint64_t file_size);

/* The stream must be below `stream_count`. */
uint32_t msfz_stream_size(const msfz *z, uint32_t stream);

/* The bytes must lie inside the stream. */
void msfz_read(msf *m, uint32_t stream, uint64_t offset, uint8_t *to, size_t size);

/* Accepts NULL. */
void msfz_free(msfz *z);

#endif
