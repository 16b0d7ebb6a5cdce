#include "analysis/info/inventory.h"

static cell cell_time(const analysis_task *task, int64_t ticks) {
    return ticks == NO_TICKS ? cell_null() : cell_real(etl_trace_seconds(task->trace, ticks));
}

static bool is_in_window(const analysis_task *task, int64_t start_ticks, int64_t end_ticks) {
    return start_ticks < task->window.to_ticks && (end_ticks == NO_TICKS || end_ticks >= task->window.from_ticks);
}

static bool is_listed(analysis_task *task, const process *p) {
    bool is_idle_unasked = p->pid == 0 && !selection_is_narrowed(&task->query.processes);
    return (selection_admits(&task->selection, p, 1) || is_idle_unasked) &&
           is_in_window(task, p->life.start_ticks, p->life.end_ticks);
}

void inventory_add_processes(analysis_task *task) {
    static const column_spec process_columns[] = {
        {"process", KEY_TEXT},
        {"pid", KEY_ID},
        {"role", KEY_TEXT, .drop_rank = 1},
        {"parent_pid", FACT_COUNT, .flags = COLUMN_ID, .drop_rank = 2},
        {"threads", FACT_COUNT, .drop_rank = 2},
        {"start_s", FACT_SECONDS},
        {"end_s", FACT_SECONDS},
        {"exit_status", FACT_COUNT, .flags = COLUMN_ID, .drop_rank = 3},
        {"command_line", FACT_TEXT, .drop_rank = 1},
    };
    static const column_spec thread_columns[] = {
        {"process", KEY_TEXT}, {"pid", KEY_ID},           {"tid", KEY_ID},
        {"thread", FACT_TEXT}, {"start_s", FACT_SECONDS}, {"end_s", FACT_SECONDS},
    };
    const identities *ids = model_identities(task->model);
    table *processes = result_add_table(task->result, "processes", 0);
    table *threads = result_add_table(task->result, "threads", TABLE_NOT_IN_TEXT);
    table_add_columns(processes, process_columns, COUNT_OF(process_columns));
    table_add_columns(threads, thread_columns, COUNT_OF(thread_columns));
    processes->title = "Processes";
    uint32_t *thread_counts = arena_alloc_array(&processes->memory, ids->processes.count, sizeof *thread_counts);
    for (size_t i = 0; thread_counts && i < ids->threads.count; i++) {
        const thread *t = ids->threads.items[i];
        if (t->index != i || !t->tid || t->tid == ETL_NO_ID ||
            !is_in_window(task, t->life.start_ticks, t->life.end_ticks) || !is_listed(task, t->process) ||
            !selection_matches_thread(t->tid, t->name, task->selection.thread_patterns))
            continue;
        thread_counts[t->process->index]++;
        TABLE_APPEND(threads, cell_text(t->process->name), cell_id(t->process->pid), cell_count(t->tid),
                     cell_text(t->name), cell_time(task, t->life.start_ticks), cell_time(task, t->life.end_ticks));
    }
    for (size_t i = 0; thread_counts && i < ids->processes.count; i++) {
        const process *p = ids->processes.items[i];
        if ((p->is_described || thread_counts[i] || p->images.all.count) && is_listed(task, p))
            TABLE_APPEND(processes, cell_text(p->name), cell_id(p->pid), cell_text(p->role), cell_id(p->parent_pid),
                         cell_count_if_known(thread_counts[i]), cell_time(task, p->life.start_ticks),
                         cell_time(task, p->life.end_ticks),
                         p->life.end_ticks == NO_TICKS ? cell_null() : cell_count(p->exit_status),
                         cell_text(p->command_line));
    }
    /* What started during the trace is most likely what it is about. */
    table_sort(processes, table_find_column(processes, "start_s"), false);
}

void inventory_add_images(analysis_task *task) {
    static const column_spec columns[] = {
        {"process", KEY_TEXT},
        {"pid", KEY_ID},
        {"module", KEY_TEXT},
        {"base", FACT_TEXT},
        {"size", FACT_COUNT, .unit = "bytes"},
        {"load_s", FACT_SECONDS, .drop_rank = 2},
        {"unload_s", FACT_SECONDS, .drop_rank = 2},
        {"path", FACT_TEXT, .drop_rank = 1},
        {"pdb", FACT_TEXT, .drop_rank = 3},
        {"pdb_guid", FACT_TEXT, .drop_rank = 4},
        {"pdb_age", FACT_COUNT, .flags = COLUMN_ID, .drop_rank = 4},
    };
    table *t = result_add_table(task->result, "images", 0);
    table_add_columns(t, columns, COUNT_OF(columns));
    t->title = "Images";
    code_map *code = model_code(task->model);
    buffer base = {0};
    for (size_t i = 0; i < code->loads.count; i++) {
        const process *p = code->loads.items[i].process;
        const mapping *mapped = &(p ? &p->images : &code->kernel)->all.items[code->loads.items[i].index];
        code_image *image = (code_image *)mapped->code;
        int64_t load_ticks = code_map_ticks_of(code, mapped->born);
        int64_t unload_ticks = code_map_ticks_of(code, mapped->died);
        const code_module *module = code_map_module(code, image);
        if (!module || !is_in_window(task, load_ticks, unload_ticks) ||
            (p ? !is_listed(task, p) : selection_is_narrowed(&task->query.processes)))
            continue;
        const module_identity *identity = &module->identity;
        char pdb_guid[GUID_TEXT_SIZE];
        guid_format(&identity->pdb_guid, pdb_guid);
        buffer_truncate(&base, 0);
        buffer_printf(&base, "0x%llx", (unsigned long long)image->range.base);
        TABLE_APPEND(t, cell_text(p ? p->name : "[kernel]"), p ? cell_id(p->pid) : cell_null(),
                     cell_text(identity->name), cell_text(buffer_text(&base)), cell_count(image->range.size),
                     cell_time(task, load_ticks), cell_time(task, unload_ticks), cell_text(identity->path),
                     cell_text(image->pdb ? identity->pdb_path : NULL), cell_text(image->pdb ? pdb_guid : NULL),
                     image->pdb ? cell_count(identity->pdb_age) : cell_null());
    }
    buffer_free(&base);
}
