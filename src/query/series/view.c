#include "query/series/view.h"

#include "base/number.h"
#include "query/analysis.h"

#include <inttypes.h>

/* Keeps a bucket's number within 32 bits, and a wrong time from costing gigabytes. */
enum { MAX_BUCKETS = 1 << 22 };

enum { MAX_NAMES_SHOWN = 24 };

static etwperf_error *parse_cores(timeline_view *view, text_list items) {
    for (size_t i = 0; i < items.count; i++) {
        text_list ends = text_split(&view->book.memory, items.items[i], '-');
        uint64_t first = 0;
        uint64_t last = 0;
        const char *dash = strchr(items.items[i], '-');
        if (ends.count != (dash ? 2 : 1) || !number_parse_u64(ends.items[0], &first) ||
            !number_parse_u64(ends.items[ends.count - 1], &last) || first > last || last > UINT32_MAX)
            return error_new(ETWPERF_ERROR_USAGE, "--core: '%s' is not a core or a range of cores, as in 0,4-7",
                             items.items[i]);
        core_range range = {(uint32_t)first, (uint32_t)last, false};
        (void)array_push(&view->cores, range);
    }
    return NULL;
}

etwperf_error *view_open(timeline_view *view, series_set *set, warnings *w, const query *q, const key_list *keys) {
    *view = (timeline_view){
        .set = set,
        .warnings = w,
        .query = q,
        .keys = *keys,
        .keeps_operands = q->wants & q->kind->shapes & WANT_SERIES,
        .keeps_cores_apart = keys->bits & (KEY_BIT(KEY_CORE) | KEY_BIT(KEY_CPU)) || !(keys->bits & KEYS_OF_EVENT),
        .max_buckets = q->series.max_buckets ? MIN_OF(q->series.max_buckets, MAX_BUCKETS) : MAX_BUCKETS,
    };
    set->keeps_notes_apart = keys->bits & KEY_BIT(KEY_NOTE);
    formula_book_open(&view->book, q->table.metrics);
    return array_extend_to(&view->event_was_seen, q->series.events.count) ? parse_cores(view, q->series.cores)
                                                                          : error_no_memory();
}

bool view_wants_core(timeline_view *view, uint32_t core) {
    bool wanted = !view->cores.count;
    for (size_t i = 0; i < view->cores.count; i++)
        if (core >= view->cores.items[i].first && core <= view->cores.items[i].last)
            wanted = view->cores.items[i].was_seen = true;
    return wanted;
}

bool view_wants_pmu(timeline_view *view, wperf_owner owner) {
    return !view->cores.count || (text_equal(owner.pmu, "core") && view_wants_core(view, owner.number));
}

series_owner *view_add_owner(timeline_view *view, const char *title, const series_label *labels, size_t count) {
    arena *memory = &view->set->memory;
    series_owner *owner = arena_alloc(memory, sizeof *owner);
    series_label *copies = arena_alloc_array(memory, count + 1, sizeof *copies);
    if (!owner || !copies)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        copies[i] = labels[i];
        copies[i].column = arena_strdup(memory, labels[i].column);
        if (labels[i].value.kind == CELL_TEXT)
            copies[i].value.text = arena_strdup(memory, labels[i].value.text);
    }
    *owner = (series_owner){.title = arena_strdup(memory, title), .labels = copies, .label_count = count};
    return memory_failed() ? NULL : owner;
}

/* Finds the owner of this title on the axis, or adds it. */
static series_owner *shared_owner(timeline_view *view, const series_axis *axis, const char *title,
                                  const series_label *labels, size_t count) {
    buffer key = {0};
    buffer_append_le64(&key, (uintptr_t)axis);
    buffer_append_text(&key, title);
    view->owners.value_size = sizeof(series_owner *);
    series_owner **owner = key.failed ? NULL : (series_owner **)dict_put_value(&view->owners, key.data, key.size);
    buffer_free(&key);
    if (owner && !*owner)
        *owner = view_add_owner(view, title, labels, count);
    return owner ? *owner : NULL;
}

series_owner *view_pmu_owner(timeline_view *view, const series_axis *axis, wperf_owner owner) {
    bool is_core = text_equal(owner.pmu, "core");
    const char *title = view->keeps_cores_apart
                            ? arena_printf(&view->book.memory, "%s %" PRIu32, owner.pmu, owner.number)
                            : arena_printf(&view->book.memory, is_core ? "all %ss" : "%s", owner.pmu);
    if (!title)
        return NULL;
    series_label label = is_core ? (series_label){"core", cell_count(owner.number), KEY_NUMBER}
                                 : (series_label){"pmu", cell_text(title), KEY_TEXT};
    return shared_owner(view, axis, title, &label, view->keeps_cores_apart || !is_core);
}

series_owner *view_process_owner(timeline_view *view, const series_axis *axis, const char *name, uint32_t pid) {
    if (!selection_matches(&(process){.name = name, .pid = pid}, view->query->processes.patterns))
        return NULL;
    const series_label labels[] = {{"process", cell_text(name), KEY_FILE_NAME}, {"pid", cell_id(pid), KEY_ID}};
    if (view->keys.bits & (KEY_BIT(KEY_PROCESS) | KEY_BIT(KEY_THREAD))) {
        const char *title = arena_printf(&view->book.memory, "%s (%" PRIu32 ")", name, pid);
        return title ? shared_owner(view, axis, title, labels, 2) : NULL;
    }
    return view->keys.bits & KEY_BIT(KEY_NAME) ? shared_owner(view, axis, name, labels, 1)
                                               : shared_owner(view, axis, "all", NULL, 0);
}

etwperf_error *view_finish(timeline_view *view) {
    buffer names = {0};
    for (size_t i = 0; i < MIN_OF(dict_count(&view->names), MAX_NAMES_SHOWN + 1); i++)
        text_join(&names, ", ", i < MAX_NAMES_SHOWN ? (const char *)dict_key(dict_at(&view->names, i)) : "...");
    for (size_t i = 0; i < view->query->series.events.count && names.size; i++)
        if (!view->event_was_seen.items[i])
            warnings_add(view->warnings, "no_match", "no event or metric matches '%s'; there are %s",
                         view->query->series.events.items[i], buffer_text(&names));
    text_list cores = view->query->series.cores;
    for (size_t i = 0; i < view->cores.count; i++)
        if (!view->cores.items[i].was_seen)
            warnings_add(view->warnings, "no_match", "nothing was measured on core %s", cores.items[i]);
    etwperf_error *error = names.size ? formula_book_finish(&view->book, buffer_text(&names), view->warnings) : NULL;
    buffer_free(&names);
    return error;
}

void view_free(timeline_view *view) {
    view_settle(view);
    formula_book_free(&view->book);
    array_free(&view->event_was_seen);
    array_free(&view->cores);
    dict_free(&view->names);
    dict_free(&view->owners);
    dict_free(&view->series);
}
