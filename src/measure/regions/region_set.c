#include "measure/regions/region_set.h"

#include "base/number.h"
#include "measure/regions/region_thread.h"

enum { EMPTY_CALLS = 200 };

/* Locks are taken in this order: `lock`, a thread's, `names_lock`. */
struct etwperf_regions {
    const os_host *host;
    size_t measure_count;
    double opened_s;

    os_mutex *lock;
    region_choice choice;
    bool is_finished;
    ARRAY(region_thread *) threads;
    uint64_t unfinished_calls;
    uint32_t first_unfinished; /* This is the number of that call's region. */

    os_mutex *names_lock;
    dict names;             /* An entry's index is the region's number. */
    region_tallies tallies; /* Each name has one, which sums the calls of the threads that have been collected. */
    uint64_t misuses;
    const char *first_misuse;
};

/* Benchmarks tend not to look at what each call returns, so the result tells of it too. */
static etwperf_error *count_failure(region_set *set, etwperf_error *error) {
    os_mutex_lock(set->names_lock);
    if (!set->misuses++)
        set->first_misuse = arena_strdup(&set->names.memory, error->message);
    os_mutex_unlock(set->names_lock);
    return error;
}

static etwperf_error *finished_already(void) {
    return error_new(ETWPERF_ERROR_USAGE, "these regions have been finished already");
}

/* Adds a thread's calls to the set's, and lets go of it. The caller holds both their locks. This allocates nothing, so
 * no call is lost for lack of memory. */
static void collect(region_set *set, region_thread *t) {
    os_mutex_lock(set->names_lock);
    for (size_t i = 0; i < dict_count(&t->regions); i++) {
        const thread_region *region = dict_value(dict_at(&t->regions, i));
        tally_merge(&set->tallies.items[region->number], &region->tally);
    }
    os_mutex_unlock(set->names_lock);
    if (t->depth && !set->unfinished_calls)
        set->first_unfinished = ((const thread_region *)dict_value(t->open[t->depth - 1].region))->number;
    set->unfinished_calls += t->depth;
    region_thread_release(t);
}

static void collect_threads(region_set *set, bool only_exited) {
    size_t kept = 0;
    for (size_t i = 0; i < set->threads.count; i++) {
        region_thread *t = set->threads.items[i];
        os_mutex_lock(t->lock);
        if (t->has_exited || !only_exited) {
            collect(set, t);
        } else {
            os_mutex_unlock(t->lock);
            set->threads.items[kept++] = t;
        }
    }
    set->threads.count = kept;
}

/* A thread that cannot have counters still gets its times. */
static void attach_counters(region_set *set, region_thread *t) {
    const region_method *method = set->choice.method;
    if (!method)
        return;
    t->counters = memory_zeroed(1, method->thread_size);
    etwperf_error *error = t->counters ? method->attach(set->choice.state, t->counters) : error_no_memory();
    t->method = error ? NULL : method;
    problems_add_error(&set->choice.plan.warnings, "not_counted", error_wrap(error, "some calls are only timed"));
}

/* Creates the calling thread's part and returns it locked. On failure it returns NULL and sets `*error`. This is the
 * first begin's slow path, and is a memory run of its own so that begin and end need none. */
static NEVER_INLINE region_thread *join(region_set *set, etwperf_error **error) {
    memory_run run = memory_run_begin();
    os_mutex_lock(set->lock);
    collect_threads(set, true);
    region_thread *t = set->is_finished ? NULL : region_thread_create(set);
    if (t) {
        attach_counters(set, t);
        os_mutex_lock(t->lock);
    }
    if (t && (memory_failed() || !array_push(&set->threads, t))) {
        region_thread_release(t);
        t = NULL;
    }
    *error = memory_run_end(run, t ? NULL : set->is_finished ? finished_already() : error_no_memory());
    os_mutex_unlock(set->lock);
    return t;
}

static NEVER_INLINE dict_entry *add_region(region_set *set, region_thread *t, const char *name) {
    os_mutex_lock(set->names_lock);
    bool has_tally = array_extend_to(&set->tallies, dict_count(&set->names) + 1);
    const dict_entry *shared = has_tally ? dict_put(&set->names, name, strlen(name)) : NULL;
    set->tallies.count = dict_count(&set->names); /* The name may have been there already. */
    os_mutex_unlock(set->names_lock);
    dict_entry *own = shared ? dict_put(&t->regions, name, strlen(name)) : NULL;
    if (own)
        ((thread_region *)dict_value(own))->number = shared->index;
    return own;
}

static etwperf_error *begin_on(region_set *set, region_thread *t, const char *name) {
    if (t->depth == MAX_REGION_DEPTH) {
        t->refused_depth++;
        return error_new(ETWPERF_ERROR_USAGE, "cannot begin '%s' inside %d open regions; is an end missing?", name,
                         MAX_REGION_DEPTH);
    }
    dict_entry *region = dict_find(&t->regions, name, strlen(name));
    if (!region && (region = add_region(set, t, name)) == NULL)
        return error_no_memory();
    open_region *call = &t->open[t->depth];
    call->region = region;
    /* The clock is read after the counters here, and before them at the end, since reading it costs far less. */
    if (t->method)
        t->method->begin(t->counters, t->depth);
    t->depth++;
    call->started_s = set->host->now_s();
    return NULL;
}

static etwperf_error *end_on(const region_set *set, region_thread *t, const char *name, uint64_t operations) {
    double now_s = set->host->now_s();
    if (t->refused_depth) {
        t->refused_depth--;
        return error_new(ETWPERF_ERROR_USAGE, "cannot end '%s': it was too deep to begin", name);
    }
    if (!t->depth)
        return error_new(ETWPERF_ERROR_USAGE, "cannot end '%s': this thread has not begun it", name);
    const open_region *call = &t->open[t->depth - 1];
    if (!text_equal(dict_key(call->region), name))
        return error_new(ETWPERF_ERROR_USAGE, "cannot end '%s': this thread's innermost open region is '%s'", name,
                         (const char *)dict_key(call->region));
    thread_region *region = dict_value(call->region);
    call_amount amounts[MAX_MEASURES];
    memset(amounts, 0, set->measure_count * sizeof *amounts);
    t->depth--;
    if (t->method)
        t->method->end(t->counters, t->depth, region->number, operations, amounts);
    amounts[MEASURE_TIME] = (call_amount){(uint64_t)(MAX_OF(now_s - call->started_s, 0) * 1e9 + 0.5), 1};
    tally_add_call(&region->tally, amounts, set->measure_count, operations);
    return NULL;
}

static etwperf_error *mark(region_set *set, const char *name, bool is_end, uint64_t operations) {
    etwperf_error *error = NULL;
    region_thread *t = region_thread_find(set);
    if (t || (t = join(set, &error)) != NULL) {
        error = is_end ? end_on(set, t, name, operations) : begin_on(set, t, name);
        os_mutex_unlock(t->lock);
    }
    return error ? count_failure(set, error) : NULL;
}

static etwperf_error *lacks_name(region_set *set) {
    return count_failure(set, error_new(ETWPERF_ERROR_USAGE, "a region needs a name"));
}

etwperf_error *region_set_begin(region_set *set, const char *name) {
    return name && *name ? mark(set, name, false, 0) : lacks_name(set);
}

etwperf_error *region_set_end(region_set *set, const char *name, uint64_t operations) {
    return name && *name ? mark(set, name, true, operations) : lacks_name(set);
}

/* Times the empty region, which comes first and so has the number EMPTY_REGION. No user can give its name, "". */
static etwperf_error *measure_overhead(region_set *set) {
    etwperf_error *error = NULL;
    for (int i = 0; !error && i < EMPTY_CALLS; i++) {
        error = mark(set, "", false, 0);
        if (!error)
            error = mark(set, "", true, 1);
    }
    return error;
}

etwperf_error *region_set_open(const os_host *host, const char *counters, const char *const *assignments,
                               region_set **out) {
    *out = NULL;
    etwperf_error *error = region_threads_prepare();
    if (error)
        return error;
    region_thread_find(NULL); /* An earlier set may have left profiling on for this thread to turn off. */
    region_set *set = memory_zeroed(1, sizeof *set);
    if (!set)
        return error_no_memory();
    set->host = host;
    set->lock = os_mutex_create();
    set->names_lock = os_mutex_create();
    error = set->lock && set->names_lock ? region_choice_start(&set->choice, host, counters, assignments)
                                         : error_no_memory();
    set->measure_count = set->choice.plan.count;
    if (!error)
        error = measure_overhead(set);
    error = error ? error : memory_check();
    set->opened_s = host->now_s();
    if (error)
        region_set_destroy(set);
    else
        *out = set;
    return error;
}

static void warn_of_misuse(region_set *set) {
    warnings *w = &set->choice.plan.warnings;
    if (set->unfinished_calls)
        warnings_add(w, "region_unfinished", "left out: %s that never ended, such as one of '%s'",
                     number_of(set->unfinished_calls, "call", NULL).text,
                     (const char *)dict_key(dict_at(&set->names, set->first_unfinished)));
    if (set->misuses)
        warnings_add(w, "region_misuse", "%s failed, the first with: %s",
                     number_of(set->misuses, "begin or end", "begins or ends").text,
                     set->first_misuse ? set->first_misuse : error_no_memory()->message);
}

/* If the counts cannot be had after all, the times remain. */
static const char *finish_method(region_set *set) {
    region_choice *choice = &set->choice;
    const region_method *method = choice->method;
    etwperf_error *error =
        method && method->finish ? method->finish(choice->state, &choice->plan, &set->tallies) : NULL;
    if (error) {
        method = NULL;
        memset(choice->plan.is_counted + 1, 0, sizeof choice->plan.is_counted - 1);
    }
    problems_add_error(&choice->plan.warnings, "times_only", error_wrap(error, "the regions are only timed"));
    return method ? method->name : NULL;
}

static etwperf_error *finish(region_set *set, result **out) {
    double duration_s = set->host->now_s() - set->opened_s;
    collect_threads(set, false);
    os_mutex_lock(set->names_lock);
    const char *method = finish_method(set);
    warn_of_misuse(set);
    result *r = region_report(&(region_findings){&set->choice.plan, method, &set->names, &set->tallies, duration_s});
    os_mutex_unlock(set->names_lock);
    region_choice_stop(&set->choice);
    if (memory_failed())
        result_destroy(r);
    else
        *out = r;
    return memory_check();
}

etwperf_error *region_set_finish(region_set *set, result **out) {
    os_mutex_lock(set->lock);
    etwperf_error *error = set->is_finished ? finished_already() : finish(set, out);
    set->is_finished = true;
    os_mutex_unlock(set->lock);
    region_thread_find(NULL);
    return error;
}

void region_set_destroy(region_set *set) {
    if (!set)
        return;
    collect_threads(set, false);
    region_thread_find(NULL);
    region_choice_free(&set->choice);
    array_free(&set->threads);
    array_free(&set->tallies);
    dict_free(&set->names);
    os_mutex_destroy(set->lock);
    os_mutex_destroy(set->names_lock);
    free(set);
}
