/* A process record has its name in a code page that nothing records, with ? for what that lacks. The executable's path
 * and the command line have it in UTF-16. */
#include "base/text.h"
#include "model/tracker.h"

static bool is_doubtful(char c) {
    return c == '?' || (uint8_t)c >= 0x80;
}

static size_t plain_size(const char *name) {
    size_t size = 0;
    while (name[size] && !is_doubtful(name[size]))
        size++;
    return size;
}

/* Only the start can be compared: a double-byte character may end in an ASCII byte, and some records cut a name short.
 */
static bool could_be_logged_as(const char *name, const char *logged) {
    size_t size = plain_size(logged);
    if (plain_size(name) != size || (uint8_t)name[size] < 0x80)
        return false;
    for (size_t i = 0; i < size; i++)
        if (is_letter(name[i]) ? (name[i] | 0x20) != (logged[i] | 0x20) : name[i] != logged[i])
            return false;
    return true;
}

/* NULL unless exactly one executable fits. */
static const char *name_from_images(model *m, const process *p) {
    const char *found = NULL;
    for (size_t i = 0; i < p->images.all.count; i++) {
        const code_module *module = code_map_module(&m->code, code_image_in(&p->images, i));
        const char *name = module ? module->identity.name : "";
        if (!text_ends_with_nocase(name, ".exe") || !could_be_logged_as(name, p->name))
            continue;
        if (found && !text_equal_nocase(found, name))
            return NULL;
        found = name;
    }
    return found;
}

static const char *name_from_command_line(model *m, const process *p) {
    bool is_quoted = *p->command_line == '"';
    const char *start = p->command_line + is_quoted;
    const char *path = arena_printf(&m->memory, "%.*s", (int)strcspn(start, is_quoted ? "\"" : " \t"), start);
    const char *name = path ? text_file_name(path) : "";
    if (!path || !could_be_logged_as(name, p->name))
        return NULL;
    /* Without quotes, a word that has no extension may be just the start of a path with spaces. */
    bool is_whole = is_quoted || !start[strlen(path)] || name == path;
    if (text_ends_with_nocase(name, ".exe"))
        return name;
    return is_whole && text_ends_with_nocase(p->name, ".exe") ? arena_printf(&m->memory, "%s.exe", name) : NULL;
}

bool process_name_is_settled(const process *p) {
    return p->is_described && p->name != unknown_name && !p->name[plain_size(p->name)];
}

void process_name_restore(model *m, process *p) {
    if (!p->name[plain_size(p->name)])
        return;
    const char *name = name_from_images(m, p);
    /* A parent can pass any command line, so that does not replace a name that reads well. */
    if (!name && p->command_line && p->has_garbled_name)
        name = name_from_command_line(m, p);
    p->name = name ? name : p->name;
}
