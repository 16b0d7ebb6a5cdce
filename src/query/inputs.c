#include "query/inputs.h"

/* etl_copy_pipe() gives up on what is no trace, so this adds the rest of a text to its copy. */
static etwperf_error *copy_rest(os_file *pipe, os_file *copy, const progress *on_progress) {
    uint8_t piece[16 * 1024];
    etwperf_error *error = NULL;
    for (size_t got = 1, done = 0; !error && got; done += got) {
        error = progress_report(on_progress, "Copying", done, 0) ? os_file_read(pipe, piece, sizeof piece, &got)
                                                                 : error_cancelled();
        error = error ? error : os_file_write(copy, piece, got);
    }
    return error;
}

static etwperf_error *open_file(input_file *in, const progress *on_progress) {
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
        if (!in->is_text || !is_pipe)
            return in->is_text ? NULL : etl_foreign_file_error(start);
    }
    os_file *copy = NULL;
    error = is_pipe ? etl_copy_pipe(in->file, start, on_progress, &copy) : NULL;
    if (!error && in->is_text)
        error = copy_rest(in->file, copy, on_progress);
    os_file_close(in->file);
    in->file = copy;
    return error;
}

static etwperf_error *choose_label(const input_set *inputs, input_file *in) {
    in->label = text_file_name(in->name);
    for (const input_file *other = inputs->files.items; other < inputs->files.items + inputs->files.count; other++) {
        if (other == in || !text_equal(text_file_name(other->name), text_file_name(in->name)))
            continue;
        if (text_equal(other->path, in->path))
            return error_new(ETWPERF_ERROR_USAGE, "%s is named twice, and would count twice", in->name);
        in->label = in->name;
    }
    return NULL;
}

static etwperf_error *open_trace(const input_set *inputs, input_file *first, size_t count, etl_trace **out) {
    *out = NULL;
    const char **paths = (const char **)memory_zeroed(count, sizeof *paths);
    os_file **copies = (os_file **)memory_zeroed(count, sizeof(os_file *));
    for (size_t i = 0; paths && copies && i < count; i++) {
        paths[i] = first[i].path;
        copies[i] = first[i].file;
    }
    etwperf_error *error =
        paths && copies ? etl_trace_open_copies(paths, copies, count, &inputs->on_progress, out) : error_no_memory();
    free((void *)paths);
    free((void *)copies);
    return error;
}

/* Whether the files themselves are to blame, and not the machine or the caller's wish to stop. */
static bool is_refusal(const etwperf_error *error) {
    return error && (error->code == ETWPERF_ERROR_INPUT || error->code == ETWPERF_ERROR_USAGE);
}

/* A trace brings its siblings with it, so -o must spare them too. One that is also named moves next to its trace, or it
 * would be read again as a recording of its own. */
static void gather_siblings(input_set *inputs) {
    input_file *files = inputs->files.items;
    const char *subject = inputs->origin.subject;
    for (size_t next = 0; next < inputs->files.count; next++) {
        size_t at = next;
        const char *siblings[ETL_MAX_SIBLINGS];
        size_t count = etl_find_siblings(&inputs->memory, files[at].path, siblings);
        if (count)
            origin_add_files(&inputs->origin, &inputs->memory, "", (text_list){siblings, count});
        for (size_t s = 0; s < count; s++) {
            size_t from = 0;
            while (from < inputs->files.count && (from == at || !os_same_file(files[from].path, siblings[s])))
                from++;
            if (from == inputs->files.count)
                continue;
            input_file sibling = files[from];
            if (from < at) {
                memmove(files + from, files + from + 1, (at - from) * sizeof *files);
                files[at--] = sibling;
            } else {
                memmove(files + at + 2, files + at + 1, (from - at - 1) * sizeof *files);
                files[at + 1] = sibling;
            }
        }
    }
    inputs->origin.subject = subject;
}

etwperf_error *inputs_open(text_list paths, progress on_progress, input_set *out) {
    *out = (input_set){.on_progress = on_progress};
    if (!paths.count)
        return error_new(ETWPERF_ERROR_USAGE, "no trace was named");
    if (!array_extend_to(&out->files, paths.count))
        return error_no_memory();
    origin_add_files(&out->origin, &out->memory, "", paths);
    size_t text_count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        input_file *in = &out->files.items[i];
        in->path = arena_strdup(&out->memory, paths.items[i]);
        etwperf_error *error = in->path ? open_file(in, &on_progress) : error_no_memory();
        if (error)
            return error_wrap(error, "%s", in->name);
        text_count += in->is_text;
    }
    gather_siblings(out);
    etwperf_error *error = NULL;
    for (size_t i = 0; i < paths.count && !error; i++)
        error = choose_label(out, &out->files.items[i]);
    out->kind = !text_count ? INPUT_TRACE : text_count == paths.count ? INPUT_WPERF : INPUT_MIXED;
    if (error || text_count)
        return error;
    error = open_trace(out, out->files.items, paths.count, &out->trace);
    if (paths.count == 1 || !is_refusal(error))
        return error;
    out->kind = INPUT_TRACES;
    out->refusal = error;
    return NULL;
}

void inputs_close(input_set *inputs) {
    etl_trace_close(inputs->trace);
    for (size_t i = 0; i < inputs->files.count; i++)
        os_file_close(inputs->files.items[i].file);
    array_free(&inputs->files);
    error_free(inputs->refusal);
    arena_free(&inputs->memory);
}

/* A sibling may be of another recording, and only opening the trace tells. */
text_list inputs_read_with(arena *memory, const char *path) {
    const char *siblings[ETL_MAX_SIBLINGS];
    size_t count = etl_find_siblings(memory, path, siblings);
    etl_trace *trace = NULL;
    if (count)
        error_free(etl_trace_open(&path, 1, NULL, &trace));
    size_t kept = 0;
    for (size_t i = 0; trace && i < count; i++)
        if (kept + 1 < trace->paths.count && text_equal(siblings[i], trace->paths.items[kept + 1]))
            siblings[kept++] = siblings[i];
    etl_trace_close(trace);
    const char **copy =
        kept ? (const char **)arena_copy(memory, (const void *)siblings, kept * sizeof *siblings) : NULL;
    return (text_list){copy, copy ? kept : 0};
}

etwperf_error *inputs_check_kind(const input_set *inputs, unsigned accepted) {
    if (inputs->kind & (accepted | INPUT_TRACE))
        return NULL;
    if (inputs->kind == INPUT_TRACES)
        return error_new(inputs->refusal->code, "%s", inputs->refusal->message);
    const input_file *misfit = inputs->files.items;
    while (misfit->is_text == ((accepted & INPUT_WPERF) != 0))
        misfit++;
    if (misfit->is_text)
        return error_wrap(etl_foreign_file_error((byte_span){misfit->start, misfit->start_size}), "%s", misfit->name);
    return error_new(ETWPERF_ERROR_USAGE, "%s is a trace, and cannot be analysed together with WindowsPerf's files",
                     misfit->name);
}

/* Several recordings are open one at a time, since each may take a temporary file of gigabytes. */
etwperf_error *inputs_open_run(input_set *inputs, size_t first_file, input_run *out) {
    input_file *first = &inputs->files.items[first_file];
    *out = (input_run){first, inputs->trace ? inputs->files.count : 1, inputs->trace};
    if (inputs->trace)
        inputs->trace->on_progress = inputs->on_progress;
    if (inputs->trace || first->is_text)
        return NULL;
    etwperf_error *error = open_trace(inputs, first, 1, &out->trace);
    while (!error && first_file + out->file_count < inputs->files.count && !first[out->file_count].is_text) {
        etl_trace *longer;
        error = open_trace(inputs, first, out->file_count + 1, &longer);
        if (is_refusal(error)) {
            error_free(error);
            return NULL;
        }
        etl_trace_close(out->trace);
        out->trace = longer;
        out->file_count++;
    }
    return error;
}

etwperf_error *input_open_wperf(input_file *text, warnings *w, wperf_reader **out) {
    return error_wrap(wperf_reader_open(text_reader_of_file(text->file), w, out), "%s", text->name);
}
