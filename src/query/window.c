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
