/* OLE compound files (MS-CFB), which many .diagsession files are: a small FAT file system inside one file. */
#include "base/utf.h"
#include "etl/archive/chunks.h"

enum {
    HEADER_SIZE = 512,
    SECTOR_SHIFT_AT = 30,
    TABLE_SECTOR_COUNT_AT = 44,
    DIRECTORY_START_AT = 48,
    MINI_TABLE_START_AT = 60,
    INDEX_START_AT = 68,
    HEADER_INDEX_AT = 76,
    LARGEST_SECTOR = 4096,
    MINI_SECTOR_SHIFT = 6,
    MINI_STREAM_LIMIT = 4096, /* Smaller streams lie in mini sectors, inside the root's stream. */
};

enum {
    ENTRY_SIZE = 128,
    NAME_SIZE_AT = 64,
    TYPE_AT = 66,
    LEFT_AT = 68,
    RIGHT_AT = 72,
    CHILD_AT = 76,
    START_AT = 116,
    SIZE_AT = 120,
    TYPE_FOLDER = 1,
    TYPE_STREAM = 2,
    LONGEST_PATH = 1024,
};

#define FIRST_SPECIAL_SECTOR UINT32_C(0xFFFFFFFA)
#define NO_SECTOR UINT32_MAX
#define NO_OFFSET UINT64_MAX

/* Sectors that together hold one run of bytes. */
typedef struct {
    const uint32_t *items;
    size_t count;
} sector_list;

/* Gives the sector after each sector. For a long trace it takes megabytes, so it is read a sector at a time. */
typedef struct {
    sector_list sectors;
    uint64_t loaded_offset;
    size_t loaded_size;
    uint8_t loaded[LARGEST_SECTOR];
} chain_table;

typedef struct {
    const archive *source;
    etwperf_error *error; /* Once this is set, reads give nothing. */
    unsigned sector_shift;
    uint32_t sector_count;
    chain_table table;
    chain_table mini_table;
    sector_list directory;
    sector_list mini_stream;
} compound;

/* A directory entry that is still to be listed. */
typedef struct {
    uint32_t id;
    const char *folder;
} pending_entry;

static size_t read_at(compound *c, uint64_t offset, void *to, size_t size) {
    size_t got = 0;
    if (!c->error && offset < c->source->size)
        c->error = os_file_read_at(c->source->file, offset, to, size, &got);
    return got;
}

/* Returns a "visited" bit for each of `count` things, because chains and trees in a damaged file can loop. */
static uint8_t *new_marks(compound *c, uint64_t count) {
    uint8_t *marks = memory_zeroed((size_t)(count / 8) + 1, 1);
    if (!marks)
        error_keep_first(&c->error, error_no_memory());
    return marks;
}

/* False if it was marked already. */
static bool mark(uint8_t *marks, uint32_t index) {
    uint8_t bit = (uint8_t)(1u << index % 8);
    bool is_new = !(marks[index / 8] & bit);
    marks[index / 8] |= bit;
    return is_new;
}

static uint64_t sector_offset(const compound *c, uint32_t sector) {
    return ((uint64_t)sector + 1) << c->sector_shift;
}

/* Where in the file byte `position` of the list's content is. */
static uint64_t offset_in(const compound *c, sector_list list, uint64_t position) {
    uint64_t index = position >> c->sector_shift;
    return index < list.count ? sector_offset(c, list.items[index]) + position - (index << c->sector_shift) : NO_OFFSET;
}

static uint32_t next_sector(compound *c, chain_table *table, uint32_t sector) {
    size_t sector_size = (size_t)1 << c->sector_shift;
    size_t within = (size_t)((uint64_t)sector * 4 % sector_size);
    uint64_t offset = offset_in(c, table->sectors, (uint64_t)sector * 4 - within);
    if (offset != table->loaded_offset) {
        table->loaded_offset = offset;
        table->loaded_size = read_at(c, offset, table->loaded, sector_size);
    }
    return within + 4 <= table->loaded_size ? load_le32(table->loaded + within) : NO_SECTOR;
}

static sector_list keep_sectors(archive *a, const buffer *sectors) {
    const uint32_t *items = sectors->size ? arena_copy(&a->memory, sectors->data, sectors->size) : NULL;
    return (sector_list){items, items ? sectors->size / 4 : 0};
}

static sector_list read_chain(archive *a, compound *c, uint32_t sector) {
    buffer sectors = {0};
    uint8_t *seen = new_marks(c, c->sector_count);
    for (; seen && sector < c->sector_count && mark(seen, sector); sector = next_sector(c, &c->table, sector))
        buffer_append_le32(&sectors, sector);
    sector_list list = keep_sectors(a, &sectors);
    free(seen);
    buffer_free(&sectors);
    return list;
}

/* The header names the table's first sectors. Each index sector names more, and lastly the next index sector. */
static sector_list read_table_index(archive *a, compound *c, const uint8_t *header) {
    size_t sector_size = (size_t)1 << c->sector_shift;
    size_t wanted = MIN_OF(load_le32(header + TABLE_SECTOR_COUNT_AT), c->sector_count / (sector_size / 4) + 1) * 4;
    buffer sectors = {0};
    buffer_append(&sectors, header + HEADER_INDEX_AT, HEADER_SIZE - HEADER_INDEX_AT);
    uint8_t index[LARGEST_SECTOR];
    uint32_t next = load_le32(header + INDEX_START_AT);
    while (sectors.size < wanted && !memory_failed() &&
           read_at(c, sector_offset(c, next), index, sector_size) == sector_size) {
        buffer_append(&sectors, index, sector_size - 4);
        next = load_le32(index + sector_size - 4);
    }
    buffer_truncate(&sectors, wanted);
    sector_list list = keep_sectors(a, &sectors);
    buffer_free(&sectors);
    return list;
}

static bool read_entry(compound *c, uint32_t id, uint8_t *entry) {
    return read_at(c, offset_in(c, c->directory, (uint64_t)id * ENTRY_SIZE), entry, ENTRY_SIZE) == ENTRY_SIZE;
}

static const char *entry_path(archive *a, const char *folder, const uint8_t *entry) {
    size_t name_size = MIN_OF(load_le16(entry + NAME_SIZE_AT), NAME_SIZE_AT);
    buffer name = {0};
    utf8_append_utf16(&name, (byte_span){entry, name_size < 2 ? 0 : name_size - 2});
    const char *path = arena_printf(&a->memory, "%.*s%s%s", LONGEST_PATH, folder, buffer_text(&name),
                                    entry[TYPE_AT] == TYPE_FOLDER ? "/" : "");
    buffer_free(&name);
    return path ? path : "";
}

static etwperf_error *add_stream(archive *a, const compound *c, const char *path, const uint8_t *entry) {
    /* With small sectors, the high half of the size may hold leftovers. */
    uint64_t size = c->sector_shift == 9 ? load_le32(entry + SIZE_AT) : load_le64(entry + SIZE_AT);
    archive_member member = {.start = load_le32(entry + START_AT), .size = size};
    return archive_add_member(a, (byte_span){(const uint8_t *)path, strlen(path)}, member);
}

/* The entries of a folder form a binary tree. */
static void list_streams(archive *a, compound *c, uint32_t top) {
    uint64_t entry_count = ((uint64_t)c->directory.count << c->sector_shift) / ENTRY_SIZE;
    uint8_t *seen = new_marks(c, entry_count);
    ARRAY(pending_entry) queue = {0};
    (void)array_push(&queue, ((pending_entry){top, ""}));
    for (size_t i = 0; seen && !c->error && i < queue.count; i++) {
        pending_entry at = queue.items[i];
        uint8_t entry[ENTRY_SIZE];
        if (at.id == NO_SECTOR)
            continue;
        if (!read_entry(c, at.id, entry) || !mark(seen, at.id)) {
            a->listing_health = ARCHIVE_DAMAGED;
            continue;
        }
        const char *path = entry_path(a, at.folder, entry);
        uint32_t child = entry[TYPE_AT] == TYPE_FOLDER ? load_le32(entry + CHILD_AT) : NO_SECTOR;
        (void)array_push(&queue, ((pending_entry){load_le32(entry + LEFT_AT), at.folder}));
        (void)array_push(&queue, ((pending_entry){load_le32(entry + RIGHT_AT), at.folder}));
        (void)array_push(&queue, ((pending_entry){child, path}));
        if (entry[TYPE_AT] == TYPE_STREAM)
            c->error = add_stream(a, c, path, entry);
    }
    array_free(&queue);
    free(seen);
}

/* How far the reading of one stream has come. */
typedef struct {
    compound *file;
    archive_sink *to;
    chain_table *table;
    bool is_mini;
    unsigned shift;
    uint64_t sector_count;
    uint32_t sector;
    uint8_t *seen;
    uint64_t run_start; /* These two are the unread part of the sectors that have been stepped over. */
    size_t run_size;
    uint64_t done;
    uint64_t size;
} stream_walk;

/* Steps over the next sectors that lie side by side, up to about `wanted` bytes. The run stays empty if the chain leads
 * nowhere. */
static void next_run(compound *c, stream_walk *walk, size_t wanted) {
    while (walk->run_size < wanted && walk->sector < walk->sector_count) {
        uint64_t offset = walk->is_mini ? offset_in(c, c->mini_stream, (uint64_t)walk->sector << MINI_SECTOR_SHIFT)
                                        : sector_offset(c, walk->sector);
        if ((walk->run_size && offset != walk->run_start + walk->run_size) || !mark(walk->seen, walk->sector))
            break;
        walk->run_start = offset - walk->run_size;
        walk->run_size += (size_t)1 << walk->shift;
        walk->sector = next_sector(c, walk->table, walk->sector);
    }
}

static size_t read_stream(void *context, uint8_t *to, size_t size) {
    stream_walk *walk = context;
    compound *c = walk->file;
    size_t done = 0;
    while (walk->seen && done < size && !c->error && walk->to->health == ARCHIVE_WHOLE) {
        if (!walk->run_size)
            next_run(c, walk, size - done);
        size_t run = MIN_OF(walk->run_size, size - done);
        size_t got = read_at(c, walk->run_start, to + done, run);
        bool is_beyond_file = walk->sector >= walk->sector_count && walk->sector < FIRST_SPECIAL_SECTOR;
        if (got < run || !run)
            walk->to->health = run || is_beyond_file ? ARCHIVE_CUT : ARCHIVE_DAMAGED;
        walk->run_start += run;
        walk->run_size -= run;
        done += got;
    }
    walk->done += done;
    if (!c->error && walk->to->purpose != SINK_PEEK &&
        !progress_report(&c->source->on_progress, "Unpacking", walk->done, walk->size))
        c->error = error_cancelled();
    return c->error ? 0 : done;
}

/* The caller frees `seen`, which is NULL when out of memory. */
static stream_walk start_walk(compound *c, const archive_member *member, archive_sink *to) {
    stream_walk walk = {c, to, &c->table, .shift = c->sector_shift, .sector_count = c->sector_count};
    if (member->size < MINI_STREAM_LIMIT)
        walk = (stream_walk){c,
                             to,
                             &c->mini_table,
                             .is_mini = true,
                             .shift = MINI_SECTOR_SHIFT,
                             .sector_count = (uint64_t)c->mini_stream.count << (c->sector_shift - MINI_SECTOR_SHIFT)};
    walk.sector = (uint32_t)member->start;
    walk.size = member->size;
    walk.seen = new_marks(c, walk.sector_count);
    return walk;
}

static bool is_compressed(compound *c, const archive_member *member) {
    uint8_t start[CHUNKS_START_SIZE];
    archive_sink peek = {.purpose = SINK_PEEK};
    stream_walk walk = start_walk(c, member, &peek);
    size_t got = read_stream(&walk, start, (size_t)MIN_OF(member->size, sizeof start));
    free(walk.seen);
    return chunks_are_in((byte_span){start, got}, member->size);
}

static etwperf_error *copy_stream(stream_walk *walk) {
    size_t piece_size = archive_sink_piece_size(walk->to);
    uint8_t *piece = memory_alloc(piece_size);
    etwperf_error *error = piece ? NULL : error_no_memory();
    while (!error && !walk->file->error && walk->done < walk->size && archive_sink_wants_more(walk->to))
        error = archive_sink_put(walk->to, piece,
                                 read_stream(walk, piece, (size_t)MIN_OF(piece_size, walk->size - walk->done)));
    free(piece);
    return error;
}

static etwperf_error *unpack_stream(archive *from, const archive_member *member, archive_sink *to) {
    compound *c = from->format_state;
    bool has_chunks = is_compressed(c, member);
    stream_walk walk = start_walk(c, member, to);
    etwperf_error *error =
        has_chunks ? chunks_unpack((chunk_source){read_stream, &walk, member->size}, to) : copy_stream(&walk);
    free(walk.seen);
    error_keep_first(&c->error, error);
    return error_take(&c->error);
}

static archive_health read_structure(archive *a, compound *c) {
    uint8_t header[HEADER_SIZE];
    if (read_at(c, 0, header, sizeof header) < sizeof header)
        return ARCHIVE_CUT;
    c->sector_shift = load_le16(header + SECTOR_SHIFT_AT);
    if (c->sector_shift != 9 && c->sector_shift != 12)
        return ARCHIVE_DAMAGED;
    c->sector_count = (uint32_t)MIN_OF((a->size - 1) >> c->sector_shift, FIRST_SPECIAL_SECTOR);
    c->table.sectors = read_table_index(a, c, header);
    c->directory = read_chain(a, c, load_le32(header + DIRECTORY_START_AT));
    uint8_t root[ENTRY_SIZE];
    if (!read_entry(c, 0, root))
        return ARCHIVE_CUT;
    c->mini_table.sectors = read_chain(a, c, load_le32(header + MINI_TABLE_START_AT));
    c->mini_stream = read_chain(a, c, load_le32(root + START_AT));
    list_streams(a, c, load_le32(root + CHILD_AT));
    return a->listing_health;
}

etwperf_error *archive_open_compound(archive *a) {
    compound *c = arena_alloc(&a->memory, sizeof *c);
    if (!c)
        return error_no_memory();
    c->source = a;
    a->format_state = c;
    a->unpack = unpack_stream;
    a->listing_health = read_structure(a, c);
    return c->error ? error_take(&c->error) : memory_check();
}
