#include "query/keys.h"

#include "base/choices.h"

static const char *const key_names[KEY_COUNT] = {
    [KEY_PROCESS] = "process",   [KEY_NAME] = "name",     [KEY_THREAD] = "thread",     [KEY_CPU] = "cpu",
    [KEY_CLASS] = "class",       [KEY_MODULE] = "module", [KEY_FUNCTION] = "function", [KEY_LINE] = "line",
    [KEY_WAKER] = "waker",       [KEY_CSTATE] = "cstate", [KEY_CORE] = "core",         [KEY_EVENT] = "event",
    [KEY_NOTE] = "note",         [KEY_UNIT] = "unit",     [KEY_ADDRESS] = "address",   [KEY_REASON] = "reason",
    [KEY_KIND] = "kind",         [KEY_PATH] = "path",     [KEY_DISK] = "disk",         [KEY_FIELD] = "field:NAME",
    [KEY_ASSEMBLY] = "assembly",
};

const char *key_name(row_key key) {
    return key_names[key];
}

void keys_add(key_list *keys, row_key key) {
    if (!(keys->bits & KEY_BIT(key)))
        keys->items[keys->count++] = key;
    keys->bits |= KEY_BIT(key);
}

static etwperf_error *refuse(const char *name, unsigned allowed) {
    choice_list known = {.nearest.typed = name};
    for (row_key key = 0; key < KEY_COUNT; key++)
        if (allowed & KEY_BIT(key))
            choices_offer(&known, key_names[key]);
    return choices_explain(&known, "keys", error_new(ETWPERF_ERROR_USAGE, "--by: '%s' is no key here", name));
}

key_list keys_without(const key_list *keys, unsigned bits) {
    key_list rest = *keys;
    rest.count = rest.bits = 0;
    for (size_t i = 0; i < keys->count; i++)
        if (!(KEY_BIT(keys->items[i]) & bits))
            keys_add(&rest, keys->items[i]);
    return rest;
}

key_list keys_of(unsigned bits) {
    key_list keys = {0};
    for (row_key key = 0; key < KEY_COUNT; key++)
        if (bits & KEY_BIT(key))
            keys_add(&keys, key);
    return keys;
}

static etwperf_error *add_field(key_list *keys, const char *name) {
    for (size_t i = 0; i < keys->field_count; i++)
        if (text_equal_nocase(keys->fields[i].name, name))
            return NULL;
    if (!*name)
        return error_new(ETWPERF_ERROR_USAGE, "--by: a field's name must follow '" FIELD_PREFIX "'");
    if (keys->field_count == MAX_FIELD_KEYS)
        return error_new(ETWPERF_ERROR_USAGE, "--by takes at most %d fields", MAX_FIELD_KEYS);
    keys->fields[keys->field_count++] = (field_key){name, CELL_TEXT};
    return NULL;
}

etwperf_error *keys_parse(text_list names, unsigned allowed, key_list *out) {
    *out = (key_list){0};
    for (size_t i = 0; i < names.count; i++) {
        bool is_field = text_starts_with_nocase(names.items[i], FIELD_PREFIX);
        row_key key = is_field ? KEY_FIELD : 0;
        while (!is_field && key < KEY_COUNT && !text_equal_nocase(key_names[key], names.items[i]))
            key++;
        if (key == KEY_COUNT || !(allowed & KEY_BIT(key)))
            return refuse(names.items[i], allowed);
        etwperf_error *error = is_field ? add_field(out, names.items[i] + strlen(FIELD_PREFIX)) : NULL;
        if (error)
            return error;
        keys_add(out, key);
    }
    return NULL;
}

etwperf_error *keys_check(const key_list *keys, unsigned allowed) {
    for (size_t i = 0; i < keys->count; i++)
        if (!(allowed & KEY_BIT(keys->items[i])))
            return refuse(key_names[keys->items[i]], allowed);
    return NULL;
}
