/* Looking for one module's file in every place where it may be. The search knows names and places; the caller judges
 * the content. */
#ifndef SYMBOLS_SEARCH_SEARCH_H
#define SYMBOLS_SEARCH_SEARCH_H

#include "os/http.h"
#include "symbols/identity.h"
#include "symbols/search/folder_index.h"
#include "symbols/search/symbol_path.h"
#include "symbols/symbolizer.h"

/* What all searches of one symbolizer share. */
typedef struct {
    const symbolizer_options *options;
    symbol_path path;
    folder_index folders;
    dict dead_servers; /* URL to the reason. */
    os_http *http;     /* Once a server has been asked. */
} search_places;

void search_places_free(search_places *places);

typedef enum {
    CONTENT_NATIVE, /* The PDB or binary itself. */
    CONTENT_CABINET,
    CONTENT_BREAKPAD,
} file_content;

typedef struct {
    const char *name; /* A plain file name. */
    file_content content;
} file_form;

typedef struct search search;

struct search {
    search_places *places;
    arena *scratch;   /* Freed after the search. Lack of memory sticks in its `failed`. */
    const char *name; /* Of the PDB or binary; a plain file name. */
    store_key key;    /* Empty if unknown, which rules out stores. */
    const char *recorded_path;
    const char *module_path;
    bool takes_breakpad;
    bool asks_servers;

    /* True if the file is the right one, which ends the search. It never gets a cabinet. */
    bool (*offer)(search *s, file_content content, const os_file *file, const char *shown_as);
    /* Is told of a file that is there but cannot be read. Consumes the error. */
    void (*unreadable)(search *s, etwperf_error *cause, const char *shown_as);
    void *context;

    const char *found_at;   /* The file's path, in `scratch`. */
    const char *not_asked;  /* Why a server that might have the file gave no answer, or NULL. */
    const char *known_miss; /* What a server or a file.ptr said of the missing file, or NULL. */

    file_form forms[3]; /* In the order to try. */
    size_t form_count;
};

/* Looks on this machine first, and only then asks servers. True if `offer` took a file. */
bool search_run(search *s);

/* arena_printf() in `scratch`, giving "" when out of memory. */
const char *search_text(search *s, const char *format, ...) PRINTF_LIKE(2, 3);

void search_warn(search *s, const char *code, const char *message);

/* search_server.c */
bool search_ask_server(search *s, symbol_place *server);

#endif
