#include "base/options.h"

#include "base/number.h"

#include <math.h>

void option_menu_add(option_menu *menu, const option_menu *more) {
    for (size_t i = 0; i < MAX_OPTION_TABLES && more->tables[i]; i++) {
        size_t at = 0;
        while (at < MAX_OPTION_TABLES && menu->tables[at] && menu->tables[at] != more->tables[i])
            at++;
        if (at < MAX_OPTION_TABLES)
            menu->tables[at] = more->tables[i];
    }
}

static const option_spec *first_named(const option_menu *menu, const char *name) {
    for (size_t i = 0; i < MAX_OPTION_TABLES && menu->tables[i]; i++)
        for (const option_spec *spec = menu->tables[i]; spec->name; spec++)
            if (text_equal(spec->name, name))
                return spec;
    return NULL;
}

const option_spec *option_menu_next(const option_menu *menu, const option_spec *previous) {
    bool is_past = !previous;
    for (size_t i = 0; i < MAX_OPTION_TABLES && menu->tables[i]; i++) {
        for (const option_spec *spec = menu->tables[i]; spec->name; spec++) {
            if (is_past && first_named(menu, spec->name) == spec)
                return spec;
            is_past |= spec == previous;
        }
    }
    return NULL;
}

etwperf_error *option_menu_find(const option_menu *menu, const char *name, const option_spec **out) {
    *out = first_named(menu, name);
    if (*out)
        return NULL;
    suggestion nearest = {.typed = name};
    for (const option_spec *spec = NULL; (spec = option_menu_next(menu, spec)) != NULL;)
        suggestion_offer(&nearest, spec->name);
    if (nearest.best)
        return error_new(ETWPERF_ERROR_USAGE, "there is no option --%s (did you mean --%s?)", name, nearest.best);
    return error_new(ETWPERF_ERROR_USAGE, "there is no option --%s", name);
}

static bool parse_real(const option_spec *spec, const char *text, double *out) {
    if (spec->kind == OPTION_SECONDS)
        return number_parse_seconds(text, out) && isfinite(*out);
    const char *at = text + (*text == '-' || *text == '+');
    if (!number_scan_real(&at, out))
        return false;
    *out = *text == '-' ? -*out : *out;
    return isfinite(*out) && (!*at || text_equal(at, "%"));
}

static etwperf_error *check_value(const option_spec *spec, const char *value) {
    if (spec->kind == OPTION_FLAG)
        return value ? error_new(ETWPERF_ERROR_USAGE, "--%s takes no value", spec->name) : NULL;
    if (!value || (!*value && spec->kind != OPTION_TEXT))
        return error_new(ETWPERF_ERROR_USAGE, "--%s needs a value: --%s %s", spec->name, spec->name, spec->value_name);
    uint64_t count;
    double real;
    const char *wanted = NULL;
    if (spec->kind == OPTION_COUNT && !number_parse_u64(value, &count))
        wanted = "a whole number";
    else if (spec->kind == OPTION_SECONDS && !parse_real(spec, value, &real))
        wanted = "a time such as 1.5 or 250ms";
    else if (spec->kind == OPTION_REAL && !parse_real(spec, value, &real))
        wanted = "a number";
    else if (spec->kind == OPTION_LIST && !value[strspn(value, ", ")])
        wanted = "at least one item";
    return wanted ? error_new(ETWPERF_ERROR_USAGE, "--%s needs %s, not '%s'", spec->name, wanted, value) : NULL;
}

static option_setting *find_setting(const options *o, const char *name) {
    for (size_t i = 0; i < o->settings.count; i++)
        if (text_equal(o->settings.items[i].spec->name, name))
            return &o->settings.items[i];
    return NULL;
}

etwperf_error *options_set(options *o, const option_spec *spec, const char *value) {
    etwperf_error *error = check_value(spec, value);
    if (error)
        return error;
    option_setting *setting = find_setting(o, spec->name);
    setting = setting ? setting : array_add(&o->settings);
    if (!setting)
        return error_no_memory();
    setting->spec = spec;
    if (spec->kind != OPTION_LIST && spec->kind != OPTION_REPEATED && spec->kind != OPTION_PATHS)
        setting->values.count = 0;
    const char *whole = value ? arena_strdup(&o->memory, value) : NULL;
    text_list values =
        whole && spec->kind == OPTION_LIST ? text_split(&o->memory, whole, ',') : (text_list){&whole, !!whole};
    for (size_t i = 0; i < values.count; i++)
        (void)array_push(&setting->values, values.items[i]);
    return memory_check();
}

etwperf_error *options_set_named(options *o, const option_menu *menu, const char *name, const char *value) {
    const option_spec *spec;
    etwperf_error *error = option_menu_find(menu, name, &spec);
    return spec ? options_set(o, spec, value) : error;
}

etwperf_error *options_assign(options *o, const option_menu *menu, const char *const *assignments) {
    etwperf_error *error = NULL;
    for (; !error && assignments && *assignments; assignments++) {
        const char *text = *assignments + strspn(*assignments, "-");
        size_t name_size = strcspn(text, "=");
        const char *name = arena_copy(&o->memory, text, name_size);
        error =
            name ? options_set_named(o, menu, name, text[name_size] ? text + name_size + 1 : NULL) : error_no_memory();
    }
    return error;
}

etwperf_error *options_copy(options *to, const options *from) {
    etwperf_error *error = NULL;
    for (size_t i = 0; !error && i < from->settings.count; i++) {
        const option_setting *setting = &from->settings.items[i];
        if (setting->spec->kind == OPTION_FLAG)
            error = options_set(to, setting->spec, NULL);
        for (size_t value = 0; !error && value < setting->values.count; value++)
            error = options_set(to, setting->spec, setting->values.items[value]);
    }
    return error;
}

void options_unset(options *o, const char *name) {
    option_setting *setting = find_setting(o, name);
    if (!setting)
        return;
    array_free(&setting->values);
    *setting = o->settings.items[--o->settings.count];
}

bool options_have(const options *o, const char *name) {
    return find_setting(o, name) != NULL;
}

text_list options_list(const options *o, const char *name) {
    const option_setting *setting = find_setting(o, name);
    return setting ? (text_list){setting->values.items, setting->values.count} : (text_list){0};
}

const char *options_text(const options *o, const char *name, const char *otherwise) {
    text_list values = options_list(o, name);
    return values.count ? values.items[values.count - 1] : otherwise;
}

uint64_t options_count(const options *o, const char *name, uint64_t otherwise) {
    uint64_t count;
    return number_parse_u64(options_text(o, name, ""), &count) ? count : otherwise;
}

double options_real(const options *o, const char *name, double otherwise) {
    const option_setting *setting = find_setting(o, name);
    double real;
    return setting && parse_real(setting->spec, options_text(o, name, ""), &real) ? real : otherwise;
}

void options_free(options *o) {
    for (size_t i = 0; i < o->settings.count; i++)
        array_free(&o->settings.items[i].values);
    array_free(&o->settings);
    arena_free(&o->memory);
}
