#include "etl/decompress/unpacker.h"

#include "etl/decompress/decompress.h"
#include "etl/format.h"
#include "os/thread.h"

enum { MAX_WORKERS = 15, WAKE_AFTER_BYTES = 128 << 10 };

/* A task leaves this much room before a plain piece, for the start of a record that the previous piece cut. */
enum { HEADROOM = 4 << 10 };

struct etl_unpack_task {
    etl_unpack_task *next; /* In the queue, or among the spare ones. */
    etl_piece piece;
    etl_window window;
    size_t at; /* The records lie between these two offsets in the window. */
    size_t end;
    etwperf_error *error;
    bool is_taken;
    bool is_done;
};

struct etl_unpacker {
    etl_window packed; /* Only the caller's thread uses these four. */
    ARRAY(etl_unpack_task *) tasks;
    etl_unpack_task *spare;
    size_t bytes_ahead;

    os_mutex *mutex;
    os_condition *has_work;
    os_condition *has_result;
    etl_unpack_task *first_queued;
    etl_unpack_task *last_queued;
    size_t bytes_to_expand; /* It sums the queue's compressed pieces. */
    size_t sleepers;
    bool is_closing;
    os_thread *workers[MAX_WORKERS];
    size_t worker_count;
};

/* Keeps the content. False when out of memory. */
static bool window_reserve(etl_window *window, size_t size) {
    if (window->bytes && size <= window->capacity)
        return true;
    /* Buffers are filled to nearly the same size, so rounding up saves growing a little each time. */
    size_t capacity = (size + 0xFFF) & ~(size_t)0xFFF;
    uint8_t *bytes = memory_resize(window->bytes, capacity + ETL_DECOMPRESS_SLACK);
    if (bytes)
        *window = (etl_window){bytes, capacity};
    return bytes != NULL;
}

/* The same, but it spares copying the content. */
static bool window_renew(etl_window *window, size_t size) {
    if (size > window->capacity) {
        free(window->bytes);
        *window = (etl_window){0};
    }
    return window_reserve(window, size);
}

static etwperf_error *read_stored(const etl_piece *piece, uint8_t *to) {
    size_t got = 0;
    etwperf_error *error = os_file_read_at(
        piece->session->file, piece->entry->offset + ETL_BUFFER_HEADER_SIZE + piece->from, to, piece->size, &got);
    if (!error && got < piece->size)
        error = error_new(ETWPERF_ERROR_INPUT, "the file shrank while it was being read");
    return error ? error_wrap(error, "%s", piece->session->name) : NULL;
}

static size_t expanded_size(const etl_piece *piece) {
    return piece->entry->compression == ETL_PLAIN ? 0 : piece->entry->records_size;
}

static void read_plain(etl_unpack_task *task) {
    task->end = task->at + task->piece.size;
    task->error = window_reserve(&task->window, task->end) ? read_stored(&task->piece, task->window.bytes + task->at)
                                                           : error_no_memory();
}

static void unpack(etl_unpack_task *task, etl_window *packed) {
    const etl_buffer_entry *entry = task->piece.entry;
    if (entry->compression == ETL_PLAIN) {
        read_plain(task);
        return;
    }
    if (!window_renew(packed, entry->stored_size) || !window_renew(&task->window, entry->records_size))
        task->error = error_no_memory();
    else
        task->error = read_stored(&task->piece, packed->bytes);
    if (task->error)
        return;
    size_t (*expand)(byte_span, uint8_t *, size_t) = entry->compression == ETL_XPRESS  ? etl_xpress_decompress
                                                     : entry->compression == ETL_LZNT1 ? etl_lznt1_decompress
                                                                                       : etl_huffman_decompress;
    task->end = expand((byte_span){packed->bytes, entry->stored_size}, task->window.bytes, entry->records_size);
}

/* The caller holds the mutex, which this releases while it works. */
static void do_first_queued(etl_unpacker *u, etl_window *packed) {
    etl_unpack_task *task = u->first_queued;
    u->first_queued = task->next;
    u->bytes_to_expand -= expanded_size(&task->piece);
    task->is_taken = true;
    os_mutex_unlock(u->mutex);
    unpack(task, packed);
    os_mutex_lock(u->mutex);
    task->is_done = true;
}

static void work(void *context) {
    etl_unpacker *u = context;
    etl_window packed = {0};
    os_mutex_lock(u->mutex);
    while (!u->is_closing) {
        if (u->first_queued) {
            do_first_queued(u, &packed);
            os_condition_wake_one(u->has_result);
        } else {
            u->sleepers++;
            os_condition_wait(u->has_work, u->mutex);
            u->sleepers--;
        }
    }
    os_mutex_unlock(u->mutex);
    free(packed.bytes);
}

etl_unpacker *etl_unpacker_create(unsigned threads) {
    etl_unpacker *u = memory_zeroed(1, sizeof *u);
    if (!u || threads < 2)
        return u;
    u->mutex = os_mutex_create();
    u->has_work = os_condition_create();
    u->has_result = os_condition_create();
    while (u->mutex && u->has_work && u->has_result && u->worker_count < MIN_OF(threads - 1, MAX_WORKERS)) {
        etwperf_error *error = os_thread_start(work, u, &u->workers[u->worker_count]);
        error_free(error);
        if (error)
            break;
        u->worker_count++;
    }
    return u;
}

static etl_unpack_task *take_spare_task(etl_unpacker *u) {
    etl_unpack_task *task = u->spare ? u->spare : memory_zeroed(1, sizeof *task);
    if (u->spare) {
        u->spare = task->next;
    } else if (task && !array_push(&u->tasks, task)) {
        free(task);
        return NULL;
    }
    return task;
}

bool etl_unpacker_has_workers(const etl_unpacker *u) {
    return u->worker_count > 0;
}

etl_unpack_task *etl_unpacker_start(etl_unpacker *u, const etl_piece *piece) {
    size_t at = expanded_size(piece) ? 0 : HEADROOM;
    size_t size = expanded_size(piece) ? expanded_size(piece) : at + piece->size;
    size_t room = MAX_OF(size, u->spare ? u->spare->window.capacity : 0);
    etl_unpack_task *task = u->bytes_ahead + room <= ETL_BYTES_AHEAD ? take_spare_task(u) : NULL;
    if (!task)
        return NULL;
    *task = (etl_unpack_task){.piece = *piece, .window = task->window, .at = at};
    if (!window_renew(&task->window, size))
        return NULL;
    u->bytes_ahead += task->window.capacity;
    os_mutex_lock(u->mutex);
    *(u->first_queued ? &u->last_queued->next : &u->first_queued) = task;
    u->last_queued = task;
    u->bytes_to_expand += expanded_size(piece);
    /* Waking a thread costs about as much as expanding a small buffer. */
    bool wakes = u->sleepers && u->bytes_to_expand >= WAKE_AFTER_BYTES;
    os_mutex_unlock(u->mutex);
    if (wakes)
        os_condition_wake_one(u->has_work);
    return task;
}

void etl_unpacker_hurry(etl_unpacker *u, const etl_unpack_task *task) {
    os_mutex_lock(u->mutex);
    bool wakes = u->sleepers && !task->is_taken;
    os_mutex_unlock(u->mutex);
    if (wakes)
        os_condition_wake_one(u->has_work);
}

/* Instead of waiting, this thread works on the queue too. */
static void await(etl_unpacker *u, const etl_unpack_task *task) {
    os_mutex_lock(u->mutex);
    while (!task->is_done) {
        if (u->first_queued)
            do_first_queued(u, &u->packed);
        else
            os_condition_wait(u->has_result, u->mutex);
    }
    os_mutex_unlock(u->mutex);
    u->bytes_ahead -= task->window.capacity;
}

static void make_spare(etl_unpacker *u, etl_unpack_task *task) {
    *task = (etl_unpack_task){.next = u->spare, .window = task->window};
    u->spare = task;
}

/* Moves the bytes that are kept to the window's start, and returns their count. */
static size_t keep_at_start(const etl_window *window, size_t *at, size_t end) {
    size_t kept = end - *at;
    if (kept)
        memmove(window->bytes, window->bytes + *at, kept);
    *at = 0;
    return kept;
}

static etwperf_error *take_records(etl_unpack_task *task, etl_window *window, size_t *at, size_t *end) {
    size_t kept = *end - *at;
    if (kept > task->at) {
        *end = keep_at_start(window, at, *end) + task->piece.size;
        if (!window_reserve(window, *end))
            return error_no_memory();
        memcpy(window->bytes + kept, task->window.bytes + task->at, task->piece.size);
        return NULL;
    }
    etl_window filled = task->window;
    if (kept)
        memcpy(filled.bytes + task->at - kept, window->bytes + *at, kept);
    task->window = *window;
    *window = filled;
    *at = task->at - kept;
    *end = task->end;
    return NULL;
}

etwperf_error *etl_unpacker_get(etl_unpacker *u, etl_unpack_task *task, const etl_piece *piece, etl_window *window,
                                size_t *at, size_t *end) {
    if (!task) {
        etl_unpack_task now = {.piece = *piece, .window = *window, .at = keep_at_start(window, at, *end)};
        unpack(&now, &u->packed);
        *window = now.window;
        *end = now.end;
        return now.error;
    }
    await(u, task);
    etwperf_error *error = task->error ? task->error : take_records(task, window, at, end);
    if (error == error_no_memory())
        memory_fail(); /* The flag that a worker raised is its own thread's. */
    make_spare(u, task);
    return error;
}

bool etl_unpacker_drop_if_of(etl_unpacker *u, etl_unpack_task *task, const etl_buffer_entry *entry) {
    if (task->piece.entry != entry)
        return false;
    await(u, task);
    error_free(task->error);
    make_spare(u, task);
    return true;
}

void etl_unpacker_destroy(etl_unpacker *u) {
    if (!u)
        return;
    if (u->worker_count) {
        os_mutex_lock(u->mutex);
        u->is_closing = true;
        os_mutex_unlock(u->mutex);
        os_condition_wake_all(u->has_work);
    }
    for (size_t i = 0; i < u->worker_count; i++)
        os_thread_join(u->workers[i]);
    for (size_t i = 0; i < u->tasks.count; i++) {
        error_free(u->tasks.items[i]->error);
        free(u->tasks.items[i]->window.bytes);
        free(u->tasks.items[i]);
    }
    array_free(&u->tasks);
    os_condition_destroy(u->has_work);
    os_condition_destroy(u->has_result);
    os_mutex_destroy(u->mutex);
    free(u->packed.bytes);
    free(u);
}
