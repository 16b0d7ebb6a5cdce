#include "query/window.h"

#include "base/number.h"

#include <math.h>

etwperf_error *window_check(const options *o) {
    if (options_real(o, "to", INFINITY) > options_real(o, "from", 0))
        return NULL;
    return error_new(ETWPERF_ERROR_USAGE, "--to %s must be later than --from %s", options_text(o, "to", ""),
                     options_text(o, "from", "0"));
}

time_window window_of(const etl_trace *trace, const options *o, warnings *w) {
    double from_s = options_real(o, "from", 0);
    double to_s = options_real(o, "to", INFINITY);
    if (from_s > 0 && from_s >= trace->duration_s) {
        buffer duration = {0};
        number_append_fixed(&duration, trace->duration_s, 3);
        warnings_add(w, "no_match", "--from %s is past the end of the trace, which lasts %s s",
                     options_text(o, "from", ""), buffer_text(&duration));
        buffer_free(&duration);
    }
    return (time_window){.from_ticks = from_s > 0 ? etl_trace_ticks(trace, from_s) : INT64_MIN,
                         .to_ticks = isinf(to_s) ? INT64_MAX : etl_trace_ticks(trace, to_s),
                         .from_s = fmin(from_s, trace->duration_s),
                         .to_s = fmin(to_s, trace->duration_s)};
}
