/* What tells one build from another, spelled as a symbol store does, and which names may become paths. */
#ifndef SYMBOLS_IDENTITY_H
#define SYMBOLS_IDENTITY_H

#include "base/guid.h"

typedef struct {
    char text[48];
} store_key;

store_key store_key_of_pdb(const guid *id, uint32_t age);
store_key store_key_of_portable_pdb(const guid *id);
store_key store_key_of_binary(uint32_t timestamp, uint32_t size);

/* Tells whether a name from a trace is, on every system, an ordinary file in the folder that it is joined to. */
bool is_plain_file_name(const char *name);

#endif
