/* Falling back on the names that a trace's archive has saved. */
#include "base/text.h"
#include "symbols/resolution.h"

static void read_member(resolution *r, etl_container *archive, size_t index, const char *shown_as) {
    symbolizer *s = r->owner;
    archived_names *found = array_add(&s->archived);
    os_file *file = NULL;
    etwperf_error *error = found ? etl_container_extract(archive, index, &file) : error_no_memory();
    if (!error) {
        found->shown_as = shown_as;
        error = saved_symbols_read(file, &found->saved);
    }
    os_file_close(file);
    for (size_t i = 0; !error && i < found->saved.modules.count; i++) {
        saved_module *module = &found->saved.modules.items[i];
        module->module = s->options.find_module(s->options.find_module_context, module->load);
    }
    if (error && error->code == ETWPERF_ERROR_NO_MEMORY)
        memory_fail();
    else if (error && error->code != ETWPERF_ERROR_NO_DATA)
        warnings_add(s->options.warnings, "symbols_damaged", "cannot use %s: %s", shown_as, error->message);
    error_free(error);
}

static void read_archives(resolution *r) {
    symbolizer *s = r->owner;
    for (size_t i = 0; s->options.archives && i < s->options.trace_count; i++) {
        etl_container *archive = s->options.archives[i];
        size_t count = archive ? etl_container_member_count(archive) : 0;
        size_t member = 0;
        while (member < count && !text_equal_nocase(etl_container_member_name(archive, member), SAVED_SYMBOLS_NAME))
            member++;
        if (member < count)
            read_member(r, archive, member,
                        text_or_empty(arena_printf(&s->memory, "%s: " SAVED_SYMBOLS_NAME, s->options.trace_paths[i])));
    }
}

bool resolution_use_saved(resolution *r) {
    symbolizer *s = r->owner;
    if (!s->archives_are_read && s->options.find_module && !s->options.cache_only)
        read_archives(r);
    s->archives_are_read = true;
    bool is_found = false;
    for (const archived_names *in = s->archived.items; in && in < s->archived.items + s->archived.count; in++) {
        for (size_t i = 0; i < in->saved.modules.count; i++) {
            if (in->saved.modules.items[i].module != r->module)
                continue;
            if (!is_found)
                lookup_restart(&r->lookup, in->saved.bytes.size);
            saved_symbols_answer(&in->saved, &in->saved.modules.items[i], &r->lookup);
            r->status->state = SYMBOLS_SAVED;
            r->status->file = in->shown_as;
            is_found = true;
        }
    }
    return is_found;
}
