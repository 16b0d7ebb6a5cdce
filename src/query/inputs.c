#include "query/inputs.h"

enum { COPY_SIZE = 256 * 1024 };

/* The reader of traces needs to seek, and has no way to be given the bytes already read. */
static etwperf_error *copy_pipe(input *in, const progress *on_progress) {
    os_file *copy = NULL;
    uint8_t *piece = memory_alloc(COPY_SIZE);
    etwperf_error *error = piece ? os_file_create_temporary(&copy) : error_no_memory();
    if (!error)
        error = os_file_write(copy, in->start, in->start_size);
    uint64_t copied = 0;
    for (size_t got = COPY_SIZE; !error && got == COPY_SIZE; copied += got) {
        progress_report(on_progress, "Copying", copied, 0);
        error = os_file_read(in->file, piece, COPY_SIZE, &got);
        if (!error)
            error = os_file_write(copy, piece, got);
    }
    free(piece);
    os_file_close(in->file);
    in->file = copy;
    return error;
}

static etwperf_error *open_input(input *in, const progress *on_progress) {
    bool is_stdin = text_equal(in->path, "-");
    in->name = is_stdin ? "standard input" : in->path;
    in->file = is_stdin ? os_file_standard(OS_STDIN) : NULL;
    etwperf_error *error = is_stdin ? NULL : os_file_open(in->path, &in->file);
    if (error)
        return error;
    bool is_pipe = !os_file_is_seekable(in->file);
    error = is_pipe ? os_file_read(in->file, in->start, sizeof in->start, &in->start_size)
                    : os_file_read_at(in->file, 0, in->start, sizeof in->start, &in->start_size);
    if (error)
        return error;
    byte_span start = {in->start, in->start_size};
    if (etl_file_kind_of(start) == ETL_FILE_FOREIGN) {
        static const char lfs_pointer[] = "version https://git-lfs";
        in->is_text = text_reader_recognises(start) && memcmp(in->start, lfs_pointer, sizeof lfs_pointer - 1) != 0;
        return in->is_text ? NULL : etl_foreign_file_error(start);
    }
    if (is_pipe)
        return copy_pipe(in, on_progress);
    os_file_close(in->file);
    in->file = NULL;
    return NULL;
}

static etwperf_error *choose_label(const input_list *inputs, input *in) {
    in->label = text_file_name(in->name);
    for (const input *other = inputs->list.items; other < inputs->list.items + inputs->list.count; other++) {
        if (other == in || !text_equal(text_file_name(other->name), text_file_name(in->name)))
            continue;
        if (text_equal(other->path, in->path))
            return error_new(ETWPERF_ERROR_USAGE, "%s is named twice", in->name);
        in->label = in->name;
    }
    return NULL;
}

etwperf_error *inputs_open(const analysis_request *request, input_list *out) {
    *out = (input_list){0};
    if (!request->paths.count)
        return error_new(ETWPERF_ERROR_USAGE, "no trace was named");
    if (!array_extend_to(&out->list, request->paths.count))
        return error_no_memory();
    for (size_t i = 0; i < out->list.count; i++) {
        input *in = &out->list.items[i];
        in->path = request->paths.items[i];
        in->reading_threads = analysis_reading_threads(request);
        etwperf_error *error = open_input(in, &request->on_progress);
        if (error)
            return error_wrap(error, "%s", in->name);
        out->text_count += in->is_text;
    }
    etwperf_error *error = NULL;
    for (size_t i = 0; i < out->list.count && !error; i++)
        error = choose_label(out, &out->list.items[i]);
    return error;
}

void inputs_close(input_list *inputs) {
    for (size_t i = 0; i < inputs->list.count; i++)
        os_file_close(inputs->list.items[i].file);
    array_free(&inputs->list);
}

etwperf_error *inputs_open_trace(input *first, size_t count, const progress *on_progress, etl_trace **out) {
    *out = NULL;
    arena scratch = {0};
    const char **paths = (const char **)arena_alloc_array(&scratch, count, sizeof *paths);
    os_file **copies = (os_file **)arena_alloc_array(&scratch, count, sizeof(os_file *));
    for (size_t i = 0; i < count && !scratch.failed; i++) {
        paths[i] = first[i].path;
        copies[i] = first[i].file;
    }
    etwperf_error *error =
        scratch.failed ? error_no_memory() : etl_trace_open_copies(paths, copies, count, on_progress, out);
    for (size_t i = 0; i < count && !scratch.failed; i++)
        first[i].file = copies[i];
    if (*out)
        (*out)->threads = first->reading_threads;
    arena_free(&scratch);
    return error;
}

etwperf_error *inputs_run_job(const analysis_request *request, input_list *inputs, etl_trace **trace, result **out) {
    etwperf_error *error = inputs_open_trace(inputs->list.items, inputs->list.count, &request->on_progress, trace);
    return error ? error : analysis_run_on_trace(request, *trace, out);
}

etwperf_error *input_open_wperf(input *text, warnings *w, wperf_reader **out) {
    text_reader reader = text_reader_of_pipe(text->file, (byte_span){text->start, text->start_size});
    return error_wrap(wperf_reader_open(reader, w, out), "%s", text->name);
}

void input_pass_on_warnings(const input *source, warnings *from, warnings *to) {
    warnings_copy_about(to, from, source->name, NULL);
    warnings_free(from);
}
