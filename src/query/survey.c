#include "query/survey.h"

#include "base/choices.h"
#include "query/marks.h"

enum { MAX_NAMES_LISTED = 20 };

/* The analyses' own pass warns of any damage. Nothing here listens to switches, so the pass never starts again. */
static etwperf_error *run_quietly(model *m) {
    warnings ignored = {0};
    bool must_restart;
    etwperf_error *error = model_run(m, &ignored, &must_restart);
    warnings_free(&ignored);
    return error;
}

static bool learn(void *context, const etl_record *record) {
    error_free(event_catalog_learn(context, record));
    return false;
}

etwperf_error *survey_catalog(trace_survey *s, event_catalog **out) {
    *out = s->catalog;
    if (*out)
        return NULL;
    model *m = NULL;
    event_catalog *catalog = NULL;
    etwperf_error *error = event_catalog_create(&catalog);
    error = error ? error : model_create(s->trace, &m);
    error = error ? error : model_listen(m, &(model_listener){.context = catalog, .peek = learn});
    error = error ? error : run_quietly(m);
    model_destroy(m);
    if (error) {
        event_catalog_destroy(catalog);
        return error;
    }
    event_catalog_set_clock(catalog, s->trace->start_ticks, s->trace->ticks_per_s);
    *out = s->catalog = catalog;
    return NULL;
}

typedef struct {
    named_spans *spans;
    dict names; /* From each span's name to whether it matches. */
} span_search;

static void take_span(void *context, const model_mark *mark) {
    span_search *search = context;
    size_t known = dict_count(&search->names);
    bool *matches = mark->end_ticks == NO_TICKS ? NULL : dict_put_value(&search->names, mark->name, strlen(mark->name));
    if (matches && dict_count(&search->names) > known)
        *matches = text_matches_glob(mark->name, search->spans->pattern);
    found_span found = {{mark->start_ticks, mark->end_ticks}, mark->operations, .thread = mark->thread};
    if (matches && *matches)
        (void)array_push(&search->spans->found, found);
}

static etwperf_error *explain_no_span(const trace_survey *s, const span_search *search) {
    if (!dict_count(&search->names))
        return error_new(ETWPERF_ERROR_NO_DATA,
                         "%s has no spans for --during. A program makes one with the events NAME/Start and NAME/Stop; "
                         "record them with: etwperf record --provider PROVIDER",
                         s->trace->name);
    choice_list known = {.nearest.typed = search->spans->pattern};
    for (size_t i = 0; i < dict_count(&search->names) && i < MAX_NAMES_LISTED; i++)
        choices_offer(&known, dict_key(dict_at(&search->names, i)));
    return choices_explain(
        &known, dict_count(&search->names) > MAX_NAMES_LISTED ? "first that `etwperf marks` lists" : "spans",
        error_new(ETWPERF_ERROR_NO_DATA, "%s has no span '%s'", s->trace->name, search->spans->pattern));
}

static int compare_starts(const void *left, const void *right) {
    return ORDER_OF(((const found_span *)left)->span.from_ticks, ((const found_span *)right)->span.from_ticks);
}

static void name_processes(trace_survey *s, named_spans *spans, const model *m) {
    const process *last = NULL;
    for (size_t i = 0; i < spans->found.count; i++) {
        found_span *found = &spans->found.items[i];
        const process *p = model_thread(m, found->thread)->process;
        found->pid = p->pid;
        found->process = p == last ? found[-1].process : arena_strdup(&s->memory, p->name);
        last = p;
    }
}

static etwperf_error *find_spans(trace_survey *s, named_spans *spans) {
    span_search search = {spans, {.value_size = sizeof(bool)}};
    mark_finder finder = {.on_mark = take_span, .context = &search};
    model *m = NULL;
    etwperf_error *error = survey_catalog(s, &finder.catalog);
    error = error ? error : model_create(s->trace, &m);
    error = error ? error : mark_finder_listen(&finder, m);
    error = error ? error : run_quietly(m);
    if (!error && !spans->found.count)
        error = explain_no_span(s, &search);
    if (!error) {
        array_sort(&spans->found, compare_starts);
        name_processes(s, spans, m);
        for (size_t i = 0; i < spans->found.count; i++)
            (void)array_push(&spans->times, spans->found.items[i].span);
        mark_finder_warn(&finder, &spans->warnings);
    }
    model_destroy(m);
    mark_finder_free(&finder);
    dict_free(&search.names);
    return error ? error : memory_check();
}

etwperf_error *survey_spans(trace_survey *s, const char *pattern, const named_spans **out) {
    for (*out = s->spans; *out; *out = (*out)->next)
        if (text_equal((*out)->pattern, pattern) && (*out)->times.count)
            return NULL;
    named_spans *spans = arena_alloc(&s->memory, sizeof *spans);
    if (!spans)
        return error_no_memory();
    *spans = (named_spans){.next = s->spans, .pattern = pattern};
    *out = s->spans = spans;
    return find_spans(s, spans);
}

void survey_free(trace_survey *s) {
    for (named_spans *spans = s->spans; spans; spans = spans->next) {
        array_free(&spans->found);
        array_free(&spans->times);
        warnings_free(&spans->warnings);
    }
    event_catalog_destroy(s->catalog);
    arena_free(&s->memory);
}
