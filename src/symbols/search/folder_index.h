/* Finding files whatever their letter case, as Windows does. Each folder is listed at most once. */
#ifndef SYMBOLS_SEARCH_FOLDER_INDEX_H
#define SYMBOLS_SEARCH_FOLDER_INDEX_H

#include "base/buffer.h"
#include "base/dict.h"

/* Zero one to start. */
typedef struct {
    dict names; /* "FOLDER/lower-case name" maps to its spellings, and "FOLDER/" marks a folder as listed. */
    buffer key;
} folder_index;

/* Returns the path, in `memory`, of the ordinary file at `relative` under `folder`, or NULL if there is none. */
const char *folder_index_find(folder_index *index, arena *memory, const char *folder, const char *relative);

void folder_index_free(folder_index *index);

#endif
