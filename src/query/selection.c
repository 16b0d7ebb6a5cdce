#include "query/selection.h"

#include "base/number.h"

enum { BUSIEST_NAMED = 8 };

static bool is_idle_pattern(const char *pattern) {
    return text_equal_nocase(pattern, "Idle") || text_equal(pattern, "0");
}

bool selection_wants_idle(const process_filter *filter) {
    text_list patterns = filter->patterns;
    for (size_t i = 0; i < patterns.count; i++)
        if (is_idle_pattern(patterns.items[i]))
            return true;
    for (size_t i = 0; i < filter->threads.count; i++)
        if (text_equal(filter->threads.items[i], "0"))
            return true;
    return filter->with_idle;
}

bool selection_pattern_matches(const char *pattern, const char *name, uint64_t pid) {
    uint64_t number;
    if (number_parse_u64(pattern, &number) && number == pid)
        return true;
    if (text_equal_nocase(name, pattern) || text_matches_glob(name, pattern))
        return true;
    char stem[512];
    size_t size = strlen(name);
    if (!text_ends_with_nocase(name, ".exe") || size >= sizeof stem)
        return false;
    memcpy(stem, name, size - 4);
    stem[size - 4] = 0;
    return text_matches_glob(stem, pattern);
}

bool selection_matches(const process *p, text_list patterns) {
    for (size_t i = 0; i < patterns.count; i++)
        if (selection_pattern_matches(patterns.items[i], p->name, p->pid))
            return true;
    return !patterns.count;
}

bool selection_matches_thread(uint32_t tid, const char *name, text_list patterns) {
    for (size_t i = 0; i < patterns.count; i++) {
        uint64_t number;
        if (number_parse_u64(patterns.items[i], &number) ? number == tid && tid != ETL_NO_ID
                                                         : text_matches_glob(name, patterns.items[i]))
            return true;
    }
    return !patterns.count;
}

static etwperf_error *select_threads(selection *s) {
    s->threads = memory_zeroed(s->ids->threads.count, sizeof *s->threads);
    bool *has_thread = memory_zeroed(s->ids->processes.count, sizeof *has_thread);
    for (size_t i = 0; s->threads && has_thread && i < s->ids->threads.count; i++) {
        const thread *t = s->ids->threads.items[i];
        s->threads[i] = selection_matches_thread(t->tid, t->name, s->thread_patterns);
        has_thread[t->process->index] |= s->threads[i];
    }
    for (size_t i = 0; has_thread && i < s->ids->processes.count; i++)
        s->choices[i].is_selected &= has_thread[i];
    free(has_thread);
    return memory_check();
}

/* A child nearly always comes after its parent, so this takes two rounds. */
static void select_children(selection *s) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < s->ids->processes.count; i++) {
            const process *parent = s->ids->processes.items[i]->parent;
            if (parent && parent->pid && s->choices[parent->index].is_selected && !s->choices[i].is_selected)
                has_grown = s->choices[i].is_selected = true;
        }
    }
}

etwperf_error *selection_init(selection *s, const identities *ids, const process_filter *filter) {
    *s = (selection){.ids = ids, .patterns = filter->patterns, .thread_patterns = filter->threads};
    s->choices = memory_zeroed(ids->processes.count, sizeof *s->choices);
    if (!s->choices)
        return error_no_memory();
    for (size_t i = 0; i < ids->processes.count; i++)
        s->choices[i].is_selected = selection_matches(ids->processes.items[i], s->patterns);
    s->choices[ids->idle_process->index].is_selected = selection_wants_idle(filter);
    if (filter->with_children)
        select_children(s);
    return filter->threads.count ? select_threads(s) : NULL;
}

static void append_busiest(const selection *s, buffer *out) {
    dict weights = {.value_size = sizeof(double)};
    for (size_t i = 0; i < s->ids->processes.count; i++) {
        const process *p = s->ids->processes.items[i];
        double *weight = p->pid && s->choices[i].weight > 0 ? dict_put_value(&weights, p->name, strlen(p->name)) : NULL;
        if (weight)
            *weight += s->choices[i].weight;
    }
    for (size_t named = 0; named < BUSIEST_NAMED && named < dict_count(&weights); named++) {
        dict_entry *busiest = dict_at(&weights, 0);
        for (size_t i = 1; i < dict_count(&weights); i++)
            if (*(double *)dict_value(dict_at(&weights, i)) > *(double *)dict_value(busiest))
                busiest = dict_at(&weights, i);
        buffer_printf(out, "%s%s", named ? ", " : ". The busiest are ", (const char *)dict_key(busiest));
        *(double *)dict_value(busiest) = -1;
    }
    dict_free(&weights);
}

/* Returns whether it warned. */
static bool warn_of_threads(const selection *s, warnings *w) {
    buffer unmatched = {0};
    for (size_t i = 0; i < s->thread_patterns.count; i++) {
        bool is_matched = false;
        for (size_t index = 0; !is_matched && index < s->ids->threads.count; index++) {
            const thread *t = s->ids->threads.items[index];
            is_matched = selection_matches_thread(t->tid, t->name, (text_list){&s->thread_patterns.items[i], 1});
        }
        if (!is_matched)
            text_join(&unmatched, "', '", s->thread_patterns.items[i]);
    }
    bool has_warned = unmatched.size || (s->thread_patterns.count && !s->has_admitted);
    if (unmatched.size)
        warnings_add(w, "no_match", "no thread matches '%s'; --by thread or `etwperf info --table threads` lists them",
                     buffer_text(&unmatched));
    else if (has_warned)
        warnings_add(w, "no_match", "the selected threads have no such events here");
    buffer_free(&unmatched);
    return has_warned;
}

void selection_warn(const selection *s, warnings *w) {
    bool has_warned = warn_of_threads(s, w);
    buffer unmatched = {0};
    for (size_t i = 0; i < s->patterns.count; i++) {
        bool is_matched = false;
        for (size_t index = 0; !is_matched && index < s->ids->processes.count; index++)
            is_matched = selection_matches(s->ids->processes.items[index], (text_list){&s->patterns.items[i], 1});
        if (!is_matched)
            text_join(&unmatched, "', '", s->patterns.items[i]);
    }
    if (unmatched.size || (s->patterns.count && !s->has_admitted && !has_warned)) {
        buffer busiest = {0};
        append_busiest(s, &busiest);
        if (unmatched.size)
            warnings_add(w, "no_match", "no process matches '%s'%s", buffer_text(&unmatched), buffer_text(&busiest));
        else
            warnings_add(w, "no_match", "the selected processes have no such events here%s", buffer_text(&busiest));
        buffer_free(&busiest);
    }
    buffer_free(&unmatched);
}

void selection_free(selection *s) {
    free(s->choices);
    free(s->threads);
    *s = (selection){0};
}
