#include "record/plan/providers.h"

#include "base/number.h"
#include "base/text.h"
#include "events/own_events.h"
#include "events/providers.h"
#include "events/windowsperf.h"
#include "record/session/etw_calls.h"

enum { LEVEL_VERBOSE = 5, LEVEL_ALL = 255, SPEC_PARTS = 4 };

/* These providers must be found by name even where no manifest is installed. */
static const struct {
    const char *name;
    guid id;
} known_providers[] = {
    {OWN_PROVIDER_NAME, OWN_PROVIDER},
    {"Microsoft-Windows-DotNETRuntime", PROVIDER_DOTNET_RUNTIME},
    {"Microsoft-Windows-DotNETRuntimeRundown", PROVIDER_DOTNET_RUNDOWN},
    {"Microsoft-JScript", PROVIDER_JSCRIPT}, /* V8 logs under this id too. */
    {"Microsoft-Windows-Win32k", PROVIDER_WIN32K},
    {"WindowsPerf Driver", PROVIDER_WINDOWSPERF_DRIVER},
    {"WindowsPerf App", PROVIDER_WINDOWSPERF_APP},
};

static bool load_installed(provider_set *set, const os_host *host) {
    enum { ATTEMPTS = 4 };
    if (set->installed.size)
        return true;
    uint32_t code = ETW_INSUFFICIENT_BUFFER;
    for (int attempt = 0; host && attempt < ATTEMPTS && code == ETW_INSUFFICIENT_BUFFER; attempt++) {
        uint32_t size = (uint32_t)set->installed.size;
        code = host->enumerate_providers(set->installed.data, &size);
        if (size > set->installed.size)
            buffer_fill(&set->installed, 0, size - set->installed.size);
    }
    if (code)
        buffer_truncate(&set->installed, 0);
    return !code;
}

/* Looks for the name `nearest->typed`, and offers the names that it passes as suggestions. */
static bool find_installed(provider_set *set, suggestion *nearest, guid *out) {
    byte_span list = {set->installed.data, set->installed.size};
    cursor entries = cursor_over(list.data, list.size);
    uint32_t count = cursor_u32(&entries);
    cursor_seek(&entries, ETW_PROVIDERS_AT);
    for (uint32_t i = 0; i < count && !entries.failed; i++) {
        *out = cursor_guid(&entries);
        cursor_skip(&entries, sizeof(uint32_t));
        const char *name = etw_name_at(&set->memory, list, cursor_u32(&entries));
        if (text_equal_nocase(name, nearest->typed))
            return true;
        suggestion_offer(nearest, name);
    }
    return false;
}

static void identify(provider_set *set, const os_host *host, planned_provider *provider, warnings *w) {
    const char *name = provider->name;
    if (guid_parse(name, &provider->id))
        return;
    for (size_t i = 0; i < COUNT_OF(known_providers); i++) {
        if (text_equal_nocase(name, known_providers[i].name)) {
            provider->id = known_providers[i].id;
            return;
        }
    }
    bool is_starred = *name == '*';
    suggestion nearest = {.typed = name};
    provider->id_is_guess = !is_starred && !load_installed(set, host);
    if (!is_starred && !provider->id_is_guess && find_installed(set, &nearest, &provider->id))
        return;
    provider->id = provider_id_from_name(name + is_starred);
    if (is_starred || !host)
        return;
    buffer hint = {0};
    suggestion_append(&hint, &nearest);
    warnings_add(w, "provider_not_installed",
                 "no installed provider was found by the name '%s'%s, so it is taken for a TraceLogging or "
                 "EventSource name; write *%s to say so",
                 name, buffer_text(&hint), name);
    buffer_free(&hint);
}

static bool parse_level(const char *text, uint8_t *out) {
    static const char *const names[] = {"always", "critical", "error", "warning", "info", "verbose"};
    uint64_t level = *text ? UINT64_MAX : LEVEL_VERBOSE;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal_nocase(text, names[i]))
            level = i;
    if (level == UINT64_MAX && !number_parse_u64(text, &level))
        return false;
    *out = level ? (uint8_t)level : LEVEL_ALL; /* To ETW, 0 means every level. */
    return level <= LEVEL_ALL;
}

/* Cuts `spec` at its colons. Returns what is wrong, or NULL. */
static const char *parse_spec(char *spec, planned_provider *out) {
    const char *parts[SPEC_PARTS] = {spec, "", "", ""};
    for (size_t i = 1; i < SPEC_PARTS && (spec = strchr(spec, ':')) != NULL; i++) {
        *spec++ = 0;
        parts[i] = spec;
    }
    *out = (planned_provider){.name = parts[0], .with_stacks = text_equal_nocase(parts[3], "stack")};
    if (!parts[0][parts[0][0] == '*'])
        return "it has no name";
    if (!parse_level(parts[1], &out->level))
        return "LEVEL is 0 to 255, or critical, error, warning, info or verbose; it comes before KEYWORDS";
    if (*parts[2] && !number_parse_u64(parts[2], &out->keywords))
        return "KEYWORDS is a number, such as 0x10";
    if (*parts[3] && !out->with_stacks)
        return "only `stack` may follow KEYWORDS";
    if (!out->keywords)
        out->keywords = UINT64_MAX;
    return NULL;
}

static void add_or_widen(provider_set *set, const planned_provider *provider) {
    for (size_t i = 0; i < set->list.count; i++) {
        planned_provider *same = &set->list.items[i];
        if (!guid_equal(&same->id, &provider->id))
            continue;
        same->level = MAX_OF(same->level, provider->level);
        same->keywords |= provider->keywords;
        same->with_stacks |= provider->with_stacks;
        return;
    }
    array_push(&set->list, *provider);
}

void provider_set_parse(provider_set *set, const os_host *host, const char *text, warnings *w, warnings *problems) {
    text_list specs = text_split(&set->memory, text, ',');
    for (size_t i = 0; i < specs.count; i++) {
        char *spec = arena_strdup(&set->memory, specs.items[i]);
        if (!spec)
            break;
        planned_provider provider;
        const char *fault = parse_spec(spec, &provider);
        if (fault) {
            warnings_add(problems, "bad_value", "provider '%s' is not NAME[:LEVEL[:KEYWORDS]]: %s", specs.items[i],
                         fault);
            continue;
        }
        identify(set, host, &provider, w);
        add_or_widen(set, &provider);
    }
}

void provider_set_free(provider_set *set) {
    array_free(&set->list);
    buffer_free(&set->installed);
    arena_free(&set->memory);
}
