#include "simulate/demo/demo.h"

#include "os/folder.h"
#include "simulate/compress/compress.h"
#include "simulate/demo/scene.h"
#include "symbols/identity.h"

enum { LINES_PER_FUNCTION = 8 };

/* Every file that the demo writes has this near its start. */
static const char label[] = "etwperf demo (simulated)";

/* The folder may hold real symbols under the same names. */
static etwperf_error *check_replaceable(const char *path) {
    if (os_path_kind_of(path) != OS_PATH_FILE)
        return NULL;
    char start[512];
    size_t got = 0;
    os_file *file = NULL;
    etwperf_error *error = os_file_open(path, &file);
    if (!error)
        error = os_file_read(file, start, sizeof start - 1, &got);
    /* A trace has the label in UTF-16, which without its zero bytes reads the same. */
    size_t kept = 0;
    for (size_t i = 0; i < got; i++)
        if (start[i])
            start[kept++] = start[i];
    start[kept] = 0;
    if (!error && !strstr(start, label))
        error = error_new(ETWPERF_ERROR_USAGE,
                          "the demo would replace this file, which is not its own. Name another folder");
    os_file_close(file);
    return error;
}

static etwperf_error *write_trace(os_file *file) {
    etl_writer_options options = {.cpus = DEMO_CPUS,
                                  .cpu_mhz = DEMO_MHZ,
                                  .compressor = compressor_for(ETL_XPRESS),
                                  .mode = ETL_MODE_MERGED,
                                  .session_name = label};
    etl_writer *writer;
    etwperf_error *error = etl_writer_create(file, &options, &writer);
    if (error)
        return error;
    demo_simulate(writer);
    error = etl_writer_finish(writer, DEMO_DURATION_MS * etl_writer_ticks_per_second(writer) / 1000);
    etl_writer_destroy(writer);
    return error;
}

static int stem_size(demo_module_id module) {
    return (int)strcspn(demo_modules[module].pdb_name, ".");
}

static etwperf_error *write_symbols(os_file *file, demo_module_id module) {
    const char *pdb_name = demo_modules[module].pdb_name;
    guid id = demo_pdb_guid(module);
    buffer text = {0};
    buffer_printf(&text, "MODULE windows x86_64 %s %s\nINFO GENERATOR %s\nFILE 0 simulated/%.*s.cc\n",
                  store_key_of_pdb(&id, 1).text, pdb_name, label, stem_size(module), pdb_name);
    unsigned line = 0;
    for (const demo_function *function = demo_functions; function->name; function++) {
        if (function->module != module)
            continue;
        unsigned rva = demo_function_rva(function);
        unsigned line_size = DEMO_FUNCTION_SIZE / LINES_PER_FUNCTION;
        buffer_printf(&text, "FUNC %x %x 0 %s\n", rva, DEMO_FUNCTION_SIZE, function->name);
        line += 20;
        for (unsigned i = 0; i < LINES_PER_FUNCTION; i++)
            buffer_printf(&text, "%x %x %u 0\n", rva + i * line_size, line_size, line + i);
    }
    etwperf_error *error = os_file_write(file, buffer_text(&text), text.size);
    buffer_free(&text);
    return error;
}

/* The file after the last module's is the trace. */
static etwperf_error *write_file(const char *path, size_t index) {
    os_file *file = NULL;
    etwperf_error *error = os_file_create_replacement(path, &file);
    if (!error)
        error = index < DEMO_MODULE_COUNT ? write_symbols(file, (demo_module_id)index) : write_trace(file);
    if (!error)
        error = memory_failed() ? error_no_memory() : os_file_commit(file);
    os_file_close(file);
    return error;
}

etwperf_error *demo_write(const char *folder) {
    if (!*folder)
        return error_new(ETWPERF_ERROR_USAGE, "the folder's name is empty");
    if (os_path_kind_of(folder) == OS_PATH_FILE)
        return error_new(ETWPERF_ERROR_USAGE, "%s: this is a file, and the demo needs a folder", folder);
    arena memory = {0};
    const char *paths[DEMO_MODULE_COUNT + 1];
    for (demo_module_id module = 0; module < DEMO_MODULE_COUNT; module++)
        paths[module] = arena_printf(&memory, "%s/%.*s.sym", folder, stem_size(module), demo_modules[module].pdb_name);
    paths[DEMO_MODULE_COUNT] = arena_printf(&memory, "%s/" DEMO_TRACE_NAME, folder);
    etwperf_error *error = memory_failed() ? error_no_memory() : error_wrap(os_folder_create(folder), "%s", folder);
    for (size_t i = 0; !error && i < COUNT_OF(paths); i++)
        error = error_wrap(check_replaceable(paths[i]), "%s", paths[i]);
    for (size_t i = 0; !error && i < COUNT_OF(paths); i++)
        error = error_wrap(write_file(paths[i], i), "%s", paths[i]);
    arena_free(&memory);
    return error;
}
