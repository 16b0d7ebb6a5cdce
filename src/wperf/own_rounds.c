#include "wperf/own_rounds.h"

#include "base/filetime.h"
#include "base/utf.h"

static const char *intern_bytes(own_rounds *o, byte_span bytes) {
    buffer_truncate(&o->text, 0);
    utf8_append_bytes(&o->text, bytes);
    return dict_intern(o->strings, buffer_text(&o->text));
}

void own_rounds_add(own_rounds *o, const own_reading *reading) {
    own_count added = {reading->start_time, reading->end_time, o->counts.count,
                       .count = {.index = WPERF_NO_INDEX, .value = reading->count}};
    added.count.owner = (wperf_owner){intern_bytes(o, reading->process), reading->pid};
    added.count.name = intern_bytes(o, reading->name);
    added.count.note = dict_intern(o->strings, "");
    (void)array_push(&o->counts, added);
}

static int compare_spans(const own_count *x, const own_count *y) {
    return x->start_time != y->start_time ? ORDER_OF(x->start_time, y->start_time) : ORDER_OF(x->end_time, y->end_time);
}

static int by_span_and_process(const void *a, const void *b) {
    const own_count *x = a;
    const own_count *y = b;
    int order = compare_spans(x, y);
    if (!order)
        order = ORDER_OF(x->count.owner.number, y->count.owner.number);
    if (!order)
        order = strcmp(x->count.owner.pmu, y->count.owner.pmu);
    return order ? order : ORDER_OF(x->arrival, y->arrival);
}

static double seconds_between(uint64_t from, uint64_t to) {
    return (to >= from ? (double)(to - from) : -(double)(from - to)) / FILETIME_PER_SECOND;
}

void own_rounds_finish(own_rounds *o) {
    array_sort(&o->counts, by_span_and_process);
    wperf_round round = {0};
    for (size_t i = 0; i < o->counts.count; i++) {
        const own_count *item = &o->counts.items[i];
        (void)array_push(&round.counts, item->count);
        if (i + 1 < o->counts.count && compare_spans(item, item + 1) == 0)
            continue;
        round.length_s = seconds_between(item->start_time, item->end_time);
        o->sink.take(o->sink.context, &round, seconds_between((uint64_t)o->trace_start_time, item->start_time));
        round.counts.count = 0;
    }
    array_free(&round.counts);
}

void own_rounds_free(own_rounds *o) {
    array_free(&o->counts);
    buffer_free(&o->text);
}
