/* What each process of a Chromium program is for, told by its command line. */
#include "base/text.h"
#include "model/identity.h"

static const char *const chromium_programs[] = {"chrome.exe", "chromium.exe", "msedge.exe",  "msedgewebview2.exe",
                                                "brave.exe",  "opera.exe",    "vivaldi.exe", "electron.exe"};

/* Any program may have a --type, so under another name one of these must show that it is Chromium's. */
static const char *const chromium_marks[] = {
    "--type=renderer",     "--type=gpu-process",    "--type=crashpad-handler",
    "--utility-sub-type=", "--field-trial-handle=", "--mojo-platform-channel-handle="};

/* What follows `prefix` in the first word that starts with it. NULL if there is none. */
static const char *find_word(const char *line, const char *prefix) {
    for (const char *at = strstr(line, prefix); at; at = strstr(at + 1, prefix))
        if (at > line && strchr(" \t\"", at[-1]))
            return at + strlen(prefix);
    return NULL;
}

static const char *value_of(identities *ids, const char *line, const char *prefix) {
    const char *value = find_word(line, prefix);
    value = value && *value == '"' ? value + 1 : value;
    size_t size = value ? strcspn(value, " \t\"") : 0;
    return size ? arena_copy(&ids->memory, value, size) : NULL;
}

static const char *role_of(identities *ids, const char *line) {
    const char *type = value_of(ids, line, "--type=");
    if (!type)
        return "browser";
    if (text_equal(type, "crashpad-handler"))
        return "crashpad";
    if (text_equal(type, "renderer") && find_word(line, "--extension-process"))
        return "extension";
    const char *subtype = text_equal(type, "utility") ? value_of(ids, line, "--utility-sub-type=") : NULL;
    const char *dot = subtype ? strrchr(subtype, '.') : NULL;
    return dot && dot[1] ? dot + 1 : subtype ? subtype : type;
}

static bool shows_chromium(const process *p) {
    for (size_t i = 0; i < COUNT_OF(chromium_programs); i++)
        if (text_equal_nocase(p->name, chromium_programs[i]))
            return true;
    for (size_t i = 0; find_word(p->command_line, "--type=") && i < COUNT_OF(chromium_marks); i++)
        if (find_word(p->command_line, chromium_marks[i]))
            return true;
    return false;
}

void roles_assign(identities *ids) {
    dict programs = {0};
    for (size_t i = 0; i < ids->processes.count; i++) {
        const process *p = ids->processes.items[i];
        if (p->command_line && shows_chromium(p))
            dict_intern(&programs, p->name);
    }
    for (size_t i = 0; dict_count(&programs) && i < ids->processes.count; i++) {
        process *p = ids->processes.items[i];
        if (p->command_line && dict_find(&programs, p->name, strlen(p->name)))
            p->role = role_of(ids, p->command_line);
    }
    dict_free(&programs);
}
