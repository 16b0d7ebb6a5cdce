/* The names of the processes in a trace, for --listProcesses. */
#include "cli/idlewakeups/analyses.h"

static int compare_names(const void *left, const void *right) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int order = text_compare_nocase(a, b);
    return order ? order : strcmp(b, a);
}

static etwperf_error *start(analysis_task *task) {
    return model_listen(task->model, &(model_listener){0});
}

static etwperf_error *finish(analysis_task *task) {
    const identities *ids = model_identities(task->model);
    ARRAY(const char *) names = {0};
    buffer lines = {0};
    for (size_t i = 0; i < ids->processes.count; i++)
        if (ids->processes.items[i]->is_described)
            (void)array_push(&names, ids->processes.items[i]->name);
    array_sort(&names, compare_names);

    size_t distinct = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (i && text_equal(names.items[i], names.items[i - 1]))
            continue;
        distinct++;
        text_append_printable(&lines, names.items[i]);
        buffer_append_text(&lines, "\n");
    }
    buffer file_name = {0};
    text_append_printable(&file_name, text_file_name(task->trace->paths.items[0]));
    result_note(task->result, "%zu unique process names found in %s:\n\n%s\n", distinct, buffer_text(&file_name),
                buffer_text(&lines));
    array_free(&names);
    buffer_free(&lines);
    buffer_free(&file_name);
    return NULL;
}

const analysis_kind process_names_analysis = {
    .name = "processes",
    .shapes = WANT_TABLES,
    .start = start,
    .finish = finish,
};
