#include "support/fixture.h"

#include "os/folder.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

static const char *create_folder(fixture *f) {
    static unsigned serial;
    const char *parent = os_environment(&f->memory, "TEMP");
    parent = parent ? parent : os_environment(&f->memory, "TMPDIR");
    const char *folder = arena_printf(&f->memory, "%s/etwperf-test-%" PRIx64 "-%" PRIxPTR "-%u",
                                      parent ? parent : "/tmp", os_now_filetime(), (uintptr_t)&parent, serial++);
    assert_non_null(folder);
    assert_ok(os_folder_create(folder));
    return folder;
}

fixture *fixture_create(const etl_writer_options *options) {
    arena memory = {0};
    fixture *f = arena_alloc(&memory, sizeof *f);
    assert_non_null(f);
    f->memory = memory;
    f->folder = create_folder(f);
    f->path = fixture_path(f, "trace.etl");
    assert_ok(os_file_create_replacement(f->path, &f->file));
    assert_ok(etl_writer_create(f->file, options, &f->writer));
    return f;
}

void fixture_process(fixture *f, uint32_t pid, const char *name) {
    ADD(f, process, .phase = PHASE_DC_START, .pid = pid, .name = name);
}

void fixture_thread(fixture *f, uint32_t pid, uint32_t tid, const char *name) {
    ADD(f, thread, .phase = PHASE_DC_START, .pid = pid, .tid = tid, .name = name);
}

void fixture_image(fixture *f, uint32_t pid, const char *path, uint64_t base, uint64_t size) {
    ADD(f, image, .phase = PHASE_DC_START, .pid = pid, .path = path, .base = base, .size = size);
}

static void close_trace(fixture *f) {
    etl_writer_destroy(f->writer);
    os_file_close(f->file);
    f->writer = NULL;
    f->file = NULL;
}

const char *fixture_finish(fixture *f, int64_t end_ticks) {
    assert_ok(etl_writer_finish(f->writer, end_ticks));
    assert_ok(os_file_commit(f->file));
    close_trace(f);
    return f->path;
}

const char *fixture_path(fixture *f, const char *name) {
    const char *path = arena_printf(&f->memory, "%s/%s", f->folder, name);
    assert_true(path && array_push(&f->files, path));
    return path;
}

const char *fixture_write_file(fixture *f, const char *name, const void *bytes, size_t size) {
    const char *path = fixture_path(f, name);
    os_file *file;
    assert_ok(os_file_create_replacement(path, &file));
    assert_ok(os_file_write(file, bytes, size));
    assert_ok(os_file_commit(file));
    os_file_close(file);
    return path;
}

uint8_t *fixture_read_file(fixture *f, const char *path, size_t *size) {
    os_file *file;
    uint64_t file_size;
    assert_ok(os_file_open(path, &file));
    assert_ok(os_file_size(file, &file_size));
    uint8_t *bytes = arena_alloc(&f->memory, (size_t)file_size + 1);
    assert_non_null(bytes);
    assert_ok(os_file_read_at(file, 0, bytes, (size_t)file_size, size));
    os_file_close(file);
    return bytes;
}

static void copy_records(fixture *f, etl_reader *reader, record_list *list) {
    buffer records = {0};
    for (const etl_record *record; (record = etl_reader_next(reader));) {
        if (record->hook == HOOK_LOGFILE_HEADER)
            continue;
        etl_record copy = *record;
        copy.bytes = arena_copy(&f->memory, record->bytes, record->size);
        buffer_append(&records, &copy, sizeof copy);
    }
    list->items = arena_copy(&f->memory, buffer_text(&records), records.size);
    list->count = records.size / sizeof(etl_record);
    assert_false(records.failed || memory_failed());
    buffer_free(&records);
}

record_list fixture_read_records(fixture *f, const char *path) {
    etl_trace *trace;
    assert_ok(etl_trace_open(&path, 1, &(progress){0}, &trace));
    etl_filter *filter = etl_filter_create();
    assert_non_null(filter);
    etl_filter_set_all(filter, ETL_TAKE);
    trace->has_switch_batches = true;
    etl_reader *reader;
    assert_ok(etl_reader_create(trace, filter, &reader));
    record_list list = {.header = *trace->header, .warnings = ""};
    list.header.session_name = arena_strdup(&f->memory, trace->header->session_name);
    copy_records(f, reader, &list);
    assert_ok(etl_reader_finish(reader, &trace->warnings));
    for (size_t i = 0; i < trace->warnings.list.count; i++) {
        const warning *w = &trace->warnings.list.items[i];
        list.warnings = arena_printf(&f->memory, "%s%s: %s\n", list.warnings, w->code, w->message);
    }
    etl_reader_destroy(reader);
    free(filter);
    etl_trace_close(trace);
    return list;
}

void fixture_destroy(fixture *f) {
    close_trace(f);
    for (size_t i = 0; i < f->files.count; i++)
        os_file_remove(f->files.items[i]);
    os_folder_remove_if_empty(f->folder);
    array_free(&f->files);
    arena memory = f->memory;
    arena_free(&memory);
}
