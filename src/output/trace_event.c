/* Trace Event JSON, for Perfetto. JSON cannot fill its scheduler tracks, so the CPUs are the threads of a made-up
 * process. */
#include "base/json.h"
#include "base/number.h"
#include "output/format.h"
#include "result/schedule_rows.h"

static void append_microseconds(buffer *out, uint64_t ns) {
    number_append_u64(out, ns / 1000);
    unsigned rest = (unsigned)(ns % 1000);
    if (rest) {
        const char decimals[] = {'.', hex_digit(rest / 100), hex_digit(rest / 10 % 10), hex_digit(rest % 10)};
        buffer_append(out, decimals, sizeof decimals);
    }
}

static void begin_event(buffer *out, const char *phase, const char *name) {
    buffer_append_text(out, ",\n{\"ph\":\"");
    buffer_append_text(out, phase);
    buffer_append_text(out, "\",\"name\":");
    json_append_text(out, name);
    buffer_append_text(out, ",\"pid\":1");
}

/* Perfetto keeps id 0 for the idle task, and 1 is the process's own. */
static void append_lane(buffer *out, uint64_t cpu) {
    buffer_append_text(out, ",\"tid\":");
    number_append_u64(out, 2 * cpu + 3);
}

static void append_time(buffer *out, uint64_t ns) {
    buffer_append_text(out, ",\"ts\":");
    append_microseconds(out, ns);
}

static void end_with_details(buffer *out, const table *heading, const cell *cells) {
    buffer_append_text(out, ",\"args\":{");
    const char *separator = "";
    for (size_t i = SCHEDULE_DETAILS; i < heading->columns.count; i++) {
        if (cells[i].kind == CELL_NULL)
            continue;
        buffer_append_text(out, separator);
        separator = ",";
        json_append_text(out, heading->columns.items[i].name);
        buffer_append_u8(out, ':');
        json_append_cell(out, cells[i]);
    }
    buffer_append_text(out, "}}");
}

static void begin_slice(buffer *out, const char *name, uint64_t cpu, uint64_t start_ns, uint64_t length_ns) {
    begin_event(out, "X", name);
    append_lane(out, cpu);
    append_time(out, start_ns);
    buffer_append_text(out, ",\"dur\":");
    append_microseconds(out, length_ns);
}

static void append_arrow_end(buffer *out, bool is_head, uint64_t cpu, uint64_t ns, size_t id) {
    begin_event(out, is_head ? "f" : "s", "wakes");
    append_lane(out, cpu);
    append_time(out, ns);
    buffer_append_text(out, ",\"cat\":\"waker\",\"id\":");
    number_append_u64(out, id);
    buffer_append_text(out, is_head ? ",\"bp\":\"e\"}" : "}");
}

static void begin_rows(const row_writer *w) {
    buffer_append_text(w->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                               "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"CPUs\"}}");
}

static void write_row(const row_writer *w, const cell *cells) {
    buffer *out = w->out;
    const char *name = cells[SCHEDULE_NAME].text;
    uint64_t cpu = cells[SCHEDULE_CPU].count;
    uint64_t start_ns = cells[SCHEDULE_START].count;
    uint64_t end_ns = cells[SCHEDULE_END].count;
    switch ((schedule_row_kind)cells[SCHEDULE_KIND].count) {
    case SCHEDULE_LANE:
        begin_event(out, "M", "thread_name");
        append_lane(out, cpu);
        buffer_append_text(out, ",\"args\":{\"name\":");
        json_append_text(out, name);
        buffer_append_text(out, "}}");
        break;
    case SCHEDULE_SLICE:
        begin_slice(out, name, cpu, start_ns, end_ns - start_ns);
        buffer_append_text(out, ",\"cat\":\"sched\"");
        end_with_details(out, w->heading, cells);
        break;
    case SCHEDULE_ARROW:
        /* An arrow must start in a slice, and the waker's own may be left out or, for a DPC, be idle time. */
        begin_slice(out, name, cells[SCHEDULE_SOURCE_CPU].count, start_ns, 0);
        buffer_append_text(out, ",\"cat\":\"ready\"");
        end_with_details(out, w->heading, cells);
        append_arrow_end(out, false, cells[SCHEDULE_SOURCE_CPU].count, start_ns, w->row_count + 1);
        append_arrow_end(out, true, cpu, end_ns, w->row_count + 1);
        break;
    case SCHEDULE_LEVEL:
        begin_event(out, "C", name);
        append_time(out, start_ns);
        end_with_details(out, w->heading, cells);
        break;
    }
}

static void end_rows(const warnings *w, buffer *out) {
    buffer_append_text(out, "\n],\"metadata\":{\"generator\":\"etwperf " ETWPERF_VERSION "\"");
    json_append_warnings(out, w);
    buffer_append_text(out, "}}\n");
}

const output_format trace_event_format = {
    .name = "trace-event",
    .extensions = {".trace.json"},
    .begin_rows = begin_rows,
    .write_row = write_row,
    .end_rows = end_rows,
};
