/* Lists the members of a zip or zip64 file: from its directory, or else from the header in front of each member.
 * minizip is no help here. It reads nothing without a directory, and Debian 12's gives 4294967295 for a zip64 size. */
#include "etl/archive/archive.h"

#include "base/cursor.h"

enum {
    MEMBER_SIGNATURE = 0x04034B50,
    ENTRY_SIGNATURE = 0x02014B50,
    END_SIGNATURE = 0x06054B50,
    END64_SIGNATURE = 0x06064B50,
    END64_LOCATOR_SIGNATURE = 0x07064B50,
};

enum {
    MEMBER_HEADER_SIZE = 30,
    ENTRY_SIZE = 46,
    END_SIZE = 22,
    END64_SIZE = 56,
    END64_LOCATOR_SIZE = 20,
    LONGEST_DESCRIPTOR = 24,
    LONGEST_TEXT = 0xFFFF,
    SCRATCH_SIZE = 2 * LONGEST_TEXT,
};

enum { FLAG_ENCRYPTED = 0x01, FLAG_SIZES_FOLLOW = 0x08, ZIP64_FIELD = 1 };
enum { METHOD_STORED = 0, METHOD_DEFLATE = 8, METHOD_DEFLATE64 = 9 };

typedef struct {
    archive *archive;
    etwperf_error *error; /* Once this is set, reads give nothing. */
    uint8_t scratch[SCRATCH_SIZE];
} zip_reader;

/* What a directory entry and a member's own header share. */
typedef struct {
    archive_member member;
    unsigned flags;
    size_t name_size;
    size_t extra_size;
} header;

/* The cursor covers fewer bytes at the end of the file, and is valid until the next read. */
static cursor read_at(zip_reader *r, uint64_t offset, size_t size) {
    size_t got = 0;
    if (!r->error && offset < r->archive->size)
        r->error = os_file_read_at(r->archive->file, offset, r->scratch, size, &got);
    return cursor_over(r->scratch, r->error ? 0 : got);
}

static const char *obstacle_of(unsigned method, unsigned flags) {
    if (flags & FLAG_ENCRYPTED)
        return "is encrypted";
    if (method == METHOD_DEFLATE64)
        return "is compressed with Deflate64, which etwperf cannot read";
    if (method != METHOD_STORED && method != METHOD_DEFLATE)
        return "is compressed by a method other than deflate, which etwperf cannot read";
    return NULL;
}

static header parse_header(cursor *c) {
    header h = {0};
    cursor_skip(c, 2); /* The version needed. */
    h.flags = cursor_u16(c);
    unsigned method = cursor_u16(c);
    h.member.is_deflated = method == METHOD_DEFLATE;
    h.member.obstacle = obstacle_of(method, h.flags);
    cursor_skip(c, 4); /* The time and date. */
    h.member.crc = cursor_u32(c);
    h.member.packed_size = cursor_u32(c);
    h.member.size = cursor_u32(c);
    h.name_size = cursor_u16(c);
    h.extra_size = cursor_u16(c);
    return h;
}

/* A number too large for its 32 bits is all ones there, and stands in an extra field. */
static void widen(byte_span extra, archive_member *member) {
    cursor fields = cursor_over(extra.data, extra.size);
    while (cursor_remaining(&fields)) {
        uint16_t id = cursor_u16(&fields);
        byte_span field = cursor_bytes(&fields, cursor_u16(&fields));
        cursor c = cursor_over(field.data, field.size);
        uint64_t *numbers[] = {&member->size, &member->packed_size, &member->start};
        for (size_t i = 0; id == ZIP64_FIELD && i < COUNT_OF(numbers); i++)
            if (*numbers[i] == UINT32_MAX && cursor_remaining(&c) >= 8)
                *numbers[i] = cursor_u64(&c);
    }
}

/* Reads the name and extra fields at `offset`, and lists the member. False if they are not there. */
static bool add_member(zip_reader *r, header *h, uint64_t offset) {
    cursor c = read_at(r, offset, h->name_size + h->extra_size);
    byte_span name = cursor_bytes(&c, h->name_size);
    widen(cursor_bytes(&c, h->extra_size), &h->member);
    if (!c.failed && !r->error)
        r->error = archive_add_member(r->archive, name, h->member);
    return !c.failed && !r->error;
}

static bool read_member_header(zip_reader *r, uint64_t offset, header *out) {
    cursor c = read_at(r, offset, MEMBER_HEADER_SIZE);
    uint32_t signature = cursor_u32(&c);
    *out = parse_header(&c);
    return signature == MEMBER_SIGNATURE && !c.failed;
}

/* The end record lies before a comment of unknown length. */
static bool find_end(zip_reader *r, uint64_t *end) {
    uint64_t start = r->archive->size - MIN_OF(r->archive->size, END_SIZE + LONGEST_TEXT);
    cursor tail = read_at(r, start, END_SIZE + LONGEST_TEXT);
    for (size_t after = tail.size; after >= END_SIZE; after--)
        if (load_le32(tail.data + after - END_SIZE) == END_SIGNATURE &&
            load_le16(tail.data + after - 2) <= tail.size - after) {
            *end = start + after - END_SIZE;
            return true;
        }
    return false;
}

/* Gives the directory's extent. False if there is no end record. */
static bool find_directory(zip_reader *r, uint64_t *start, uint64_t *size) {
    uint64_t end = 0;
    if (!find_end(r, &end))
        return false;
    cursor c = read_at(r, end, END_SIZE);
    cursor_seek(&c, 12);
    *size = cursor_u32(&c);
    *start = cursor_u32(&c);
    c = read_at(r, end - END64_LOCATOR_SIZE, END64_LOCATOR_SIZE);
    if (cursor_u32(&c) != END64_LOCATOR_SIGNATURE)
        return true;
    cursor_seek(&c, 8);
    c = read_at(r, cursor_u64(&c), END64_SIZE);
    if (cursor_u32(&c) == END64_SIGNATURE) {
        cursor_seek(&c, 40);
        *size = cursor_u64(&c);
        *start = cursor_u64(&c);
    }
    return true;
}

/* Returns the entry's size, or 0 if it is unsound. The member's `start` is that of its header. */
static size_t list_entry(zip_reader *r, uint64_t offset) {
    cursor c = read_at(r, offset, ENTRY_SIZE);
    uint32_t signature = cursor_u32(&c);
    cursor_skip(&c, 2); /* The version that wrote it. */
    header h = parse_header(&c);
    size_t comment_size = cursor_u16(&c);
    cursor_skip(&c, 8); /* The disk and attributes. */
    h.member.start = cursor_u32(&c);
    if (signature != ENTRY_SIGNATURE || c.failed || !add_member(r, &h, offset + ENTRY_SIZE))
        return 0;
    return ENTRY_SIZE + h.name_size + h.extra_size + comment_size;
}

static archive_health read_directory(zip_reader *r) {
    uint64_t start = 0;
    uint64_t size = 0;
    if (!find_directory(r, &start, &size))
        return ARCHIVE_CUT;
    for (uint64_t done = 0; done < size;) {
        size_t entry_size = list_entry(r, start + done);
        if (!entry_size)
            return ARCHIVE_DAMAGED;
        done += entry_size;
    }
    for (size_t i = 0; i < r->archive->members.count; i++) {
        archive_member *member = &r->archive->members.items[i];
        header h;
        if (!read_member_header(r, member->start, &h))
            return ARCHIVE_DAMAGED;
        member->start += MEMBER_HEADER_SIZE + h.name_size + h.extra_size;
    }
    return ARCHIVE_WHOLE;
}

/* A deflate stream marks its own end. Any other member of unknown size takes the rest of the file. */
static uint64_t measure(zip_reader *r, const archive_member *member) {
    if (member->packed_size != ARCHIVE_UNKNOWN_SIZE || !member->is_deflated || member->obstacle)
        return member->packed_size;
    archive_sink sink = {.purpose = SINK_MEASURE};
    r->error = zip_unpack(r->archive, member, &sink);
    return sink.health == ARCHIVE_WHOLE ? sink.packed_size : ARCHIVE_UNKNOWN_SIZE;
}

/* Lists the member whose header is at `*offset`, and steps past its bytes. False if there is none. */
static bool salvage_member(zip_reader *r, uint64_t *offset) {
    /* The descriptor that follows a streamed member has four possible sizes. */
    header h;
    for (uint64_t last = *offset + LONGEST_DESCRIPTOR; !read_member_header(r, *offset, &h); *offset += 4)
        if (*offset == last)
            return false;
    /* A writer that streams gives the sizes afterwards, and one that was interrupted never filled them in. */
    if (h.flags & FLAG_SIZES_FOLLOW || (h.member.is_deflated && !h.member.packed_size))
        h.member.size = h.member.packed_size = ARCHIVE_UNKNOWN_SIZE;
    h.member.start = *offset + MEMBER_HEADER_SIZE + h.name_size + h.extra_size;
    if (!add_member(r, &h, *offset + MEMBER_HEADER_SIZE))
        return false;
    *offset = h.member.start + MIN_OF(measure(r, &h.member), r->archive->size);
    return true;
}

etwperf_error *archive_open_zip(archive *a) {
    zip_reader *r = memory_zeroed(1, sizeof *r);
    if (!r)
        return error_no_memory();
    r->archive = a;
    a->unpack = zip_unpack;
    a->listing_health = read_directory(r);
    if (a->listing_health != ARCHIVE_WHOLE) {
        a->members.count = 0;
        for (uint64_t offset = 0; salvage_member(r, &offset);)
            continue;
    }
    etwperf_error *error = r->error;
    free(r);
    return error;
}
