#include "etl/recording.h"

#include "base/filetime.h"
#include "base/text.h"
#include "etl/extent.h"
#include "etl/format.h"

#include <inttypes.h>
#include <math.h>

/* The boot time is worked out from the time of day, so it moves a little when that is corrected. */
static const int64_t boot_time_slack = 5 * FILETIME_PER_SECOND;

/* A rundown session starts once the others have stopped. */
static const int64_t rundown_slack = 300 * FILETIME_PER_SECOND;

static bool is_kernel_session(const etl_logfile *header) {
    return (header->mode & (ETL_MODE_SYSTEM_LOGGER | ETL_MODE_MERGED)) ||
           text_equal_nocase(header->session_name, "NT Kernel Logger");
}

/* Consecutive files join if one ends this near to the next one's start. */
static const double join_slack_s = 0.001;

/* A session that is known to change files may take this long to do so. */
static const double change_slack_s = 1;

/* A gap is put down to missing files only if this many would fill it. */
enum { MAX_MISSING_FILES = 16 };

static const etl_session *first_file(const etl_session *session) {
    while (session->previous)
        session = session->previous;
    return session;
}

static const etl_session *last_file(const etl_session *session) {
    while (session->next)
        session = session->next;
    return session;
}

static bool ends_before(const etl_session *a, const etl_session *b, int64_t slack) {
    const etl_logfile *last = &last_file(a)->header;
    return etl_logfile_is_closed(last) && first_file(b)->header.start_time > last->end_time + slack;
}

static bool share_boot(const etl_logfile *a, const etl_logfile *b) {
    return !a->boot_time || !b->boot_time || imaxabs(a->boot_time - b->boot_time) <= boot_time_slack;
}

static bool share_clock(const etl_logfile *a, const etl_logfile *b) {
    return a->clock == b->clock && a->ticks_per_s == b->ticks_per_s;
}

const char *etl_sessions_differ(const etl_session *a, const etl_session *b, bool may_follow) {
    int64_t slack = may_follow ? rundown_slack : 0;
    if (!share_boot(&a->header, &b->header))
        return "they come from different boots or machines";
    if (ends_before(a, b, slack) || ends_before(b, a, slack))
        return "their times do not overlap";
    return share_clock(&a->header, &b->header) ? NULL : "they use different clocks";
}

/* No two sessions that run at once have the same name, but all merged files do. */
static bool may_be_one_session(const etl_logfile *a, const etl_logfile *b) {
    return text_equal(a->session_name, b->session_name) && a->mode == b->mode && !(a->mode & ETL_MODE_MERGED) &&
           share_boot(a, b) && share_clock(a, b);
}

static double seconds_of(const etl_logfile *header) {
    return (double)(header->end_time - header->start_time) / FILETIME_PER_SECOND;
}

static double seconds_between_starts(const etl_logfile *a, const etl_logfile *b) {
    return (double)(b->start_ticks - a->start_ticks) / (double)a->ticks_per_s;
}

/* It is negative if they overlap. The first must be closed. */
static double gap_between(const etl_logfile *a, const etl_logfile *b) {
    return seconds_between_starts(a, b) - seconds_of(a);
}

/* Finds the file of the same session name that started last before this one, or NULL. */
static etl_session *find_earlier(const etl_trace *trace, const etl_session *later) {
    etl_session *found = NULL;
    for (etl_session *s = trace->sessions.items; s < trace->sessions.items + trace->sessions.count; s++)
        if (may_be_one_session(&s->header, &later->header) && s->header.start_ticks < later->header.start_ticks &&
            (!found || s->header.start_ticks > found->header.start_ticks))
            found = s;
    return found;
}

/* A session that is started again under its name is another recording, and has rundowns of its own. */
static etwperf_error *goes_on_in(const etl_session *earlier, const etl_session *later, bool *out) {
    const etl_logfile *a = &earlier->header;
    const etl_logfile *b = &later->header;
    *out = false;
    if (earlier->next || !etl_logfile_is_closed(a) ||
        (etl_logfile_is_closed(b) && gap_between(a, b) + seconds_of(b) <= 0))
        return NULL;
    bool changes_files = (a->mode & ETL_MODE_NEW_FILE) != 0;
    bool has_begun = false;
    bool has_stopped = false;
    bool begins_again = false;
    etwperf_error *error = etl_has_opening_rundown(first_file(earlier), &has_begun);
    error = error ? error : etl_has_closing_rundown(earlier, &has_stopped);
    error = error ? error : etl_has_opening_rundown(later, &begins_again);
    double distance_s = fabs(gap_between(a, b));
    double longest_gap_s = fmax(change_slack_s, MAX_MISSING_FILES * fmax(seconds_of(a), seconds_of(b)));
    if (has_stopped || begins_again)
        *out = changes_files && distance_s <= (has_stopped ? join_slack_s : change_slack_s);
    else
        *out = distance_s <= join_slack_s || ((changes_files || has_begun) && distance_s <= longest_gap_s);
    return error;
}

static void link_files(etl_trace *trace, etl_session *earlier, etl_session *later) {
    double gap_s = gap_between(&earlier->header, &later->header);
    earlier->next = later;
    later->previous = earlier;
    later->follows_break = fabs(gap_s) > join_slack_s || earlier->index.is_cut;
    if (gap_s > join_slack_s)
        warnings_add(&trace->warnings, "files_gap",
                     "%s ends %.3f s before %s begins, so a file of the session may be missing. Rates over that gap "
                     "are low",
                     earlier->name, gap_s, later->name);
}

static etwperf_error *link_to_earlier(etl_trace *trace, etl_session *later) {
    etl_session *earlier = find_earlier(trace, later);
    if (!earlier)
        return NULL;
    bool goes_on = false;
    etwperf_error *error = goes_on_in(earlier, later, &goes_on);
    if (goes_on)
        link_files(trace, earlier, later);
    const etl_logfile *a = &earlier->header;
    if (!etl_logfile_is_closed(a) || gap_between(a, &later->header) < -join_slack_s)
        warnings_add(
            &trace->warnings, "files_overlap",
            "%s and %s are files of one session that overlap in time, so events may count twice or be left out",
            earlier->name, later->name);
    else if (!error && !goes_on && may_be_one_session(a, &etl_find_leader(trace)->header))
        error = error_new(ETWPERF_ERROR_INPUT,
                          "%s and %s are not parts of one recording: their times do not overlap. Read one at a time",
                          earlier->name, later->name);
    return error;
}

static int compare_starts(const void *a, const void *b) {
    return ORDER_OF((*(etl_session *const *)a)->header.start_ticks, (*(etl_session *const *)b)->header.start_ticks);
}

static etwperf_error *link_consecutive_files(etl_trace *trace) {
    etl_session **in_order = (etl_session **)memory_zeroed(trace->sessions.count, sizeof(etl_session *));
    if (!in_order)
        return error_no_memory();
    for (size_t i = 0; i < trace->sessions.count; i++)
        in_order[i] = &trace->sessions.items[i];
    qsort((void *)in_order, trace->sessions.count, sizeof(etl_session *), compare_starts);
    etwperf_error *error = NULL;
    for (size_t i = 1; !error && i < trace->sessions.count; i++)
        error = link_to_earlier(trace, in_order[i]);
    free((void *)in_order);
    return error;
}

static bool are_copies(const etl_session *a, const etl_session *b) {
    return a->header.start_ticks == b->header.start_ticks && a->header.start_time == b->header.start_time &&
           a->index.stored_bytes == b->index.stored_bytes && a->index.buffer_count == b->index.buffer_count &&
           text_equal(a->header.session_name, b->header.session_name);
}

static etwperf_error *check_one_recording(const etl_trace *trace, const etl_session *leader) {
    const etl_session *sessions = trace->sessions.items;
    for (size_t i = 0; i < trace->sessions.count; i++) {
        bool may_follow = !is_kernel_session(&leader->header) || !is_kernel_session(&sessions[i].header);
        const char *difference = etl_sessions_differ(leader, &sessions[i], may_follow);
        if (difference)
            return error_new(ETWPERF_ERROR_INPUT, "%s and %s are not parts of one recording: %s. Read one at a time",
                             leader->name, sessions[i].name, difference);
        for (size_t j = 0; j < i; j++)
            if (are_copies(&sessions[i], &sessions[j]))
                return error_new(ETWPERF_ERROR_USAGE, "%s and %s are the same trace, which would count twice",
                                 sessions[j].name, sessions[i].name);
    }
    return NULL;
}

const etl_session *etl_find_leader(const etl_trace *trace) {
    const etl_session *leader = trace->sessions.items;
    for (size_t i = 1; i < trace->sessions.count; i++) {
        const etl_session *session = &trace->sessions.items[i];
        int order = is_kernel_session(&session->header) - is_kernel_session(&leader->header);
        if (order > 0 || (order == 0 && session->index.stored_bytes > leader->index.stored_bytes))
            leader = session;
    }
    return leader;
}

/* The leader alone sets the axis: rates must divide by the time for which the kernel was recorded. */
static etwperf_error *set_time_axis(etl_trace *trace, const etl_session *leader) {
    const etl_logfile *header = &first_file(leader)->header;
    trace->header = header;
    trace->ticks_per_s = header->ticks_per_s;
    trace->start_ticks = header->start_ticks;
    trace->start_time = header->start_time;
    const etl_session *last = last_file(leader);
    trace->duration_s = seconds_between_starts(header, &last->header);
    if (!etl_logfile_is_closed(&last->header))
        return etl_extend_to_last_record(trace, last);
    trace->duration_s += seconds_of(&last->header);
    return NULL;
}

etwperf_error *etl_join_sessions(etl_trace *trace) {
    const etl_session *leader = etl_find_leader(trace);
    etwperf_error *error = link_consecutive_files(trace);
    error = error ? error : check_one_recording(trace, leader);
    return error ? error : set_time_axis(trace, leader);
}
