/* Archives and pipes. Info-ZIP's zip and libgsf's gsf write the archives, so that we share no mistake with them. */
#include "base/text.h"
#include "etl/container.h"
#include "simulate/compress/compress.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

static fixture *f;
static byte_span trace; /* The content of trace.etl. */
static warnings noted;

static void shell(const char *command) {
    assert_int_equal(system(arena_printf(&f->memory, "cd '%s' && { %s; } >/dev/null", f->folder, command)), 0);
}

/* A container judges a trace by its start alone, so what follows is letters that pack to about half. */
static void write_trace(size_t size) {
    size_t start_size;
    const uint8_t *start = fixture_read_file(f, f->path, &start_size);
    uint8_t *bytes = arena_alloc(&f->memory, size);
    assert_non_null(bytes);
    uint32_t state = 1;
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = i < 512 ? start[i] : (uint8_t)('a' + (state >> 28));
    }
    fixture_write_file(f, "trace.etl", bytes, size);
    trace = (byte_span){bytes, size};
}

static int set_up(void **state) {
    (void)state;
    f = scratch_create();
    write_trace(600000);
    shell("mkdir notes && echo '<Package/>' >notes/metadata.xml");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    shell("rm -r ./*");
    fixture_destroy(f);
    warnings_free(&noted);
    return 0;
}

static etwperf_error *open_named(const char *name, etl_container **out) {
    warnings_free(&noted);
    noted = (warnings){0};
    return etl_container_open(name[0] == '/' ? name : fixture_path(f, name), NULL, NULL, &noted, out);
}

/* Returns how many bytes the file has. They must be the first of `wanted`. */
static size_t size_of_prefix(const os_file *file, byte_span wanted) {
    uint8_t *bytes = malloc(wanted.size + 1);
    size_t size;
    assert_non_null(bytes);
    assert_ok(os_file_read_at(file, 0, bytes, wanted.size + 1, &size));
    assert_true(size <= wanted.size && memcmp(bytes, wanted.data, size) == 0);
    free(bytes);
    return size;
}

/* Returns how much of the trace the archive gave. `code` is that of its one warning, or NULL. */
static size_t unpacked_size(const char *name, const char *code) {
    etl_container *container;
    assert_ok(open_named(name, &container));
    assert_int_equal(etl_container_trace_count(container), 1);
    size_t size = size_of_prefix(etl_container_trace_at(container, 0).file, trace);
    assert_int_equal(noted.list.count, code ? 1 : 0);
    assert_true(!code || warnings_have(&noted, code));
    etl_container_close(container);
    return size;
}

static void assert_refused(const char *name, const char *words) {
    etl_container *container;
    assert_fails(open_named(name, &container), ETWPERF_ERROR_INPUT, arena_printf(&f->memory, "%s: %s", name, words));
    assert_int_equal(noted.list.count, 0);
}

static const char *const makers[] = {
    "zip -q a.zip notes/metadata.xml trace.etl && mv a.zip a",
    "zip -q -0 a.zip notes/metadata.xml trace.etl && mv a.zip a",
    "zip -q -fz a.zip notes/metadata.xml trace.etl && mv a.zip a",    /* zip64 */
    "zip -q - notes/metadata.xml trace.etl | cat >a",                 /* Sizes follow each member. */
    "echo comment | zip -q -z a.zip notes/* trace.etl && mv a.zip a", /* The end record is not last. */
};
static const char compound_maker[] = "gsf createole a notes trace.etl 2>&1";

TEST(every_kind_of_zip_gives_the_trace_whatever_its_name) {
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        shell(makers[i]);
        assert_int_equal(unpacked_size("a", NULL), trace.size);
    }
}

TEST(a_compound_file_gives_a_trace_of_any_size) {
    /* In mini sectors, on either side of their limit, and with more table sectors than the header can name. */
    static const size_t sizes[] = {1000, 4095, 4096, 600000, 8000000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        write_trace(sizes[i]);
        shell(compound_maker);
        assert_int_equal(unpacked_size("a", NULL), sizes[i]);
    }
}

enum { CHUNK = 1 << 16, BLOCK = 1 << 20 };

/* Every third chunk is stored plain, as those that do not shrink are. */
static void append_chunk(buffer *out, size_t at) {
    byte_span plain = {trace.data + at, MIN_OF(CHUNK, trace.size - at)};
    buffer packed = {0};
    etl_huffman_compress(plain, &packed);
    byte_span both[] = {plain, at / CHUNK % 3 == 2 ? plain : (byte_span){packed.data, packed.size}};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        buffer_append_le32(out, (uint32_t)crc32(0, both[i].data, (uInt)both[i].size));
        buffer_append_le32(out, (uint32_t)both[i].size);
    }
    buffer_append(out, both[1].data, both[1].size);
    buffer_free(&packed);
}

/* The trace as Visual Studio compresses it. */
static buffer compressed_stream(void) {
    buffer out = {0};
    for (size_t block = 0; block < trace.size; block += BLOCK) {
        size_t size = MIN_OF(BLOCK, trace.size - block);
        buffer_append_le64(&out, size);
        size_t first = out.size;
        for (size_t at = block; at < block + size; at += CHUNK)
            append_chunk(&out, at);
        store_le32(out.data + first - 4, (uint32_t)(out.size - first));
    }
    return out;
}

static const char diagsession_maker[] = "gsf createole a notes E2 2>&1";

static void make_diagsession(const buffer *stream) {
    fixture_write_file(f, "E2", stream->data, stream->size);
    shell(diagsession_maker);
}

TEST(a_compressed_diagsession_gives_a_trace_of_any_size) {
    static const size_t sizes[] = {1000, CHUNK, CHUNK + 1, BLOCK, 2 * BLOCK + 3 * CHUNK - 5};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        write_trace(sizes[i]);
        buffer stream = compressed_stream();
        make_diagsession(&stream);
        assert_int_equal(unpacked_size("a", NULL), sizes[i]);
        buffer_free(&stream);
    }
}

TEST(a_damaged_chunk_costs_only_itself_but_a_damaged_size_all_that_follows) {
    buffer stream = compressed_stream();
    uint8_t *second = stream.data + 24 + load_le32(stream.data + 20);
    second[1000] ^= 1;
    make_diagsession(&stream);
    memset((uint8_t *)trace.data + CHUNK, 0, CHUNK);
    assert_int_equal(unpacked_size("a", "damaged"), trace.size);
    store_le32(second + 4, CHUNK + 1);
    make_diagsession(&stream);
    assert_int_equal(unpacked_size("a", "damaged"), CHUNK);
    buffer_free(&stream);
}

static void assert_holds_two_traces_and_notes(void) {
    etl_container *container;
    assert_ok(open_named("a.diagsession", &container));
    assert_int_equal(etl_container_trace_count(container), 2);
    buffer names = {0};
    for (size_t i = 0; i < 2; i++) {
        text_join(&names, "\n", etl_container_trace_at(container, i).name);
        assert_int_equal(size_of_prefix(etl_container_trace_at(container, i).file, trace), trace.size);
    }
    assert_contains(buffer_text(&names), "a.diagsession: trace.etl");
    assert_contains(buffer_text(&names), "a.diagsession: notes/gr\xC3\xBCn");
    buffer_free(&names);

    assert_int_equal(etl_container_member_count(container), 3);
    size_t notes = 0;
    while (notes < 2 && !text_equal(etl_container_member_name(container, notes), "notes/metadata.xml"))
        notes++;
    os_file *file;
    assert_ok(etl_container_extract(container, notes, &file));
    assert_int_equal(size_of_prefix(file, (byte_span){(const uint8_t *)"<Package/>\n", 11}), 11);
    os_file_close(file);
    etl_container_close(container);
}

TEST(a_diagsession_gives_all_its_traces_and_other_members) {
    shell("cp trace.etl notes/gr\xC3\xBCn && zip -qr a.diagsession notes trace.etl");
    assert_holds_two_traces_and_notes();
    shell("LC_ALL=C.UTF-8 gsf createole a.diagsession notes trace.etl 2>&1");
    assert_holds_two_traces_and_notes();
}

TEST(a_pipe_may_carry_a_trace_or_an_archive) {
    shell(makers[0]);
    static const char *const names[] = {"trace.etl", "a"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        FILE *pipe = popen(arena_printf(&f->memory, "cat '%s'", fixture_path(f, names[i])), "r");
        assert_non_null(pipe);
        assert_int_equal(unpacked_size(arena_printf(&f->memory, "/dev/fd/%d", fileno(pipe)), NULL), trace.size);
        pclose(pipe);
    }
}

TEST(a_pipes_copy_starts_with_the_bytes_already_read) {
    os_file *rest;
    os_file *copy;
    assert_ok(os_file_open(fixture_write_file(f, "rest", trace.data + 200, trace.size - 200), &rest));
    assert_ok(etl_copy_pipe(rest, (byte_span){trace.data, 200}, &(progress){0}, &copy));
    assert_int_equal(size_of_prefix(copy, trace), trace.size);
    os_file_close(copy);
    os_file_close(rest);
}

/* Cancels at the first report of one activity, and counts the reports that still follow. */
typedef struct {
    const char *activity;
    int reports;
} canceller;

static void count_report(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)done;
    (void)total;
    canceller *c = context;
    c->reports += c->reports || text_equal(activity, c->activity);
}

static bool has_seen_activity(void *context) {
    return ((canceller *)context)->reports > 0;
}

static void assert_cancels(const char *path, const char *activity) {
    canceller c = {activity, 0};
    etl_trace *opened;
    etwperf_error *error = etl_trace_open(&path, 1, &(progress){count_report, has_seen_activity, &c}, &opened);
    if (!error) {
        etl_filter *nothing = etl_filter_create();
        etl_reader *reader;
        assert_ok(etl_reader_create(opened, nothing, &reader));
        assert_null(etl_reader_next(reader));
        error = etl_reader_finish(reader, &noted);
        etl_reader_destroy(reader);
        free(nothing);
        etl_trace_close(opened);
    }
    assert_fails(error, ETWPERF_ERROR_CANCELLED, "cancelled");
    assert_int_equal(c.reports, 1);
}

TEST(every_long_activity_stops_when_cancelled) {
    shell(makers[0]);
    assert_cancels(fixture_path(f, "a"), "Unpacking");
    shell(compound_maker);
    assert_cancels(fixture_path(f, "a"), "Unpacking");
    FILE *pipe = popen(arena_printf(&f->memory, "cat '%s' 2>/dev/null", fixture_path(f, "trace.etl")), "r");
    assert_non_null(pipe);
    assert_cancels(arena_printf(&f->memory, "/dev/fd/%d", fileno(pipe)), "Copying");
    pclose(pipe);

    fixture *busy = FIXTURE(.cpus = 2);
    for (int i = 0; i < 40000; i++)
        ADD(busy, sample, .ticks = US(i), .cpu = (uint16_t)(i % 2), .tid = 8, .ip = 0x5010);
    assert_cancels(fixture_finish(busy, MS(100)), "Indexing");
    assert_cancels(busy->path, "Reading");
    fixture_destroy(busy);
}

TEST(an_endless_foreign_stream_is_refused_at_once) {
    assert_refused("/dev/zero", "not an ETW trace: it starts with zeros");
}

TEST(a_cut_zip_gives_what_is_there_with_a_warning) {
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        shell(makers[i]);
        shell("truncate -s -40 a");
        assert_int_equal(unpacked_size("a", "truncated"), trace.size);
        shell("truncate -s 200000 a");
        assert_in_range(unpacked_size("a", "truncated"), 199000, trace.size - 1);
        shell("truncate -s 20 a");
        assert_refused("a", "the archive is cut short, and no trace can be found in it");
    }
}

/* Returns the archive's bytes, for the test to change and write back. */
static uint8_t *made_by(const char *maker, size_t *size) {
    shell(maker);
    return fixture_read_file(f, fixture_path(f, "a"), size);
}

TEST(a_changed_byte_in_a_zip_is_noticed) {
    size_t size;
    uint8_t *bytes = made_by(makers[1], &size);
    bytes[size / 2] ^= 1;
    fixture_write_file(f, "a", bytes, size);
    etl_container *container;
    assert_ok(open_named("a", &container));
    assert_true(warnings_have(&noted, "damaged"));
    os_file *file;
    assert_fails(etl_container_extract(container, 1, &file), ETWPERF_ERROR_INPUT, "trace.etl is damaged");
    etl_container_close(container);
}

TEST(a_zip_with_a_damaged_directory_still_gives_the_trace) {
    size_t size;
    uint8_t *bytes = made_by(makers[0], &size);
    bytes[load_le32(bytes + size - 6)] = 'X';
    fixture_write_file(f, "a", bytes, size);
    assert_int_equal(unpacked_size("a", "damaged"), trace.size);
}

TEST(a_compound_file_whose_chain_loops_or_leaves_the_file_gives_its_start) {
    size_t size;
    uint8_t *bytes = made_by("gsf createole a trace.etl 2>&1", &size);
    /* The trace starts in sector 0. This is the table's entry for its tenth sector of 512 bytes. */
    uint8_t *next = bytes + (load_le32(bytes + 76) + 1) * 512 + 9 * 4;
    assert_int_equal(load_le32(next), 10);
    store_le32(next, 3);
    fixture_write_file(f, "a", bytes, size);
    assert_int_equal(unpacked_size("a", "damaged"), 10 * 512);
    store_le32(next, 1000000);
    fixture_write_file(f, "a", bytes, size);
    assert_int_equal(unpacked_size("a", "truncated"), 10 * 512);
    /* gsf writes the directory last. */
    fixture_write_file(f, "a", bytes, size / 2);
    assert_refused("a", "the archive is cut short, and no trace can be found in it");
}

TEST(what_cannot_be_unpacked_is_named_with_the_cause) {
    shell("zip -q -P secret locked.zip trace.etl && zip -q -Z bzip2 bzip2.zip trace.etl && zip -qr none.zip notes");
    assert_refused("locked.zip", "trace.etl in the archive is encrypted");
    assert_refused("bzip2.zip", "trace.etl in the archive is compressed by a method other than deflate");
    assert_refused("none.zip", "the archive holds no ETW trace");
    shell(": >empty.etl && zip -q empty.zip empty.etl && zip -q both.zip empty.etl trace.etl && gzip -k trace.etl");
    assert_refused("empty.etl", "the file is empty");
    assert_refused("empty.zip", "empty.etl in the archive is empty");
    assert_refused("trace.etl.gz", "not an ETW trace: it looks like a gzip file");
    assert_int_equal(unpacked_size("both.zip", "damaged"), trace.size);
}

/* Whatever happens, it is a result or an error about the input: no crash, leak or endless loop. */
static void assert_survives(const uint8_t *bytes, size_t size) {
    fixture_write_file(f, "b", bytes, size);
    etl_container *container = NULL;
    etwperf_error *error = open_named("b", &container);
    assert_true(error ? error->code == ETWPERF_ERROR_INPUT : etl_container_trace_count(container) == 1);
    error_free(error);
    etl_container_close(container);
}

TEST(an_archive_may_be_cut_or_damaged_anywhere) {
    write_trace(600);
    buffer stream = compressed_stream();
    make_diagsession(&stream);
    buffer_free(&stream);
    const char *const some[] = {diagsession_maker, makers[2], makers[3], compound_maker};
    for (size_t i = 0; i < COUNT_OF(some); i++) {
        size_t size;
        uint8_t *bytes = made_by(some[i], &size);
        for (size_t at = 0; at < size; at += 1 + size / 1500) {
            assert_survives(bytes, at);
            bytes[at] ^= 0xFF;
            assert_survives(bytes, size);
            bytes[at] ^= 0xFF;
        }
    }
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(every_kind_of_zip_gives_the_trace_whatever_its_name),
        IN_A_FOLDER(a_compound_file_gives_a_trace_of_any_size),
        IN_A_FOLDER(a_compressed_diagsession_gives_a_trace_of_any_size),
        IN_A_FOLDER(a_damaged_chunk_costs_only_itself_but_a_damaged_size_all_that_follows),
        IN_A_FOLDER(a_diagsession_gives_all_its_traces_and_other_members),
        IN_A_FOLDER(a_pipe_may_carry_a_trace_or_an_archive),
        IN_A_FOLDER(a_pipes_copy_starts_with_the_bytes_already_read),
        IN_A_FOLDER(every_long_activity_stops_when_cancelled),
        IN_A_FOLDER(an_endless_foreign_stream_is_refused_at_once),
        IN_A_FOLDER(a_cut_zip_gives_what_is_there_with_a_warning),
        IN_A_FOLDER(a_changed_byte_in_a_zip_is_noticed),
        IN_A_FOLDER(a_zip_with_a_damaged_directory_still_gives_the_trace),
        IN_A_FOLDER(a_compound_file_whose_chain_loops_or_leaves_the_file_gives_its_start),
        IN_A_FOLDER(what_cannot_be_unpacked_is_named_with_the_cause),
        IN_A_FOLDER(an_archive_may_be_cut_or_damaged_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
