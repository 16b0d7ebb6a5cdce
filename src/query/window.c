#include "query/window.h"

#include <math.h>

time_window window_of(const etl_trace *trace, double from_s, double to_s, warnings *w) {
    to_s = to_s > 0 ? to_s : INFINITY;
    if (from_s > 0 && from_s >= trace->duration_s)
        warnings_add(w, "no_match", "--from %g is past the end of the trace, which lasts %.3f s", from_s,
                     trace->duration_s);
    return (time_window){.from_ticks = from_s > 0 ? etl_trace_ticks(trace, from_s) : INT64_MIN,
                         .to_ticks = isinf(to_s) ? INT64_MAX : etl_trace_ticks(trace, to_s),
                         .from_s = fmin(from_s, trace->duration_s),
                         .to_s = fmin(to_s, trace->duration_s)};
}

static int64_t length_up_to_end_of(const window_part *part) {
    return part->earlier_ticks + (part->span.to_ticks - part->span.from_ticks);
}

void window_keep_spans(time_window *window, const etl_trace *trace, const time_span *spans, size_t count,
                       arena *memory) {
    window_part *parts = arena_alloc_array(memory, count + 1, sizeof *parts);
    size_t kept = 0;
    for (size_t i = 0; parts && i < count; i++) {
        /* A UI delay can reach back to before the trace, where nothing was measured. */
        time_span span = {MAX_OF(spans[i].from_ticks, MAX_OF(window->from_ticks, trace->start_ticks)),
                          MIN_OF(spans[i].to_ticks, window->to_ticks)};
        window_part *last = kept ? &parts[kept - 1] : NULL;
        if (span.from_ticks >= span.to_ticks)
            continue;
        if (last && span.from_ticks <= last->span.to_ticks)
            last->span.to_ticks = MAX_OF(last->span.to_ticks, span.to_ticks);
        else
            parts[kept++] = (window_part){span, last ? length_up_to_end_of(last) : 0};
    }
    if (!kept) {
        *window = (time_window){.from_ticks = trace->start_ticks, .to_ticks = trace->start_ticks};
        return;
    }
    int64_t from = parts[0].span.from_ticks;
    int64_t to = parts[kept - 1].span.to_ticks;
    double skipped_s = (double)(to - from - length_up_to_end_of(&parts[kept - 1])) / (double)trace->ticks_per_s;
    *window =
        (time_window){from, to, etl_trace_seconds(trace, from), etl_trace_seconds(trace, to), parts, kept, skipped_s};
}

/* `ticks` is before the window's end. */
static const window_part *find_part(const time_window *window, int64_t ticks) {
    size_t low = 0;
    for (size_t high = window->span_count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (window->spans[middle].span.to_ticks > ticks)
            high = middle;
        else
            low = middle + 1;
    }
    return &window->spans[low];
}

time_span window_part_after(const time_window *window, int64_t ticks) {
    if (ticks >= window->to_ticks || window->from_ticks >= window->to_ticks)
        return (time_span){INT64_MAX, INT64_MAX};
    if (!window->spans)
        return (time_span){window->from_ticks, window->to_ticks};
    time_span span = find_part(window, ticks)->span;
    return (time_span){MAX_OF(span.from_ticks, window->from_ticks), MIN_OF(span.to_ticks, window->to_ticks)};
}

static int64_t length_before(const time_window *window, int64_t ticks) {
    const window_part *part = find_part(window, ticks - 1);
    return part->earlier_ticks + MAX_OF(ticks - part->span.from_ticks, 0);
}

int64_t window_overlap_of_spans(const time_window *window, int64_t from_ticks, int64_t to_ticks) {
    return length_before(window, to_ticks) - length_before(window, from_ticks);
}
