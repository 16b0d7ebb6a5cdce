#include "etl/lane.h"

static bool fail(etl_lane *lane, etwperf_error *error) {
    error_keep_first(&lane->pool->error, error);
    lane->at = lane->size = lane->unread = 0;
    lane->next_buffer = lane->buffers->count;
    return false;
}

/* Returns false, with the pool's error set, if reading is cancelled. */
static bool advance_progress(etl_lane *lane, size_t size) {
    etl_lane_pool *pool = lane->pool;
    pool->bytes_read += size;
    return progress_report(pool->on_progress, "Reading", pool->bytes_read, pool->bytes_in_all) ||
           fail(lane, error_cancelled());
}

static void mark_damage(etl_lane *lane) {
    if (!lane->damage->buffers && !lane->damage->records)
        lane->damage->first_offset = lane->buffer->offset;
    lane->record.gaps++;
}

static void lose_bytes(etl_lane *lane, size_t count) {
    mark_damage(lane);
    lane->damage->buffers++;
    lane->damage->bytes += count;
}

static etl_piece piece_at(const etl_lane *lane, const etl_buffer_entry *entry, uint32_t from) {
    uint32_t left = entry->stored_size - from;
    return (etl_piece){lane->session, entry, from,
                       entry->compression == ETL_PLAIN ? MIN_OF(left, lane->pool->window_size) : left};
}

static etl_unpack_task **task_ahead(etl_read_ahead *ahead, size_t place) {
    return &ahead->tasks[(ahead->first + place) % ETL_MAX_PIECES_AHEAD];
}

static etl_unpack_task *take_first_task(etl_read_ahead *ahead) {
    etl_unpack_task *task = *task_ahead(ahead, 0);
    ahead->first++;
    ahead->count--;
    return task;
}

static bool has_piece_at(const etl_buffer_entry *entry, uint32_t from) {
    return entry->records_size && from < entry->stored_size;
}

static void start_pieces_ahead(etl_lane *lane) {
    etl_read_ahead *ahead = &lane->ahead;
    while (ahead->count < lane->pool->pieces_ahead && ahead->next_buffer < lane->buffers->count) {
        const etl_buffer_entry *entry = &lane->buffers->items[ahead->next_buffer];
        if (!has_piece_at(entry, ahead->next_from)) {
            ahead->next_buffer++;
            ahead->next_from = 0;
            continue;
        }
        etl_piece piece = piece_at(lane, entry, ahead->next_from);
        etl_unpack_task *task = etl_unpacker_start(lane->pool->unpacker, &piece);
        if (!task)
            break;
        *task_ahead(ahead, ahead->count++) = task;
        ahead->next_from += piece.size;
    }
    if (ahead->count && lane->buffer->compression == ETL_PLAIN)
        etl_unpacker_hurry(lane->pool->unpacker, *task_ahead(ahead, (ahead->count - 1) / 2));
}

/* The pieces are the same with and without other threads, and so is all that is made of a damaged one. */
static bool read_piece(etl_lane *lane, const etl_piece *piece) {
    etl_read_ahead *ahead = &lane->ahead;
    etl_unpack_task *task = NULL;
    if (!ahead->count) {
        ahead->next_buffer = lane->next_buffer - 1;
        ahead->next_from = piece->from + piece->size;
    } else if (piece->size) {
        task = take_first_task(ahead);
    }
    start_pieces_ahead(lane);
    etwperf_error *error = etl_unpacker_get(lane->pool->unpacker, task, piece, &lane->window, &lane->at, &lane->size);
    return !error || fail(lane, error);
}

static bool expand_buffer(etl_lane *lane) {
    const etl_buffer_entry *entry = lane->buffer;
    etl_piece whole = piece_at(lane, entry, 0);
    if (!read_piece(lane, &whole))
        return false;
    /* A damaged stream goes wrong some way before that shows, so none of it can be trusted. */
    if (lane->size < entry->records_size && !entry->is_cut) {
        lose_bytes(lane, entry->records_size);
        lane->size = 0;
    }
    return advance_progress(lane, entry->stored_size);
}

const etl_buffer_list *etl_buffers_of(const etl_session *session, size_t cpu) {
    static const etl_buffer_list none = {0};
    return cpu < session->index.by_cpu.count ? &session->index.by_cpu.items[cpu] : &none;
}

static bool start_next_file(etl_lane *lane) {
    const etl_session *next = lane->session->next;
    if (!next || !lane->reads_next_files || lane->pool->error)
        return false;
    lane->damage += next - lane->session;
    lane->session = next;
    lane->buffers = etl_buffers_of(next, lane->record.cpu);
    lane->next_buffer = 0;
    lane->record.gaps += next->follows_break;
    return true;
}

static bool start_next_buffer(etl_lane *lane) {
    /* A damaged buffer is left before its end. */
    etl_read_ahead *ahead = &lane->ahead;
    while (ahead->count && etl_unpacker_drop_if_of(lane->pool->unpacker, *task_ahead(ahead, 0), lane->buffer))
        take_first_task(ahead);
    lane->at = lane->size = lane->unread = 0;
    while (lane->next_buffer == lane->buffers->count)
        if (!start_next_file(lane))
            return false;
    lane->record.gaps += lane->buffer && lane->buffer->is_cut;
    lane->buffer = &lane->buffers->items[lane->next_buffer++];
    lane->record.gaps += lane->buffer->follows_damage;
    if (!lane->buffer->records_size)
        return true;
    if (lane->buffer->compression != ETL_PLAIN)
        return expand_buffer(lane);
    lane->unread = lane->buffer->stored_size;
    return true;
}

/* Keeps what is left of the window, and adds the plain buffer's next piece. */
static bool slide_window(etl_lane *lane) {
    etl_piece piece = piece_at(lane, lane->buffer, lane->buffer->stored_size - lane->unread);
    lane->unread -= piece.size;
    return read_piece(lane, &piece) && advance_progress(lane, piece.size);
}

static bool is_filler(const uint8_t *bytes, size_t size) {
    return (bytes[0] == 0 || bytes[0] == 0xFF) && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Called where the window holds no whole record. False at the lane's end. */
static NEVER_INLINE bool refill(etl_lane *lane) {
    size_t left = lane->at < lane->size ? lane->size - lane->at : 0;
    size_t needed = left >= ETL_SMALLEST_RECORD ? etl_record_size(lane->window.bytes + lane->at) : ETL_SMALLEST_RECORD;
    if (needed && lane->unread)
        return slide_window(lane);
    bool is_padding = left < ETL_SMALLEST_RECORD || is_filler(lane->window.bytes + lane->at, left);
    /* Zeros within what the header calls filled are a hole, such as a crash leaves. */
    bool is_hole = is_padding && left >= 512 && !lane->window.bytes[lane->at];
    if ((!is_padding || is_hole) && !(lane->buffer->is_cut && (needed || is_hole)))
        lose_bytes(lane, left + lane->unread);
    lane->pool->bytes_read += lane->unread;
    return start_next_buffer(lane);
}

static ALWAYS_INLINE bool is_admitted(const etl_filter *filter, const etl_record *record) {
    uint8_t interest = filter->interest[record->hook];
    return interest == ETL_TAKE || (interest == ETL_ASK && filter->admit(filter->context, record));
}

/* This is the general path, which takes any record and makes every check. */
bool etl_lane_advance(etl_lane *lane) {
    for (;;) {
        const uint8_t *bytes = lane->at + ETL_SMALLEST_RECORD <= lane->size ? lane->window.bytes + lane->at : NULL;
        uint32_t size = bytes ? etl_record_size(bytes) : 0;
        if (!size || lane->at + size > lane->size) {
            if (!refill(lane))
                return false;
            continue;
        }
        lane->at += (size + 7) & ~7u;
        if (!etl_record_unpack(bytes, size, &lane->record)) {
            mark_damage(lane);
            lane->damage->records++;
        } else if (is_admitted(lane->filter, &lane->record)) {
            return true;
        }
        if (etl_lane_peek_perfinfo(lane) && etl_lane_try_next(lane))
            return true;
    }
}

void etl_lane_free(etl_lane *lane) {
    free(lane->window.bytes);
    lane->window = (etl_window){0};
    lane->at = lane->size = 0;
}
