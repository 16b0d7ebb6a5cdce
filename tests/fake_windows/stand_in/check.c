#include "fake_windows/stand_in/check.h"

#include "os/folder.h"
#include "support/run_analysis.h"

enum { SMALL_BUFFER_KB = 16 };

machine *machine_boot(const stand_in_settings *settings) {
    machine *m = calloc(1, sizeof *m);
    assert_non_null(m);
    m->files = scratch_create();
    m->settings = stand_in_boot(m->files->folder, settings);
    m->output = fixture_path(m->files, "out.etl");
    return m;
}

void machine_shut_down(machine *m) {
    assert_string_equal(stand_in_leftovers(), "");
    assert_int_equal(machine_remove_raw_files(m), 0);
    stand_in_shut_down();
    fixture_destroy(m->files);
    warnings_free(&m->warnings);
    free(m);
}

etwperf_error *machine_record(machine *m, record_request request, workload_request work) {
    request.output = request.output ? request.output : m->output;
    request.buffer_kb = request.buffer_kb ? request.buffer_kb : SMALL_BUFFER_KB;
    warnings problems = {0};
    workload w = {0};
    recorder *r;
    etwperf_error *error = recorder_create(os_host_get(), &request, &problems, &r);
    if (!error) {
        workload_check(&w, os_host_get(), &work, &problems);
        error = problems_to_error(&problems);
    }
    if (!error)
        error = measure_workload(r, &w, &(measure_settings){0});
    warnings_free(&m->warnings);
    m->warnings = (warnings){0};
    if (r)
        warnings_copy(&m->warnings, &r->warnings);
    m->status = w.status;
    recorder_destroy(r);
    workload_free(&w);
    warnings_free(&problems);
    return error;
}

etwperf_error *machine_stat(machine *m, stat_request request, const char *const *assignments, result **out) {
    option_menu menu = {{session_options, key_options, selection_options, table_options}};
    options settings = {0};
    assert_ok(options_assign(&settings, &menu, OPTIONS("buffer-size=16")));
    assert_ok(options_assign(&settings, &menu, assignments));
    request.host = os_host_get();
    request.runs = request.runs ? request.runs : 1;
    request.workload.processes = options_list(&settings, "process");
    request.options = &settings;
    etwperf_error *error = stat_run(&etw_stat_backend, &request, out, &m->status);
    options_free(&settings);
    return error;
}

result *machine_analyse(machine *m, const analysis_kind *kind, const char *const *assignments) {
    options settings = {0};
    assert_ok(options_set_named(&settings, &(option_menu){{symbol_options}}, "symbols", stand_in_symbol_folder()));
    assert_ok(options_assign(&settings, &kind->menu, assignments));
    result *r;
    assert_ok(run_analysis(kind, &settings, WANT_TABLES, (text_list){&m->output, 1}, NULL, &r));
    options_free(&settings);
    return r;
}

double number_in(const result *r, const char *text, const char *column_name) {
    const table *t = r->tables.items[0];
    size_t wanted = table_find_column(t, column_name);
    for (size_t row = 0; wanted != NO_COLUMN && row < t->row_count; row++)
        for (size_t i = 0; i < t->columns.count; i++)
            if (table_get(t, row, i).kind == CELL_TEXT && text_equal(table_get(t, row, i).text, text))
                return cell_number(table_get(t, row, wanted));
    fail_msg("there is no row '%s', or no column '%s'", text, column_name);
    return NAN;
}

const char *warning_text(const warnings *w, const char *code) {
    for (size_t i = 0; i < w->list.count; i++)
        if (text_equal(w->list.items[i].code, code))
            return w->list.items[i].message;
    return "";
}

typedef struct {
    fixture *files;
    size_t count;
} raw_files;

static void remove_if_raw(void *context, const char *name) {
    raw_files *found = context;
    if (strstr(name, ".raw-")) {
        os_file_remove(fixture_path(found->files, name));
        found->count++;
    }
}

size_t machine_remove_raw_files(machine *m) {
    raw_files found = {m->files, 0};
    os_folder_list(m->files->folder, remove_if_raw, &found);
    return found.count;
}
