/* Symbol stores on disk: where a file lies in one, and adding to those that keep what the search finds. */
#ifndef SYMBOLS_SEARCH_STORE_H
#define SYMBOLS_SEARCH_STORE_H

#include "symbols/search/search.h"

/* Tells whether the folder exists. It looks only once, since an unreachable share takes long to say so. */
bool store_exists(search *s, symbol_place *place);

/* Returns the start of the name, which is the first level of a two-level store. */
const char *store_first_level(search *s);

/* Returns the folder, relative to the store, of the file that is searched for. */
const char *store_folder(search *s, symbol_place *place);

/* A downstream store keeps a copy of what is found in `origin`. This returns the first one after `after`, or NULL if
 * there is none. Either argument may be NULL. */
symbol_place *store_next_downstream(search *s, const symbol_place *origin, symbol_place *after);

/* A file on its way into a store, where it appears whole or not at all. Zero it to start. */
typedef struct {
    os_file *file;
    symbol_place *store; /* This is NULL if no store can be written, and the file is temporary. */
    const char *path;
    const char *folder;
} store_arrival;

/* Opens `file` in the first downstream store of `origin` that can be written. */
etwperf_error *store_arrival_open(search *s, const symbol_place *origin, file_form form, store_arrival *arrival);
void store_arrival_close(search *s, store_arrival *arrival);

/* Offers a file from `origin`, or what it holds if it is a cabinet, and keeps it downstream if it is the right one. For
 * a file that was found on a disk, only `arrival->file` is set. */
bool store_take(search *s, const symbol_place *origin, file_form form, store_arrival *arrival, const char *shown_as);

#endif
