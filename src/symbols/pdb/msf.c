#include "symbols/pdb/msf.h"

#include "base/memory.h"
#include "symbols/pdb/msfz.h"

enum { SIGNATURE_SIZE = 32, BLOCK_MAP_AT = 52, SMALLEST_BLOCK = 512, LARGEST_BLOCK = 32768 };

static const char signature[SIGNATURE_SIZE] = "Microsoft C/C++ MSF 7.00\r\n\032DS\0\0";

void msf_fail(msf *m, etwperf_error *cause) {
    if (m->error)
        error_free(cause);
    else
        m->error = cause;
}

void msf_damaged(msf *m, const char *part) {
    if (!m->error)
        m->error = error_new(ETWPERF_ERROR_INPUT, "its %s is damaged", part);
}

static etwperf_error *cut_short(void) {
    return error_new(ETWPERF_ERROR_INPUT, "it is cut short");
}

etwperf_error *msf_directory_over_limit(void) {
    return error_new(ETWPERF_ERROR_INPUT, "its directory is over the limit of %d MiB", MSF_MAX_DIRECTORY >> 20);
}

void msf_read_file(msf *m, uint64_t offset, void *to, size_t size) {
    size_t got = 0;
    if (!m->error)
        m->error = os_file_read_at(m->file, offset, to, size, &got);
    if (!m->error && got < size)
        m->error = cut_short();
}

static etwperf_error *foreign_file_error(const uint8_t *start) {
    static const struct {
        const char *start;
        const char *message;
    } kinds[] = {
        {"BSJB", "it is a portable PDB, which describes .NET code and no machine code"},
        {"Microsoft C/C++ program database 2.00", "it has the format of Visual C++ 6 and earlier, which is not read"},
        {"version https://git-lfs", "it is a Git LFS pointer; run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (memcmp(start, kinds[i].start, strlen(kinds[i].start)) == 0)
            return error_new(ETWPERF_ERROR_INPUT, "%s", kinds[i].message);
    return error_new(ETWPERF_ERROR_INPUT, "it is not a PDB");
}

static uint32_t blocks_for(const msf *m, uint32_t size) {
    return size / m->block_size + (size % m->block_size != 0);
}

/* Takes each run of adjacent blocks in one read. */
static void read_blocks(msf *m, const uint32_t *blocks, uint64_t offset, void *to, size_t size) {
    size_t index = (size_t)(offset / m->block_size);
    size_t skip = (size_t)(offset % m->block_size);
    for (size_t done = 0; done < size && !m->error; skip = 0) {
        uint64_t at = (uint64_t)blocks[index] * m->block_size + skip;
        size_t run = m->block_size - skip;
        for (index++; run < size - done && blocks[index] == blocks[index - 1] + 1; index++)
            run += m->block_size;
        run = MIN_OF(run, size - done);
        msf_read_file(m, at, (uint8_t *)to + done, run);
        done += run;
    }
}

static uint32_t *load_words(msf *m, const uint32_t *blocks, uint32_t size) {
    uint32_t *words = m->error ? NULL : memory_zeroed(size / 4 + 1, 4);
    if (words)
        read_blocks(m, blocks, 0, words, size);
    else
        msf_fail(m, error_no_memory());
    return words;
}

static void load_directory(msf *m, uint32_t size) {
    uint32_t list_size = 4 * blocks_for(m, size);
    size_t map_size = 4 * (size_t)blocks_for(m, list_size);
    uint32_t map[256] = {0};
    size_t got = 0;
    if (map_size > MIN_OF(sizeof map, m->block_size - BLOCK_MAP_AT)) {
        msf_damaged(m, "header");
        return;
    }
    m->error = os_file_read_at(m->file, BLOCK_MAP_AT, map, map_size, &got);
    uint32_t *list = load_words(m, map, list_size);
    m->directory = list ? load_words(m, list, size) : NULL;
    free(list);
}

static uint32_t listed_size(const msf *m, uint32_t stream) {
    return m->directory[1 + stream] == UINT32_MAX ? 0 : m->directory[1 + stream];
}

/* Afterwards no stream reaches outside the directory or the file, and together they are no larger than the file. */
static void index_streams(msf *m, uint32_t words, uint64_t file_blocks) {
    uint32_t count = m->directory[0];
    if (count >= words) {
        msf_damaged(m, "directory");
        return;
    }
    m->block_lists = memory_zeroed((size_t)count + 1, sizeof *m->block_lists);
    if (!m->block_lists)
        return;
    m->stream_count = count;
    uint32_t at = 1 + count;
    for (uint32_t stream = 0; stream < count && !m->error; stream++) {
        uint32_t blocks = blocks_for(m, listed_size(m, stream));
        if (blocks > words - at || at + blocks - count - 1 > file_blocks) {
            msf_damaged(m, "directory");
            return;
        }
        m->block_lists[stream] = at;
        /* Stream 0 is an old directory, which nothing reads. */
        for (uint32_t i = 0; stream && i < blocks && !m->error; i++)
            if (m->directory[at + i] >= file_blocks)
                m->error = cut_short();
        at += blocks;
    }
}

void msf_open(msf *m, const os_file *file) {
    *m = (msf){.file = file};
    uint8_t header[BLOCK_MAP_AT + 4] = {0};
    uint64_t file_size = 0;
    size_t got = 0;
    m->error = os_file_size(file, &file_size);
    if (!m->error)
        m->error = os_file_read_at(file, 0, header, sizeof header, &got);
    if (m->error)
        return;
    m->block_size = load_le32(header + 32);
    uint32_t directory_size = load_le32(header + 44);
    if (!got)
        m->error = error_new(ETWPERF_ERROR_INPUT, "it is empty");
    else if (memcmp(header, MSFZ_SIGNATURE, SIGNATURE_SIZE) == 0)
        msfz_open(m, file_size);
    else if (memcmp(header, signature, MIN_OF(got, SIGNATURE_SIZE)) != 0)
        m->error = foreign_file_error(header);
    else if (got < sizeof header || directory_size > file_size)
        m->error = cut_short();
    else if (m->block_size < SMALLEST_BLOCK || m->block_size > LARGEST_BLOCK || (m->block_size & (m->block_size - 1)))
        msf_damaged(m, "header");
    else if (directory_size > MSF_MAX_DIRECTORY)
        m->error = msf_directory_over_limit();
    else
        load_directory(m, directory_size);
    if (!m->error && m->directory)
        index_streams(m, directory_size / 4, (file_size + m->block_size - 1) / m->block_size);
}

etwperf_error *msf_close(msf *m) {
    msfz_free(m->compressed);
    free(m->directory);
    free(m->block_lists);
    return m->error;
}

uint32_t msf_stream_size(const msf *m, uint32_t stream) {
    if (!stream || stream >= m->stream_count || stream == UINT16_MAX)
        return 0;
    return m->compressed ? msfz_stream_size(m->compressed, stream) : listed_size(m, stream);
}

static void refill(msf_window *w, uint64_t offset, uint64_t wanted) {
    msf *m = w->container;
    uint32_t stream_size = msf_stream_size(m, w->stream);
    w->size = 0;
    if (offset > stream_size || wanted > stream_size - offset) {
        msf_fail(m, error_new(ETWPERF_ERROR_INPUT, "a record reaches beyond its stream %u", (unsigned)w->stream));
        return;
    }
    if (wanted > MSF_MAX_VIEW) {
        msf_fail(m, error_new(ETWPERF_ERROR_INPUT, "its stream %u is over the limit of %d GiB for one object file",
                              (unsigned)w->stream, MSF_MAX_VIEW >> 30));
        return;
    }
    size_t size = (size_t)MIN_OF(MAX_OF(wanted, w->read_ahead), stream_size - offset);
    if (size > w->capacity) {
        free(w->data);
        w->data = memory_alloc(size);
        w->capacity = w->data ? size : 0;
    }
    if (!w->data) {
        msf_fail(m, error_no_memory());
        return;
    }
    if (m->compressed)
        msfz_read(m, w->stream, offset, w->data, size);
    else
        read_blocks(m, m->directory + m->block_lists[w->stream], offset, w->data, size);
    w->start = offset;
    w->size = size;
}

cursor msf_view(msf_window *w, uint64_t offset, uint64_t size) {
    if (size && !w->container->error && (offset < w->start || offset + size > w->start + w->size))
        refill(w, offset, size);
    if (!size || w->container->error)
        return (cursor){.data = (const uint8_t *)"", .failed = w->container->error != NULL};
    return cursor_over(w->data + (offset - w->start), (size_t)size);
}

cursor msf_view_up_to(msf_window *w, uint64_t offset, uint64_t size) {
    uint32_t stream_size = msf_stream_size(w->container, w->stream);
    return msf_view(w, offset, offset < stream_size ? MIN_OF(size, stream_size - offset) : size);
}

cursor msf_view_record(msf_window *w, uint64_t offset) {
    cursor length = msf_view(w, offset, 2);
    return msf_view(w, offset + 2, cursor_u16(&length));
}

void msf_window_free(msf_window *w) {
    free(w->data);
    w->data = NULL;
    w->size = w->capacity = 0;
}
