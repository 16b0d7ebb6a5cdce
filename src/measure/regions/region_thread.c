#include "measure/regions/region_thread.h"

#include "os/thread_slot.h"

static void detach(region_thread *t) {
    if (t->method && t->method->detach)
        t->method->detach(t->counters);
    free(t->counters);
    t->counters = NULL;
    t->method = NULL;
}

static void destroy(region_thread *t) {
    detach(t);
    dict_free(&t->regions);
    os_mutex_destroy(t->lock);
    free(t);
}

static void on_thread_exit(void *first) {
    for (region_thread *t = first, *next; t; t = next) {
        next = t->next_of_thread;
        os_mutex_lock(t->lock);
        detach(t);
        t->has_exited = true;
        bool is_held = t->set != NULL;
        os_mutex_unlock(t->lock);
        if (!is_held)
            destroy(t);
    }
}

etwperf_error *region_threads_prepare(void) {
    return os_thread_slot_prepare(on_thread_exit)
               ? NULL
               : error_new(ETWPERF_ERROR_SYSTEM, "the process has no thread-local storage left");
}

region_thread *region_thread_find(const void *set) {
    region_thread *previous = NULL;
    for (region_thread *t = os_thread_slot_get(), *next; t; t = next) {
        next = t->next_of_thread;
        os_mutex_lock(t->lock);
        const void *holder = t->set;
        if (holder && holder == set)
            return t;
        os_mutex_unlock(t->lock);
        if (holder) {
            previous = t;
            continue;
        }
        if (previous)
            previous->next_of_thread = next;
        else
            os_thread_slot_set(next);
        destroy(t);
    }
    return NULL;
}

region_thread *region_thread_create(const void *set) {
    region_thread *t = memory_zeroed(1, sizeof *t);
    if (!t)
        return NULL;
    t->set = set;
    t->regions.value_size = sizeof(thread_region);
    t->next_of_thread = os_thread_slot_get();
    t->lock = os_mutex_create();
    if (t->lock && os_thread_slot_set(t))
        return t;
    destroy(t);
    return NULL;
}

void region_thread_release(region_thread *t) {
    if (t->method && !t->method->detaches_on_own_thread)
        detach(t);
    dict_free(&t->regions);
    t->set = NULL;
    bool has_exited = t->has_exited;
    os_mutex_unlock(t->lock);
    if (has_exited)
        destroy(t);
}
