/* Follows the lives of processes and threads. */
#include "base/text.h"
#include "base/utf.h"
#include "events/kernel.h"
#include "model/tracker.h"

const char unknown_name[] = "[unknown]";

static const instance unborn = {.since_ticks = NO_TICKS, .start_ticks = NO_TICKS, .end_ticks = NO_TICKS};

/* Makes `life` the meaning of the id from now on. */
static void take_over(id_map *by_id, uint32_t id, instance *life, int64_t ticks) {
    life->earlier = id_map_get(by_id, id);
    life->since_ticks = ticks;
    if (life->earlier)
        life->earlier->later = life;
    id_map_set(by_id, id, life);
}

static process *add_process(identities *ids, uint32_t pid, int64_t ticks) {
    process *p = arena_alloc(&ids->memory, sizeof *p);
    if (!p || !array_push(&ids->processes, p))
        return ids->unknown_process;
    const char *name = pid == 0 ? "Idle" : pid == SYSTEM_PID ? "System" : unknown_name;
    *p = (process){.life = unborn, .index = (uint32_t)ids->processes.count - 1, .pid = pid, .parent_pid = ETL_NO_ID};
    p->name = name;
    take_over(&ids->process_by_pid, pid, &p->life, ticks);
    return p;
}

thread *identities_add_thread(identities *ids, uint32_t tid, process *owner) {
    thread *t = arena_alloc(&ids->memory, sizeof *t);
    if (!t || !array_push(&ids->threads, t))
        return ids->unknown_thread;
    *t = (thread){.life = unborn, .index = (uint32_t)ids->threads.count - 1, .tid = tid, .process = owner, .name = ""};
    return t;
}

thread *identities_start_thread(identities *ids, uint32_t tid, int64_t ticks) {
    thread *t = identities_add_thread(ids, tid, ids->unknown_process);
    if (t != ids->unknown_thread)
        take_over(&ids->thread_by_tid, tid, &t->life, ticks);
    return t;
}

static void start(model *m) {
    identities *ids = &m->ids;
    ids->stand_ins.value_size = sizeof(thread *);
    process *interrupts = add_process(ids, ETL_NO_ID, NO_TICKS);
    if (interrupts)
        interrupts->name = "[interrupts]";
    /* This comes second, so that it is the one that ETL_NO_ID leads to. */
    ids->unknown_process = add_process(ids, ETL_NO_ID, NO_TICKS);
    ids->idle_process = add_process(ids, 0, NO_TICKS);
    ids->unknown_thread = identities_add_thread(ids, ETL_NO_ID, ids->unknown_process);
    ids->interrupts_thread = identities_add_thread(ids, ETL_NO_ID, interrupts);
}

thread *identities_first_sight(identities *ids, uint32_t tid) {
    return tid == ETL_NO_ID ? ids->unknown_thread : identities_start_thread(ids, tid, NO_TICKS);
}

process *identities_process(identities *ids, uint32_t pid) {
    process *found = id_map_get(&ids->process_by_pid, pid);
    return found ? found : add_process(ids, pid, NO_TICKS);
}

static void *life_at(void *latest, int64_t ticks) {
    instance *life = latest;
    while (life->earlier && life->since_ticks > ticks)
        life = life->earlier;
    return life;
}

/* The thread itself is left as it is, so that one analysis does not change what another one finds. */
const thread *model_named_thread(model *m, uint32_t pid, uint32_t tid, uint16_t cpu, int64_t ticks) {
    identities *ids = &m->ids;
    if (!tid)
        return m->cpus[cpu].idle;
    const thread *t = life_at(identities_thread(ids, tid), ticks);
    if (pid == ETL_NO_ID || t->process->pid == pid)
        return t;
    process *p = life_at(identities_process(ids, pid), ticks);
    const uint32_t key[] = {t->index, p->index};
    thread **stand_in = (thread **)dict_put_value(&ids->stand_ins, key, sizeof key);
    if (stand_in && !*stand_in)
        *stand_in = identities_add_thread(ids, tid, p);
    return stand_in ? *stand_in : ids->unknown_thread;
}

/* A later record may have told that a thread is of the very process that its stand-in has. */
static void replace_stand_ins(identities *ids) {
    for (size_t i = 0; i < dict_count(&ids->stand_ins); i++) {
        dict_entry *entry = dict_at(&ids->stand_ins, i);
        thread *real = ids->threads.items[*(const uint32_t *)dict_key(entry)];
        const thread *stand_in = *(thread **)dict_value(entry);
        if (real->process == stand_in->process)
            ids->threads.items[stand_in->index] = real;
    }
}

const char *keep_text(identities *ids, void (*convert)(buffer *, byte_span), byte_span text) {
    buffer_truncate(&ids->scratch, 0);
    convert(&ids->scratch, text);
    return dict_intern(&ids->strings, buffer_text(&ids->scratch));
}

static void fill_process(identities *ids, process *p, const process_payload *payload, const char *name) {
    if (name && p->name == unknown_name) {
        p->name = name;
        p->has_garbled_name = strlen(name) != payload->name.size || strchr(name, '?');
    }
    if (!p->command_line && payload->command_line.size)
        p->command_line = keep_text(ids, utf8_append_utf16, payload->command_line);
    if (!p->is_described)
        p->parent_pid = payload->parent_pid;
    p->is_described = true;
}

static bool take_process(model *m, const etl_record *record) {
    identities *ids = &m->ids;
    process_payload payload;
    if (!decode_process(record, &payload) || payload.pid == ETL_NO_ID)
        return false;
    const char *name = payload.name.size ? keep_text(ids, utf8_append_bytes, payload.name) : NULL;
    process *p = id_map_get(&ids->process_by_pid, payload.pid);
    if (record->hook == HOOK_PROCESS_DEFUNCT) {
        if (p && !p->is_described)
            fill_process(ids, p, &payload, name);
        return true;
    }
    bool is_start = record->hook == HOOK_PROCESS_START;
    /* Another name under a known pid means that a start record was lost. Some records cut a name short. */
    bool is_another = p && p->is_described && payload.pid != SYSTEM_PID && name && p->name != unknown_name &&
                      !text_starts_with_nocase(p->name, name) && !text_starts_with_nocase(name, p->name);
    if (payload.pid && (!p || is_start || is_another))
        p = add_process(ids, payload.pid, record->ticks);
    if (!p || p == ids->unknown_process)
        return true;
    fill_process(ids, p, &payload, name);
    if (is_start) {
        p->life.start_ticks = record->ticks;
        p->parent = payload.parent_pid == payload.pid ? NULL : identities_process(ids, payload.parent_pid);
    } else if (record->hook == HOOK_PROCESS_END) {
        p->life.end_ticks = record->ticks;
        p->exit_status = payload.exit_status;
    }
    return true;
}

/* The thread that a record is about. One that is known under another pid was replaced, and its start record lost. */
static thread *thread_of_record(identities *ids, const thread_payload *payload, bool is_start, int64_t ticks) {
    thread *t = id_map_get(&ids->thread_by_tid, payload->tid);
    if (!t || is_start || (t->process != ids->unknown_process && t->process->pid != payload->pid))
        t = identities_start_thread(ids, payload->tid, ticks);
    if (t->process != ids->unknown_process || t == ids->unknown_thread)
        return t;
    t->process = identities_process(ids, payload->pid);
    if (is_start && t->process->life.end_ticks != NO_TICKS)
        t->process = add_process(ids, payload->pid, ticks);
    return t;
}

static bool take_thread(model *m, const etl_record *record) {
    bool is_renaming = record->hook == HOOK_THREAD_NAME;
    thread_payload payload;
    if (!(is_renaming ? decode_thread_name : decode_thread)(record, &payload) || payload.tid == ETL_NO_ID)
        return false;
    if (!payload.tid)
        return true;
    thread *t = thread_of_record(&m->ids, &payload, record->hook == HOOK_THREAD_START, record->ticks);
    if (is_renaming || (payload.name.size && !t->was_renamed))
        t->name = keep_text(&m->ids, utf8_append_utf16, payload.name);
    t->was_renamed |= is_renaming;
    if (record->hook == HOOK_THREAD_START)
        t->life.start_ticks = record->ticks;
    else if (record->hook == HOOK_THREAD_END)
        t->life.end_ticks = record->ticks;
    return true;
}

/* A process that began before the trace can only be the child of another such, and the parent's pid may have been given
 * away since. So this is the likeliest parent, not a certain one. */
static const process *parent_from_rundown(identities *ids, const process *p) {
    const process *parent = p->parent_pid == p->pid ? NULL : identities_process_at(ids, p->parent_pid, NO_TICKS);
    return parent && parent->life.start_ticks == NO_TICKS ? parent : NULL;
}

static void finish(model *m, warnings *w) {
    (void)w;
    identities *ids = &m->ids;
    for (size_t i = 0; i < ids->processes.count; i++) {
        process *p = ids->processes.items[i];
        if (p->is_described)
            process_name_restore(m, p);
        if (!p->parent && p->is_described)
            p->parent = parent_from_rundown(ids, p);
    }
    replace_stand_ins(ids);
    roles_assign(ids);
}

/* Leaves the id pointing at what it found, so that the next search starts there. */
static void *instance_at(id_map *by_id, uint32_t id, int64_t ticks) {
    id_map_slot *slot = by_id->slots ? id_map_find_slot(by_id, id) : NULL;
    instance *life = slot ? slot->value : NULL;
    if (!life)
        return NULL;
    life = life_at(life, ticks);
    while (life->later && life->later->since_ticks <= ticks)
        life = life->later;
    slot->value = life;
    return life;
}

const thread *identities_thread_at(identities *ids, uint32_t tid, int64_t ticks) {
    return instance_at(&ids->thread_by_tid, tid, ticks);
}

const process *identities_process_at(identities *ids, uint32_t pid, int64_t ticks) {
    return pid == ETL_NO_ID ? NULL : instance_at(&ids->process_by_pid, pid, ticks);
}

static void free_identities(model *m) {
    identities *ids = &m->ids;
    for (size_t i = 0; i < ids->processes.count; i++) {
        address_space_free(&ids->processes.items[i]->images);
        address_space_free(&ids->processes.items[i]->methods);
    }
    array_free(&ids->processes);
    array_free(&ids->threads);
    id_map_free(&ids->process_by_pid);
    id_map_free(&ids->thread_by_tid);
    dict_free(&ids->stand_ins);
    dict_free(&ids->strings);
    buffer_free(&ids->scratch);
    arena_free(&ids->memory);
}

const tracker identity_tracker = {
    .inputs = {{{HOOK_PROCESS_START}, .take = take_process, .is_from_one_file = true},
               {{HOOK_PROCESS_END, HOOK_PROCESS_DC_START, HOOK_PROCESS_DC_END, HOOK_PROCESS_DEFUNCT},
                .take = take_process},
               {{HOOK_THREAD_START}, .take = take_thread, .is_from_one_file = true},
               {{HOOK_THREAD_END, HOOK_THREAD_DC_START, HOOK_THREAD_DC_END, HOOK_THREAD_NAME}, .take = take_thread}},
    .start = start,
    .finish = finish,
    .free = free_identities,
};
