/* One module's queries, as every reader of a symbol file sees them. */
#ifndef SYMBOLS_LOOKUP_H
#define SYMBOLS_LOOKUP_H

#include "base/buffer.h"
#include "base/dict.h"
#include "symbols/symbolizer.h"

enum {
    LOOKUP_MAX_FRAMES = 256, /* An address gets at most this many. Deeper inlining is charged to the last. */
    LOOKUP_MAX_TEXT = 4096,  /* A name or path has at most this many bytes, which is MSVC's own limit. */
};

#define LOOKUP_UNNAMED_INLINE "[inlined]"

typedef struct {
    symbol_query *queries;
    size_t count;
    uint64_t image_size; /* This is 0 if unknown. */
    symbol_detail detail;
    arena *memory; /* The answers' frames are kept here. */
    dict *strings;
    uint64_t work_left;
    buffer scratch;
    const char *caveat;    /* A reader may set a literal here that says why a sound file names less than it should. */
    bool has_symbol_table; /* The binary that was read last has more names than its exports. */
} lookup;

/* Forgets all answers, and allows as much work as a sound file of this size can need, several times over. */
void lookup_restart(lookup *l, uint64_t file_size);

/* Allows the work that this many more bytes of a sound file can need. */
static inline void lookup_allow(lookup *l, uint64_t size) {
    l->work_left += 16 * size;
}

/* Counts bytes or records that a reader goes through. It returns false once the allowance is spent, which means
 * that the file is damaged in a way that makes the same parts be read again and again. */
static inline bool lookup_spend(lookup *l, uint64_t work) {
    l->work_left -= MIN_OF(work, l->work_left);
    return l->work_left != 0;
}

/* A line has 24 bits. Compilers use 0 and two special numbers for code that belongs to no line. */
static inline bool lookup_is_real_line(uint32_t line) {
    return line && line <= 0xFFFFFF && line != 0xFEEFEE && line != 0xF00F00;
}

/* Returns the index of the first query at or after `rva`, or `count` if there is none. */
size_t lookup_first_from(const lookup *l, uint64_t rva);

/* Returns a copy in valid UTF-8 that lasts as long as the symbolizer. */
const char *lookup_text(lookup *l, byte_span text);

/* Does the same for a linker's name, which it demangles or undecorates. */
const char *lookup_linker_name(lookup *l, byte_span name, bool is_x86);

/* Copies the frames, which are given outermost first. */
void lookup_answer(lookup *l, symbol_query *query, const symbol_frame *frames, size_t frame_count);

/* Counts the items whose key is below `bound`. Each item starts with its key, which has 4 or 8 bytes. */
static inline size_t sorted_count_below(const void *items, size_t count, size_t item_size, size_t key_size,
                                        uint64_t bound) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *key = (const uint8_t *)items + middle * item_size;
        if ((key_size == 8 ? load_le64(key) : load_le32(key)) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The same for an array of structs, whose first field is `key`. */
#define COUNT_BELOW(items, count, key, bound) \
    sorted_count_below(items, count, sizeof *(items), sizeof((items)->key), bound)

#endif
