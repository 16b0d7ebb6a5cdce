/* The syntax of _NT_SYMBOL_PATH. */
#ifndef SYMBOLS_SEARCH_SYMBOL_PATH_H
#define SYMBOLS_SEARCH_SYMBOL_PATH_H

#include "base/arena.h"

#define MICROSOFT_SYMBOL_SERVER "https://msdl.microsoft.com/download/symbols"

typedef enum {
    PLACE_FOLDER, /* Searched flat and as a store; never written. */
    PLACE_STORE,  /* In a srv* chain: keeps what the rest of its chain finds. */
    PLACE_CACHE,  /* cache*: keeps what any place to its right finds. */
    PLACE_SERVER,
} symbol_place_kind;

typedef struct {
    symbol_place_kind kind;
    const char *location; /* A folder or URL, without a last slash. */
    size_t element;       /* The places of one chain share it. */

    /* Of a folder; the search fills them in. */
    bool is_examined;
    bool exists;
    bool has_two_levels;
} symbol_place;

typedef struct {
    symbol_place *places; /* From left to right. */
    size_t count;
} symbol_path;

/* Expands %NAME%, and gives a server that has nowhere to keep its files the default cache, which may be NULL. Touches
 * no file. Lack of memory sticks in `memory->failed`. */
symbol_path symbol_path_parse(arena *memory, const char *text, const char *default_cache);

#endif
