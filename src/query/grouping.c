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
    ASSEMBLY,
    MODULE,
    FUNCTION,
    SOURCE_FILE,
    LINE,
    ADDRESS,
    WAKER_PROCESS,
    WAKER_PID,
    WAKER_ROLE,
    WAKER_TID,
    WAKER_THREAD,
    CSTATE,
    REASON,
    KIND,
    PATH,
    DISK,
    PROVIDER,
    EVENT_NAME,
    KEY_COLUMN_COUNT,
} key_column;

#define OF_INSTANCE (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_THREAD))

static const struct {
    unsigned keys; /* Any of these gives the column. */
    column_spec spec;
} key_columns[KEY_COLUMN_COUNT] = {
    [PROCESS] = {KEYS_OF_THREAD, {"process", KEY_FILE_NAME}},
    [PID] = {OF_INSTANCE, {"pid", KEY_ID}},
    [ROLE] = {OF_INSTANCE, {"role", KEY_TEXT, .drop_rank = 1}},
    [TID] = {KEY_BIT(KEY_THREAD), {"tid", KEY_ID}},
    [THREAD] = {KEY_BIT(KEY_THREAD), {"thread", KEY_TEXT}},
    [CPU] = {KEY_BIT(KEY_CPU), {"cpu", KEY_NUMBER}},
    [CLASS] = {KEY_BIT(KEY_CLASS), {"class", KEY_TEXT}},
    [ASSEMBLY] = {KEY_BIT(KEY_ASSEMBLY), {"assembly", KEY_FILE_NAME}},
    [MODULE] = {KEYS_OF_MODULE, {"module", KEY_FILE_NAME}},
    [FUNCTION] = {KEYS_OF_FUNCTION, {"function", KEY_TEXT}},
    [SOURCE_FILE] = {KEY_BIT(KEY_LINE), {"file", KEY_FILE_NAME}},
    [LINE] = {KEY_BIT(KEY_LINE), {"line", KEY_NUMBER}},
    [ADDRESS] = {KEY_BIT(KEY_ADDRESS), {"address", KEY_TEXT}},
    [WAKER_PROCESS] = {KEY_BIT(KEY_WAKER), {"waker_process", KEY_FILE_NAME}},
    [WAKER_PID] = {KEY_BIT(KEY_WAKER), {"waker_pid", KEY_ID, .drop_rank = 3}},
    [WAKER_ROLE] = {KEY_BIT(KEY_WAKER), {"waker_role", KEY_TEXT, .drop_rank = 1}},
    [WAKER_TID] = {KEY_BIT(KEY_WAKER), {"waker_tid", KEY_ID}},
    [WAKER_THREAD] = {KEY_BIT(KEY_WAKER), {"waker_thread", KEY_TEXT, .drop_rank = 2}},
    [CSTATE] = {KEY_BIT(KEY_CSTATE), {"cstate", KEY_NUMBER}},
    [REASON] = {KEY_BIT(KEY_REASON), {"reason", KEY_TEXT}},
    [KIND] = {KEY_BIT(KEY_KIND), {"kind", KEY_TEXT}},
    [PATH] = {KEY_BIT(KEY_PATH), {"path", KEY_FILE_NAME}},
    [DISK] = {KEY_BIT(KEY_DISK), {"disk", KEY_NUMBER}},
    [PROVIDER] = {KEY_BIT(KEY_EVENT), {"provider", KEY_TEXT}},
    [EVENT_NAME] = {KEY_BIT(KEY_EVENT), {"name", KEY_TEXT}},
};

_Static_assert(KEY_COLUMN_COUNT <= COUNT_OF(((grouping *)0)->columns), "a place for every key column");

bool grouping_gives_column(unsigned key_bits, const char *name) {
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        if (key_columns[c].keys & key_bits && text_equal_nocase(name, key_columns[c].spec.name))
            return true;
    return false;
}

static void add_field_column(grouping *g, const field_key *field) {
    size_t index = TABLE_COLUMN(g->table, field->name, .type = field->type, .merge = MERGE_KEY);
    g->first_field_column = g->field_count++ ? g->first_field_column : index;
}

void grouping_add_key(grouping *g, row_key key) {
    g->key_bits |= KEY_BIT(key);
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        if (key_columns[c].keys & KEY_BIT(key) && g->columns[c] == NO_COLUMN)
            g->columns[c] = table_declare_column(g->table, &key_columns[c].spec);
}

void grouping_init(grouping *g, const model *m, const key_list *keys, table *t) {
    *g = (grouping){.table = t, .model = m};
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        g->columns[c] = NO_COLUMN;
    for (size_t i = 0; i < keys->count; i++) {
        grouping_add_key(g, keys->items[i]);
        for (size_t field = 0; keys->items[i] == KEY_FIELD && field < keys->field_count; field++)
            add_field_column(g, &keys->fields[field]);
    }
}

/* Windows ignores letter case in file names. */
uint32_t grouping_name_number(grouping *g, const char *name) {
    void *known = id_map_get(&g->number_by_name, (uintptr_t)name);
    if (!known) {
        buffer lower = {0};
        text_append_lower(&lower, name);
        known = dict_put(&g->names, buffer_text(&lower), lower.size);
        if (known)
            (void)id_map_set(&g->number_by_name, (uintptr_t)name, known);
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

static cell cell_of(grouping *g, const row_facts *facts, key_column c) {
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
    case ASSEMBLY:
        return cell_text(facts->assembly);
    case MODULE:
        return cell_text(facts->module);
    case FUNCTION:
        return cell_text(facts->function);
    case SOURCE_FILE:
        return cell_text(facts->file);
    case LINE:
        return cell_count_if_known(facts->line);
    case ADDRESS:
        buffer_truncate(&g->identity, 0);
        buffer_printf(&g->identity, "0x%x", (unsigned)facts->address);
        return cell_text(facts->has_address ? buffer_text(&g->identity) : NULL);
    case REASON:
        return cell_text(facts->reason);
    case KIND:
        return cell_text(facts->kind);
    case PATH:
        return cell_text(facts->path);
    case DISK:
        return facts->has_disk ? cell_count(facts->disk) : cell_null();
    case PROVIDER:
        return cell_text(facts->provider);
    case EVENT_NAME:
        return cell_text(facts->event_name);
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
    uint64_t bucket;
    uint64_t function;
    uint64_t file;
    uint64_t assembly;
    uint32_t owner;
    uint32_t cpu;
    uint32_t module;
    uint32_t line;
    uint32_t waker;
    int32_t cstate;
} row_identity;

static row_identity identity_of(grouping *g, const row_facts *facts) {
    unsigned keys = g->key_bits;
    row_identity id = {.bucket = facts->bucket};
    if (keys & KEY_BIT(KEY_THREAD))
        id.owner = thread_number(facts->thread);
    else if (keys & KEY_BIT(KEY_PROCESS))
        id.owner = facts->thread->process->index;
    else if (keys & KEY_BIT(KEY_NAME))
        id.owner = grouping_name_number(g, facts->thread->process->name);
    if (keys & KEY_BIT(KEY_CPU))
        id.cpu = facts->cpu;
    else if (keys & KEY_BIT(KEY_CLASS) && model_cpu_class(g->model, facts->cpu))
        id.cpu = grouping_name_number(g, model_cpu_class(g->model, facts->cpu));
    if (keys & KEY_BIT(KEY_ASSEMBLY) && facts->assembly)
        id.assembly = grouping_name_number(g, facts->assembly);
    if (keys & KEYS_OF_MODULE && facts->module)
        id.module = grouping_name_number(g, facts->module);
    if (keys & KEYS_OF_FUNCTION)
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

#define RARER_KEYS \
    (KEY_BIT(KEY_ADDRESS) | KEY_BIT(KEY_REASON) | KEY_BIT(KEY_KIND) | KEY_BIT(KEY_PATH) | KEY_BIT(KEY_DISK) | \
     KEY_BIT(KEY_EVENT) | KEY_BIT(KEY_FIELD))

static void append_identity(buffer *out, cell value) {
    buffer_append_u8(out, value.kind);
    if (cell_has_text(value))
        buffer_append(out, value.text, strlen(value.text) + 1);
    else if (value.kind != CELL_NULL)
        buffer_append_le64(out, value.count);
}

/* These keys go by their values, which costs more than the others' numbers do. */
static NEVER_INLINE const dict_entry *put_with_rarer_keys(grouping *g, const row_facts *facts, const row_identity *id) {
    buffer *key = &g->identity;
    buffer_truncate(key, 0);
    buffer_append(key, id, sizeof *id);
    if (g->key_bits & KEY_BIT(KEY_ADDRESS) && facts->has_address)
        append_identity(key, cell_count(facts->address));
    if (g->key_bits & KEY_BIT(KEY_PATH) && facts->path)
        append_identity(key, cell_count(grouping_name_number(g, facts->path)));
    for (key_column c = REASON; c <= EVENT_NAME; c++)
        if (g->columns[c] != NO_COLUMN && c != PATH)
            append_identity(key, cell_of(g, facts, c));
    for (size_t i = 0; i < g->field_count; i++)
        append_identity(key, facts->fields[i]);
    return key->failed ? NULL : dict_put(&g->rows, key->data, key->size);
}

size_t grouping_row(grouping *g, const row_facts *facts) {
    row_identity id = identity_of(g, facts);
    const dict_entry *entry =
        g->key_bits & RARER_KEYS ? put_with_rarer_keys(g, facts, &id) : dict_put(&g->rows, &id, sizeof id);
    return !entry ? 0 : entry->index < g->table->row_count ? entry->index : grouping_add_row(g, facts);
}

size_t grouping_add_row(grouping *g, const row_facts *facts) {
    size_t row = table_add_row(g->table);
    for (key_column c = 0; c < KEY_COLUMN_COUNT; c++)
        if (g->columns[c] != NO_COLUMN)
            table_set(g->table, row, g->columns[c], cell_of(g, facts, c));
    if (g->field_count && g->first_field_column != NO_COLUMN)
        table_set_cells(g->table, row, g->first_field_column, facts->fields, g->field_count);
    return row;
}

void grouping_free(grouping *g) {
    buffer_free(&g->identity);
    dict_free(&g->rows);
    dict_free(&g->names);
    id_map_free(&g->number_by_name);
}

bool grouping_needs_cpus(const analysis_task *task) {
    return task->query.keys.bits & KEYS_OF_CPU ||
           (task->query.keys.is_default && task->trace->header->cpus <= MAX_HYBRID_CPUS);
}

bool grouping_needs_only_cpus(const analysis_task *task) {
    const query *q = &task->query;
    return q->keys.bits & KEYS_OF_CPU && !(q->keys.bits & KEYS_OF_THREAD) && !selection_is_narrowed(&q->processes);
}

key_list grouping_keys(analysis_task *task, bool has_ipc) {
    key_list keys = task->query.keys;
    bool is_hybrid = model_machine(task->model)->is_hybrid;
    if (keys.is_default && has_ipc && is_hybrid && grouping_needs_cpus(task))
        keys_add(&keys, KEY_CLASS);
    else if (has_ipc && is_hybrid && !(keys.bits & KEYS_OF_CPU))
        result_note(
            task->result,
            "This processor has several kinds of core, whose IPC differs. Add class to --by to keep them apart.");
    if (keys.bits & KEY_BIT(KEY_CLASS) && !is_hybrid && !model_cpu_class(task->model, 0))
        warnings_add(
            &task->result->warnings, "no_core_kinds",
            "%s does not say which kind of core each CPU is; a trace from `etwperf record` does. --by cpu works",
            task->trace->name);
    return keys;
}

unsigned grouping_keys_of_table(const table *t) {
    unsigned bits = table_find_column(t, "core") == NO_COLUMN ? 0 : KEY_BIT(KEY_CORE);
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        bits |= table_find_column(t, key_columns[c].spec.name) == NO_COLUMN ? 0 : key_columns[c].keys;
    for (size_t c = 0; c < KEY_COLUMN_COUNT; c++)
        bits &= table_find_column(t, key_columns[c].spec.name) == NO_COLUMN ? ~key_columns[c].keys : ~0u;
    /* A table by function has this column too, but there it only describes the rows. */
    if (bits & KEY_BIT(KEY_ASSEMBLY) && t->columns.items[table_find_column(t, "assembly")].merge != MERGE_KEY)
        bits &= ~KEY_BIT(KEY_ASSEMBLY);
    return bits;
}
