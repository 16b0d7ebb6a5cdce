/* The syntax of _NT_SYMBOL_PATH. */
#ifndef SYMBOLS_SEARCH_SYMBOL_PATH_H
#define SYMBOLS_SEARCH_SYMBOL_PATH_H

#include "base/arena.h"
#include "base/array.h"

#define MICROSOFT_SYMBOL_SERVER "https://msdl.microsoft.com/download/symbols"

typedef enum {
    PLACE_FOLDER, /* A plain folder is searched both flat and as a store, and is never written. */
    PLACE_STORE,  /* A folder in a srv* chain keeps what the rest of its chain finds. */
    PLACE_CACHE,  /* A cache* folder keeps what any place to its right finds. */
    PLACE_SERVER,
} symbol_place_kind;

typedef struct {
    symbol_place_kind kind;
    const char *location; /* This is a folder or URL, without a last slash. */
    size_t element;       /* The places of one chain have the same number here. */

    /* The search fills these in when it first needs them. */
    bool is_examined;
    bool exists; /* This is only for a folder. */
    bool has_two_levels;

    const char *failure;    /* A server that has failed is not asked again, and this says why. */
    bool is_warned_of;      /* A server's bad answers get one warning between them. */
    bool has_dead_pointers; /* A file.ptr of this server led to a host that failed, so no other is followed. */
} symbol_place;

/* The places are in the order of the path. */
typedef ARRAY(symbol_place) symbol_path;

static inline const char *text_or_empty(const char *text) {
    return text ? text : "";
}

/* Expands %NAME%, and gives a server that has nowhere to keep its files the default cache, which may be NULL. Touches
 * no file. The texts are in `memory`, and the caller frees the array. */
symbol_path symbol_path_parse(arena *memory, const char *text, const char *default_cache);

#endif
