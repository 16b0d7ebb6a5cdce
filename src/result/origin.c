#include "result/origin.h"

#include "os/folder.h"

void origin_add_files(result_origin *origin, arena *memory, const char *separator, text_list paths) {
    const char **all = (const char **)arena_alloc_array(memory, origin->paths.count + paths.count, sizeof *all);
    if (!all)
        return;
    size_t count = 0;
    for (; count < origin->paths.count; count++)
        all[count] = origin->paths.items[count];
    buffer subject = {0};
    buffer_append_text(&subject, origin->subject ? origin->subject : "");
    for (size_t i = 0; i < paths.count; i++) {
        text_join(&subject, i ? ", " : separator, text_file_name(paths.items[i]));
        all[count] = text_equal(paths.items[i], "-") ? "-" : os_absolute_path(memory, paths.items[i]);
        count += all[count] != NULL;
    }
    origin->paths = (text_list){all, count};
    origin->subject = arena_strdup(memory, buffer_text(&subject));
    buffer_free(&subject);
}

void origin_set_selection(result_origin *origin, arena *memory, const options *o) {
    static const char *const narrowing[] = {"process", "from", "to", "event", "core"};
    buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(narrowing); i++) {
        text_list values = options_list(o, narrowing[i]);
        if (values.count)
            buffer_printf(&text, "%s--%s", text.size ? " " : "", narrowing[i]);
        for (size_t k = 0; k < values.count; k++)
            buffer_printf(&text, "%s%s", k ? "," : " ", values.items[k]);
    }
    origin->selection = arena_strdup(memory, buffer_text(&text));
    buffer_free(&text);
}
