#include "symbols/search/symbol_path.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"

typedef struct {
    arena *memory;
    const char *default_cache;
    symbol_path places;
    size_t element;
    bool has_cache; /* A cache* stands to the left. */
    bool has_store; /* The current chain has a folder. */
} parser;

/* An unset name stays as typed, so that percent escapes in a URL survive. */
static const char *expand_variables(arena *memory, const char *text) {
    buffer out = {0};
    while (*text) {
        const char *end = *text == '%' ? strchr(text + 1, '%') : NULL;
        const char *name = end && end > text + 1 ? arena_copy(memory, text + 1, (size_t)(end - text) - 1) : NULL;
        const char *value = name ? os_environment(memory, name) : NULL;
        buffer_append(&out, value ? value : text, value ? strlen(value) : 1);
        text = value ? end + 1 : text + 1;
    }
    const char *expanded = arena_strdup(memory, buffer_text(&out));
    buffer_free(&out);
    return text_or_empty(expanded);
}

static const char *trim(arena *memory, const char *text, size_t length) {
    for (; length && strchr(" \t\"", *text); length--)
        text++;
    while (length && (strchr(" \t\"", text[length - 1]) || (length > 1 && strchr("/\\", text[length - 1]))))
        length--;
    return text_or_empty(arena_copy(memory, text, length));
}

static bool is_url(const char *text) {
    return text_starts_with_nocase(text, "http://") || text_starts_with_nocase(text, "https://");
}

static void push(parser *p, symbol_place_kind kind, const char *location) {
    symbol_place place = {.kind = kind, .location = location, .element = p->element};
    if (!location)
        return;
    array_push(&p->places, place);
    p->has_cache |= kind == PLACE_CACHE;
    p->has_store |= kind == PLACE_STORE;
}

/* This expands ~/, which a shell leaves alone in the middle of a word. It also takes the default cache for a store that
 * is named as on Windows, which would otherwise make a folder called "C:\symbols" wherever the user happens to be. */
static const char *folder_meant(parser *p, symbol_place_kind kind, const char *typed) {
    const char *home = text_starts_with(typed, "~/") ? os_environment(p->memory, "HOME") : NULL;
    if (home)
        return arena_printf(p->memory, "%s%s", home, typed + 1);
    bool is_of_windows = (is_letter(typed[0]) && typed[1] == ':') || typed[0] == '\\';
    return !*typed || (is_of_windows && !os_paths_have_drives() && kind != PLACE_FOLDER) ? p->default_cache : typed;
}

static void add_place(parser *p, symbol_place_kind kind_of_folder, const char *location) {
    if (!is_url(location)) {
        push(p, kind_of_folder, folder_meant(p, kind_of_folder, location));
        return;
    }
    if (!p->has_cache && !p->has_store)
        push(p, PLACE_STORE, p->default_cache);
    push(p, PLACE_SERVER, location);
}

static void add_chain(parser *p, symbol_place_kind kind_of_folder, const char *chain) {
    for (bool more = true; more;) {
        size_t length = strcspn(chain, "*");
        add_place(p, kind_of_folder, trim(p->memory, chain, length));
        more = chain[length] != 0;
        chain += length + more;
    }
}

static void add_store_chain(parser *p, const char *chain) {
    add_chain(p, PLACE_STORE, *chain ? chain : MICROSOFT_SYMBOL_SERVER);
}

static void add_element(parser *p, const char *text) {
    if (text_starts_with_nocase(text, "symsrv*")) {
        const char *after_dll = strchr(text + strlen("symsrv*"), '*');
        if (after_dll)
            add_store_chain(p, after_dll + 1);
        return;
    }
    if (text_starts_with_nocase(text, "srv*"))
        add_store_chain(p, text + strlen("srv*"));
    else if (text_starts_with_nocase(text, "cache*"))
        add_chain(p, PLACE_CACHE, text + strlen("cache*"));
    else if (*text)
        add_place(p, PLACE_FOLDER, text);
}

symbol_path symbol_path_parse(arena *memory, const char *text, const char *default_cache) {
    parser p = {.memory = memory, .default_cache = default_cache};
    text_list elements = text_split(memory, expand_variables(memory, text), ';');
    for (; p.element < elements.count; p.element++) {
        p.has_store = false;
        add_element(&p, trim(memory, elements.items[p.element], strlen(elements.items[p.element])));
    }
    return p.places;
}
