/* Where IdleWakeups looks for symbols. */
#include "cli/idlewakeups/analyses.h"
#include "symbols/search/symbol_path.h"

/* WPA's syntax is a list with semicolons, in which a star leads to further places to read from. */
static const char *first_folder(arena *memory, const char *cache_path) {
    cache_path += strspn(cache_path, "; ");
    size_t length = strcspn(cache_path, ";*");
    return length ? arena_copy(memory, cache_path, length) : NULL;
}

symbol_choice symbol_choice_of(arena *memory, const options *flags, const char *search_path, const char *cache_path) {
    if (!options_have(flags, "loadSymbols"))
        return (symbol_choice){0};
    symbol_choice choice = {.cache = cache_path ? first_folder(memory, cache_path) : NULL};
    if (options_have(flags, "loadFromSymCache")) {
        choice.notice = "using only the symbols in etwperf's own cache; WPA's .symcache files cannot be read";
    } else if (search_path) {
        choice.symbol_path = search_path;
    } else {
        choice.symbol_path = "srv*" MICROSOFT_SYMBOL_SERVER;
        choice.notice = "_NT_SYMBOL_PATH is not set, so symbols come from " MICROSOFT_SYMBOL_SERVER
                        "; set it, or give --loadSymbols False, to prevent that";
    }
    return choice;
}
