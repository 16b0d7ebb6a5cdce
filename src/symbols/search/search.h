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
    arena *memory; /* This lasts as long as the symbolizer. */
    os_http *http; /* This is opened when the first server is asked. */
    bool is_cancelled;
} search_places;

/* Reports progress. From the first report that cancels on, it returns error_cancelled() and no file is taken. */
etwperf_error *search_report(search_places *places, const char *activity, uint64_t done, uint64_t total);

typedef enum {
    CONTENT_NATIVE, /* This is the PDB or binary itself. */
    CONTENT_CABINET,
    CONTENT_BREAKPAD,
} file_content;

typedef struct {
    const char *name; /* This is a plain file name, without folders. */
    file_content content;
} file_form;

typedef struct search search;

struct search {
    search_places *places;
    arena *scratch;   /* This is freed after the search. */
    const char *name; /* This names the PDB or binary. Only a plain file name is searched for. */
    store_key key;    /* The key is empty if unknown, which rules out stores. */
    const char *recorded_path;
    const char *module_path;
    bool takes_breakpad;
    bool asks_servers;

    /* This returns true if the file is the right one, which ends the search. It never gets a cabinet. */
    bool (*offer)(search *s, file_content content, const os_file *file, const char *shown_as);
    /* This is told of a file that is there but cannot be read. It consumes the error. */
    void (*unreadable)(search *s, etwperf_error *cause, const char *shown_as);
    void *context;

    const char *found_at;   /* This is the path of the file that was taken, in `scratch`. */
    const char *not_asked;  /* This says why a server that might have the file gave no answer, or is NULL. */
    const char *known_miss; /* This is what a server or a file.ptr said of the missing file, or NULL. */

    const symbol_place *server; /* This is the server whose answer is being judged, or NULL. */

    file_form forms[3]; /* The forms are tried in this order. */
    size_t form_count;
};

/* Looks on this machine first, and only then asks servers. Returns true if `offer` took a file. */
bool search_run(search *s);

/* Formats a text in `scratch`. Returns "" when out of memory. */
#define search_text(s, ...) text_or_empty(arena_printf((s)->scratch, __VA_ARGS__))

/* Consumes `error`, and returns its message in `scratch`. */
const char *search_take_message(search *s, etwperf_error *error);

/* Reads as much of a file's first line as fits. */
etwperf_error *search_read_line(const char *path, char *line, size_t capacity);

void search_warn(search *s, const char *code, const char *message);

/* Warns of a bad file or answer. Of those from one `server`, which may be NULL, only the first gets a warning. */
void search_warn_once(search *s, const symbol_place *server, const char *code, const char *message);

/* Tries to fetch the file from one server. Returns true if `offer` took it. */
bool search_ask_server(search *s, symbol_place *server);

#endif
