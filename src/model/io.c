/* Disk reads and writes, hard faults, and the files that they are about.
 *
 * A record names its file by the address of a kernel object, and those are reused. An object that was created before
 * the trace is named only later, when it is deleted or by the rundown, so its I/O goes under a file that waits for its
 * name. */
#include "base/utf.h"
#include "model/tracker.h"

typedef struct {
    uint32_t file;               /* The index in `files`, or 0 if the next I/O must add one. */
    bool is_certain;             /* The object's creation was logged, so no later record can rename the file. */
    const dict_entry *last_name; /* The rundown gave this, and it holds unless another record follows. */
} file_object;

typedef struct {
    const dict_entry *name; /* NULL until it is known. */
    const char *path;       /* model_file_path() fills this in. */
} io_file;

/* An I/O that waits for its stack, or a request whose I/O has not completed. */
typedef struct {
    pending_event head;
    model_io io;
    bool is_complete;
} pending_io;
CHECK_PENDING(pending_io);

typedef struct {
    dict objects;  /* From an address to a file_object. */
    dict names;    /* From a path in UTF-16 to the uint32_t index of its file, or 0. */
    dict requests; /* From the address of an IRP to a pending_io, or NULL. */
    ARRAY(io_file) files;
} io_state;

static uint32_t add_file(io_state *s, const dict_entry *name) {
    return array_push(&s->files, ((io_file){name, NULL})) ? (uint32_t)s->files.count - 1 : 0;
}

static uint32_t file_of_object(io_state *s, uint64_t address) {
    file_object *object = dict_put_value(&s->objects, &address, sizeof address);
    if (object && !object->file)
        object->file = add_file(s, object->last_name);
    return object ? object->file : 0;
}

static bool take_creation(model *m, const etl_record *record) {
    io_state *s = TRACKER_STATE(m, io);
    file_name_payload payload;
    if (!decode_file_name(record, &payload))
        return false;
    file_object *object = dict_put_value(&s->objects, &payload.file_object, sizeof payload.file_object);
    dict_entry *name = object ? dict_put(&s->names, payload.path.data, payload.path.size) : NULL;
    if (!name)
        return true;
    /* A file that is opened again and again is kept once. */
    uint32_t *file = dict_value(name);
    *file = *file ? *file : add_file(s, name);
    *object = (file_object){*file, true, NULL};
    return true;
}

/* A rundown names the I/O before it, and also the I/O after it. A deletion names only the I/O before it. */
static bool take_late_name(model *m, const etl_record *record) {
    io_state *s = TRACKER_STATE(m, io);
    file_name_payload payload;
    if (!decode_file_name(record, &payload))
        return false;
    bool is_deleted = record->hook == HOOK_FILE_DELETE;
    dict_entry *entry = is_deleted ? dict_find(&s->objects, &payload.file_object, sizeof payload.file_object)
                                   : dict_put(&s->objects, &payload.file_object, sizeof payload.file_object);
    file_object *object = entry ? dict_value(entry) : NULL;
    if (!object || (object->is_certain && !is_deleted))
        return true;
    bool has_waited = object->file && !object->is_certain;
    const dict_entry *name =
        has_waited || !is_deleted ? dict_put(&s->names, payload.path.data, payload.path.size) : NULL;
    if (has_waited)
        s->files.items[object->file].name = name;
    *object = (file_object){.last_name = is_deleted ? NULL : name};
    return true;
}

static void deliver_io(model *m, pending_event *event) {
    pending_io *held = (pending_io *)event;
    if (!held->is_complete)
        return;
    /* Another thread may pass a request on to the disk, and its stack is not the issuer's. */
    if (event->stack.thread == held->io.stack.thread)
        held->io.stack = event->stack;
    TELL_LISTENERS(m, on_io, &held->io);
}

static bool take_request(model *m, const etl_record *record) {
    io_state *s = TRACKER_STATE(m, io);
    disk_init_payload payload;
    if (!decode_disk_init(record, &payload))
        return false;
    pending_io **request = (pending_io **)dict_put_value(&s->requests, &payload.irp, sizeof payload.irp);
    if (!request)
        return true;
    if (*request)
        pending_release(m, &(*request)->head);
    *request = scheduler_hold_record(m, record, deliver_io);
    if (*request)
        (*request)->is_complete = false;
    return true;
}

static void complete(model *m, pending_io *held, const model_io *io) {
    if (!held) {
        TELL_LISTENERS(m, on_io, io);
        return;
    }
    held->io = *io;
    held->is_complete = true;
    pending_release(m, &held->head);
}

static model_io io_of(model *m, const etl_record *record, int64_t response_ticks, uint32_t tid, uint64_t object) {
    if (response_ticks > record->ticks)
        response_ticks = -1;
    const thread *issuer =
        model_named_thread(m, ETL_NO_ID, tid, record->cpu, record->ticks - MAX_OF(response_ticks, 0));
    return (model_io){record->ticks, response_ticks, .stack.thread = issuer->index,
                      .file = file_of_object(TRACKER_STATE(m, io), object)};
}

static bool take_disk_io(model *m, const etl_record *record) {
    io_state *s = TRACKER_STATE(m, io);
    disk_io_payload payload;
    if (!decode_disk_io(record, &payload))
        return false;
    model_io io = io_of(m, record, payload.response_ticks, payload.tid, payload.file_object);
    io.disk = payload.disk;
    io.bytes = payload.bytes;
    io.kind = record->hook == HOOK_DISK_READ ? IO_READ : IO_WRITE;
    dict_entry *entry = payload.irp ? dict_find(&s->requests, &payload.irp, sizeof payload.irp) : NULL;
    pending_io **request = entry ? (pending_io **)dict_value(entry) : &(pending_io *){NULL};
    complete(m, *request, &io);
    *request = NULL;
    return true;
}

static bool take_hard_fault(model *m, const etl_record *record) {
    hard_fault_payload payload;
    if (!decode_hard_fault(record, &payload))
        return false;
    int64_t response_ticks = payload.start_ticks > 0 ? record->ticks - payload.start_ticks : -1;
    model_io io = io_of(m, record, response_ticks, payload.tid, payload.file_object);
    io.bytes = payload.bytes;
    io.kind = IO_HARD_FAULT;
    complete(m, m->needs & NEED_IO_STACKS ? scheduler_hold_record(m, record, deliver_io) : NULL, &io);
    return true;
}

const char *model_file_path(model *m, uint32_t file) {
    io_file *f = &((io_state *)TRACKER_STATE(m, io))->files.items[file];
    if (!f->path && f->name && f->name->key_size)
        f->path = code_map_dos_path(
            &m->code, keep_text(&m->ids, utf8_append_utf16, (byte_span){dict_key(f->name), f->name->key_size}));
    return f->path ? f->path : unknown_name;
}

static unsigned listen_for_io(model *m, const model_listener *listener) {
    io_state *s = TRACKER_STATE(m, io);
    if (!listener->on_io)
        return 0;
    s->objects.value_size = sizeof(file_object);
    s->names.value_size = sizeof(uint32_t);
    s->requests.value_size = sizeof(pending_io *);
    (void)array_extend_to(&s->files, 1);
    return NEED_IO | (listener->needs & NEED_IO_STACKS ? NEED_STACKS | NEED_SWITCHES : 0);
}

static void free_io(model *m) {
    io_state *s = TRACKER_STATE(m, io);
    dict_free(&s->objects);
    dict_free(&s->names);
    dict_free(&s->requests);
    array_free(&s->files);
}

const tracker io_tracker = {
    .inputs = {{{HOOK_DISK_READ, HOOK_DISK_WRITE}, .needs = NEED_IO, .take = take_disk_io, .is_from_one_file = true},
               {{HOOK_HARD_FAULT}, .needs = NEED_IO, .take = take_hard_fault, .is_from_one_file = true},
               {{HOOK_DISK_READ_INIT, HOOK_DISK_WRITE_INIT},
                .needs = NEED_IO_STACKS,
                .take = take_request,
                .is_from_one_file = true},
               {{HOOK_FILE_NAME, HOOK_FILE_CREATE}, .needs = NEED_IO, .take = take_creation},
               {{HOOK_FILE_DELETE, HOOK_FILE_RUNDOWN}, .needs = NEED_IO, .take = take_late_name}},
    .state_size = sizeof(io_state),
    .listen = listen_for_io,
    .free = free_io,
};
