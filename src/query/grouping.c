#include "query/grouping.h"

/* No hybrid processor has more. Beyond this, keeping every CPU apart in case would cost too much memory. */
enum { MAX_HYBRID_CPUS = 64 };

typedef enum {
    PROCESS,
    PID,
    ROLE,
    TID,
    THREAD,
    CPU,
    CLASS,
    MODULE,
    FUNCTION,
    SOURCE_FILE,
    LINE,
    WAKER_PROCESS,
    WAKER_PID,
    WAKER_ROLE,
    WAKER_TID,
    WAKER_THREAD,
    CSTATE,
    KEY_COLUMN_COUNT,
} key_column;

#define OF_INSTANCE (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_THREAD))
#define OF_FUNCTION (KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_LINE))

static const struct {
    const char *name;
    unsigned keys; /* That give it. */
    unsigned flags;
    unsigned drop_rank;
} key_columns[KEY_COLUMN_COUNT] = {
    [PROCESS] = {"process", KEYS_OF_THREAD, 0, 0},
    [PID] = {"pid", OF_INSTANCE, COLUMN_ID, 0},
    [ROLE] = {"role", OF_INSTANCE, 0, 1},
    [TID] = {"tid", KEY_BIT(KEY_THREAD), COLUMN_ID, 0},
    [THREAD] = {"thread", KEY_BIT(KEY_THREAD), 0, 0},
    [CPU] = {"cpu", KEY_BIT(KEY_CPU), COLUMN_ID, 0},
    [CLASS] = {"class", KEY_BIT(KEY_CLASS), 0, 0},
    [MODULE] = {"module", KEYS_OF_CODE, 0, 0},
    [FUNCTION] = {"function", OF_FUNCTION, 0, 0},
    [SOURCE_FILE] = {"file", KEY_BIT(KEY_LINE), 0, 0},
    [LINE] = {"line", KEY_BIT(KEY_LINE), COLUMN_ID, 0},
    [WAKER_PROCESS] = {"waker_process", KEY_BIT(KEY_WAKER), 0, 0},
    [WAKER_PID] = {"waker_pid", KEY_BIT(KEY_WAKER), COLUMN_ID, 3},
    [WAKER_ROLE] = {"waker_role", KEY_BIT(KEY_WAKER), 0, 1},
    [WAKER_TID] = {"waker_tid", KEY_BIT(KEY_WAKER), COLUMN_ID, 0},
    [WAKER_THREAD] = {"waker_thread", KEY_BIT(KEY_WAKER), 0, 2},
    [CSTATE] = {"cstate", KEY_BIT(KEY_CSTATE), COLUMN_ID, 0},
};

_Static_assert(KEY_COLUMN_COUNT <= COUNT_OF(((grouping *)0)->columns), "a place for every key column");

void grouping_init(grouping *g, const model *m, const key_list *keys, table *t) {
    *g = (grouping){.table = t, .model = m, .key_bits = keys->bits};
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        g->columns[c] = NO_COLUMN;
    for (size_t i = 0; i < keys->count; i++)
        for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
            if (key_columns[c].keys & KEY_BIT(keys->items[i]) && g->columns[c] == NO_COLUMN)
                g->columns[c] = table_add_column(t, key_columns[c].name, COLUMN_KEY | key_columns[c].flags,
                                                 key_columns[c].drop_rank);
}

/* Windows ignores letter case in file names. The result is above 0. */
static uint32_t name_number(grouping *g, const char *name) {
    void *known = id_map_get(&g->number_by_name, (uintptr_t)name);
    if (!known) {
        buffer lower = {0};
        text_append_lower(&lower, name);
        known = dict_put(&g->names, buffer_text(&lower), lower.size);
        g->table->memory.failed |= lower.failed || !known || !id_map_set(&g->number_by_name, (uintptr_t)name, known);
        buffer_free(&lower);
    }
    return known ? ((const dict_entry *)known)->index + 1 : 1;
}

/* The idle threads of all CPUs make one row. The result is above 2. */
static uint32_t thread_number(const thread *t) {
    return t->tid ? t->index + 4 : 3;
}

static const thread *waker_of(const row_facts *facts) {
    return facts->waker && !facts->waker_is_dpc && facts->waker->tid != ETL_NO_ID ? facts->waker : NULL;
}

static cell cell_of(const grouping *g, const row_facts *facts, key_column c) {
    const thread *waker = waker_of(facts);
    switch (c) {
    case PROCESS:
        return cell_text(facts->thread->process->name);
    case PID:
        return cell_id(facts->thread->process->pid);
    case ROLE:
        return cell_text(facts->thread->process->role);
    case TID:
        return cell_id(facts->thread->tid);
    case THREAD:
        return cell_text(facts->thread->name);
    case CPU:
        return cell_count(facts->cpu);
    case CLASS:
        return cell_text(model_cpu_class(g->model, facts->cpu));
    case MODULE:
        return cell_text(facts->module);
    case FUNCTION:
        return cell_text(facts->function);
    case SOURCE_FILE:
        return cell_text(facts->file);
    case LINE:
        return cell_count_if_known(facts->line);
    case WAKER_PROCESS:
        return cell_text(facts->waker_is_dpc ? "[DPC]" : waker ? waker->process->name : unknown_name);
    case WAKER_PID:
        return waker ? cell_id(waker->process->pid) : cell_null();
    case WAKER_ROLE:
        return cell_text(waker ? waker->process->role : NULL);
    case WAKER_TID:
        return waker ? cell_id(waker->tid) : cell_null();
    case WAKER_THREAD:
        return cell_text(waker ? waker->name : NULL);
    default:
        return facts->cstate == NO_CSTATE ? cell_null() : cell_count((uint64_t)facts->cstate);
    }
}

typedef struct {
    uint64_t function;
    uint64_t file;
    uint32_t owner;
    uint32_t cpu;
    uint32_t module;
    uint32_t line;
    uint32_t waker;
    int32_t cstate;
} row_identity;

static row_identity identity_of(grouping *g, const row_facts *facts) {
    unsigned keys = g->key_bits;
    row_identity id = {0};
    if (keys & KEY_BIT(KEY_THREAD))
        id.owner = thread_number(facts->thread);
    else if (keys & KEY_BIT(KEY_PROCESS))
        id.owner = facts->thread->process->index;
    else if (keys & KEY_BIT(KEY_NAME))
        id.owner = name_number(g, facts->thread->process->name);
    if (keys & KEY_BIT(KEY_CPU))
        id.cpu = facts->cpu;
    else if (keys & KEY_BIT(KEY_CLASS) && model_cpu_class(g->model, facts->cpu))
        id.cpu = name_number(g, model_cpu_class(g->model, facts->cpu));
    if (keys & KEYS_OF_CODE && facts->module)
        id.module = name_number(g, facts->module);
    if (keys & OF_FUNCTION)
        id.function = (uintptr_t)facts->function;
    if (keys & KEY_BIT(KEY_LINE)) {
        id.file = (uintptr_t)facts->file;
        id.line = facts->line;
    }
    if (keys & KEY_BIT(KEY_WAKER))
        id.waker = waker_of(facts) ? thread_number(facts->waker) : facts->waker_is_dpc;
    if (keys & KEY_BIT(KEY_CSTATE))
        id.cstate = facts->cstate;
    return id;
}

size_t grouping_row(grouping *g, const row_facts *facts) {
    row_identity id = identity_of(g, facts);
    const dict_entry *entry = dict_put(&g->rows, &id, sizeof id);
    if (!entry || entry->index < g->table->row_count)
        return entry ? entry->index : 0;
    size_t row = table_add_row(g->table);
    for (key_column c = 0; c < KEY_COLUMN_COUNT; c++)
        if (g->columns[c] != NO_COLUMN)
            table_set(g->table, row, g->columns[c], cell_of(g, facts, c));
    return row;
}

void grouping_finish(grouping *g) {
    if (g->table)
        g->table->memory.failed |= g->rows.failed;
    dict_free(&g->rows);
    dict_free(&g->names);
    id_map_free(&g->number_by_name);
}

bool grouping_needs_cpus(const analysis_job *job) {
    return job->keys.bits & KEYS_OF_CPU || (job->keys.is_default && job->trace->header->cpus <= MAX_HYBRID_CPUS);
}

key_list grouping_keys(analysis_job *job, bool has_ipc) {
    key_list keys = job->keys;
    bool is_hybrid = model_machine(job->model)->is_hybrid;
    if (keys.is_default && has_ipc && is_hybrid && grouping_needs_cpus(job))
        keys_add(&keys, KEY_CLASS);
    else if (has_ipc && is_hybrid && !(keys.bits & KEYS_OF_CPU))
        result_note(
            job->result,
            "This processor has several kinds of core, whose IPC differs. Add class to --by to keep them apart.");
    if (keys.bits & KEY_BIT(KEY_CLASS) && !is_hybrid && !model_cpu_class(job->model, 0))
        warnings_add(
            &job->result->warnings, "no_core_kinds",
            "%s does not say which kind of core each CPU is; a trace from `etwperf record` does. --by cpu works",
            job->trace->name);
    return keys;
}
