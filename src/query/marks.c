#include "query/marks.h"

#include "base/number.h"
#include "base/text.h"

/* Many Starts never get a Stop, and each Stop searches those that are open. */
enum { MAX_OPEN_STARTS = 1 << 14, ACTIVITY_AT = 64 };

typedef struct {
    guid activity; /* It is zeros if the event has none. */
    int64_t ticks;
    uint64_t operations;
    char *text; /* It may be NULL. */
    uint32_t tid;
    uint32_t thread;
} open_start;

typedef ARRAY(open_start) start_list;

typedef struct {
    guid provider;
    const process *process;
    const char *name;
} span_family;

/* Returns how long the X of X/Start or X/Stop is, or 0 for any other name. */
static size_t measure_name(const char *name, bool *is_start) {
    const char *slash = strrchr(name, '/');
    *is_start = slash && text_equal(slash, "/Start");
    return slash && (*is_start || text_equal(slash, "/Stop")) ? (size_t)(slash - name) : 0;
}

static bool peek(void *context, const etl_record *record) {
    mark_finder *f = context;
    bool is_start;
    return measure_name(event_name_of(f->catalog, record).name, &is_start);
}

static bool has_activity(const guid *activity) {
    return !guid_equal(activity, &(guid){0});
}

/* BenchmarkDotNet's spans say how many operations they ran. */
static void take_field(void *context, const event_field *field) {
    open_start *start = context;
    if (field->type == FIELD_TEXT && !start->text && (start->text = memory_zeroed(field->bytes.size + 1, 1)) != NULL &&
        field->bytes.size)
        memcpy(start->text, field->bytes.data, field->bytes.size);
    if (field->name && text_equal(field->name, "totalOperations"))
        start->operations = field->type == FIELD_UNSIGNED ? field->unsigned_value
                            : field->type == FIELD_SIGNED ? (uint64_t)MAX_OF(field->signed_value, 0)
                                                          : 0;
}

static void remove_starts(start_list *open, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        free(open->items[i].text);
    open->count -= count;
    memmove(open->items + first, open->items + first + count, (open->count - first) * sizeof *open->items);
}

static void begin_span(mark_finder *f, start_list *open, const etl_record *record, open_start *start) {
    if (open->count == MAX_OPEN_STARTS) {
        remove_starts(open, 0, MAX_OPEN_STARTS / 4);
        f->forgotten_starts += MAX_OPEN_STARTS / 4;
    }
    event_visit_fields(f->catalog, record, &(field_visitor){take_field, start});
    if (!array_push(open, *start))
        free(start->text);
}

/* Returns the latest Start with the Stop's activity, or else the latest of its thread, or else the latest. A Start of
 * another activity is never the one. */
static size_t find_start(const start_list *open, const open_start *stop) {
    bool is_of_activity = has_activity(&stop->activity);
    size_t of_thread = SIZE_MAX;
    size_t latest = SIZE_MAX;
    for (size_t i = open->count; i-- > 0 && (is_of_activity || of_thread == SIZE_MAX);) {
        const open_start *start = &open->items[i];
        if (is_of_activity && guid_equal(&start->activity, &stop->activity))
            return i;
        if (is_of_activity && has_activity(&start->activity))
            continue;
        of_thread = of_thread == SIZE_MAX && start->tid == stop->tid ? i : of_thread;
        latest = latest == SIZE_MAX ? i : latest;
    }
    return of_thread == SIZE_MAX ? latest : of_thread;
}

static void on_record(void *context, const etl_record *record) {
    mark_finder *f = context;
    bool is_start;
    const char *name = event_name_of(f->catalog, record).name;
    const dict_entry *stem = dict_put(&f->names, name, measure_name(name, &is_start));
    const thread *t =
        model_named_thread(f->model, etl_record_pid(record), etl_record_tid(record), record->cpu, record->ticks);
    span_family family = {etl_record_descriptor(record).provider, t->process, stem ? dict_key(stem) : ""};
    start_list *open = dict_put_value(&f->open_starts, &family, sizeof family);
    open_start event = {.ticks = record->ticks, .tid = t->tid, .thread = t->index};
    if (record->kind == ETL_HEADER_EVENT)
        event.activity = guid_load(record->bytes + ACTIVITY_AT);
    if (open && is_start)
        begin_span(f, open, record, &event);
    size_t found = open && !is_start ? find_start(open, &event) : SIZE_MAX;
    if (found == SIZE_MAX)
        return;
    const open_start *start = &open->items[found];
    f->on_mark(f->context, &(model_mark){family.name, start->text, start->ticks, MAX_OF(record->ticks, start->ticks),
                                         start->thread, start->operations});
    remove_starts(open, found, 1);
}

static void on_mark(void *context, const model_mark *mark) {
    const mark_finder *f = context;
    f->on_mark(f->context, mark);
}

etwperf_error *mark_finder_listen(mark_finder *f, model *m) {
    f->model = m;
    f->open_starts.value_size = sizeof(start_list);
    return model_listen(m, &(model_listener){.context = f, .on_mark = on_mark, .peek = peek, .on_record = on_record});
}

void mark_finder_warn(const mark_finder *f, warnings *w) {
    if (f->forgotten_starts)
        warnings_add(w, "spans_incomplete",
                     "more than %s spans of one name were open at once, so the oldest %s were forgotten. Spans may be "
                     "missing",
                     number_grouped(MAX_OPEN_STARTS).text, number_grouped(f->forgotten_starts).text);
}

void mark_finder_free(mark_finder *f) {
    for (size_t i = 0; i < dict_count(&f->open_starts); i++) {
        start_list *open = dict_value(dict_at(&f->open_starts, i));
        for (size_t k = 0; k < open->count; k++)
            free(open->items[k].text);
        array_free(open);
    }
    dict_free(&f->open_starts);
    dict_free(&f->names);
}
