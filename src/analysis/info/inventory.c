#include "analysis/info/inventory.h"

#include "query/selection.h"

static table *add_table(analysis_job *job, const char *name, unsigned flags, const column_spec *columns, size_t count) {
    table *t = result_add_table(job->result, name, flags);
    table_add_columns(t, columns, count);
    return t;
}

static cell cell_time(const analysis_job *job, int64_t ticks) {
    return ticks == NO_TICKS ? cell_null() : cell_real(etl_trace_seconds(job->trace, ticks));
}

static bool is_in_window(const analysis_job *job, int64_t start_ticks, int64_t end_ticks) {
    return start_ticks < job->window.to_ticks && (end_ticks == NO_TICKS || end_ticks >= job->window.from_ticks);
}

static bool is_listed(const analysis_job *job, selection *selected, const process *p) {
    bool is_idle_unasked = p->pid == 0 && !selected->patterns.count;
    return (selection_admits(selected, p, 1) || is_idle_unasked) &&
           is_in_window(job, p->life.start_ticks, p->life.end_ticks);
}

static void add_threads_and_processes(analysis_job *job, selection *selected) {
    static const column_spec process_columns[] = {
        {"process", COLUMN_KEY, .drop_rank = 0},
        {"pid", COLUMN_KEY | COLUMN_ID, .drop_rank = 0},
        {"role", COLUMN_KEY, .drop_rank = 1},
        {"parent_pid", COLUMN_ID, .drop_rank = 2},
        {"threads", 0, .drop_rank = 2},
        {"start_s", 0, .drop_rank = 0},
        {"end_s", 0, .drop_rank = 0},
        {"exit_status", COLUMN_ID, .drop_rank = 3},
        {"command_line", 0, .drop_rank = 1},
    };
    static const column_spec thread_columns[] = {
        {"process", COLUMN_KEY, .drop_rank = 0},
        {"pid", COLUMN_KEY | COLUMN_ID, .drop_rank = 0},
        {"tid", COLUMN_KEY | COLUMN_ID, .drop_rank = 0},
        {"thread", 0, .drop_rank = 0},
        {"start_s", 0, .drop_rank = 0},
        {"end_s", 0, .drop_rank = 0},
    };
    const identities *ids = model_identities(job->model);
    table *processes = add_table(job, "processes", 0, process_columns, COUNT_OF(process_columns));
    table *threads = add_table(job, "threads", TABLE_NOT_IN_TEXT, thread_columns, COUNT_OF(thread_columns));
    processes->title = "Processes";
    uint32_t *thread_counts = arena_alloc_array(&processes->memory, ids->processes.count, sizeof *thread_counts);
    for (size_t i = 0; thread_counts && i < ids->threads.count; i++) {
        const thread *t = ids->threads.items[i];
        if (t->index != i || !t->tid || t->tid == ETL_NO_ID ||
            !is_in_window(job, t->life.start_ticks, t->life.end_ticks) || !is_listed(job, selected, t->process))
            continue;
        thread_counts[t->process->index]++;
        TABLE_APPEND(threads, cell_text(t->process->name), cell_id(t->process->pid), cell_count(t->tid),
                     cell_text(t->name), cell_time(job, t->life.start_ticks), cell_time(job, t->life.end_ticks));
    }
    for (size_t i = 0; thread_counts && i < ids->processes.count; i++) {
        const process *p = ids->processes.items[i];
        if ((p->is_described || thread_counts[i] || p->images.all.count) && is_listed(job, selected, p))
            TABLE_APPEND(processes, cell_text(p->name), cell_id(p->pid), cell_text(p->role), cell_id(p->parent_pid),
                         cell_count_if_known(thread_counts[i]), cell_time(job, p->life.start_ticks),
                         cell_time(job, p->life.end_ticks),
                         p->life.end_ticks == NO_TICKS ? cell_null() : cell_count(p->exit_status),
                         cell_text(p->command_line));
    }
    /* What started during the trace is most likely what it is about. */
    table_sort(processes, table_find_column(processes, "start_s"), false);
}

static void add_images(analysis_job *job, selection *selected) {
    static const column_spec columns[] = {
        {"process", COLUMN_KEY, .drop_rank = 0},
        {"pid", COLUMN_KEY | COLUMN_ID, .drop_rank = 0},
        {"module", COLUMN_KEY, .drop_rank = 0},
        {"base", 0, .drop_rank = 0},
        {"size", 0, .drop_rank = 0},
        {"load_s", 0, .drop_rank = 2},
        {"unload_s", 0, .drop_rank = 2},
        {"path", 0, .drop_rank = 1},
        {"pdb", 0, .drop_rank = 3},
        {"pdb_guid", 0, .drop_rank = 4},
        {"pdb_age", COLUMN_ID, .drop_rank = 4},
    };
    table *t = add_table(job, "images", 0, columns, COUNT_OF(columns));
    t->title = "Images";
    code_map *code = model_code(job->model);
    buffer base = {0};
    for (size_t i = 0; i < code->images.count; i++) {
        code_image *image = code->images.items[i];
        const process *p = image->process;
        const code_module *module = code_map_module(code, image);
        if (!module || !is_in_window(job, image->load_ticks, image->unload_ticks) ||
            (p ? !is_listed(job, selected, p) : selected->patterns.count != 0))
            continue;
        const module_identity *identity = &module->identity;
        char pdb_guid[GUID_TEXT_SIZE];
        guid_format(&identity->pdb_guid, pdb_guid);
        buffer_truncate(&base, 0);
        buffer_printf(&base, "0x%llx", (unsigned long long)image->range.base);
        TABLE_APPEND(t, cell_text(p ? p->name : "[kernel]"), p ? cell_id(p->pid) : cell_null(),
                     cell_text(identity->name), cell_text(buffer_text(&base)), cell_count(image->range.size),
                     cell_time(job, image->load_ticks), cell_time(job, image->unload_ticks), cell_text(identity->path),
                     cell_text(image->pdb ? identity->pdb_path : NULL), cell_text(image->pdb ? pdb_guid : NULL),
                     image->pdb ? cell_count(identity->pdb_age) : cell_null());
    }
    t->memory.failed |= base.failed || code_map_failed(code);
    buffer_free(&base);
}

etwperf_error *inventory_add_tables(analysis_job *job) {
    selection selected;
    etwperf_error *error = selection_init(&selected, model_identities(job->model), job->options);
    if (error)
        return error;
    add_threads_and_processes(job, &selected);
    if (options_have(job->options, "images"))
        add_images(job, &selected);
    selection_finish(&selected, &job->result->warnings);
    return NULL;
}
