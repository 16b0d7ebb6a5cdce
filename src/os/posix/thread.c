#include "os/thread.h"

#include "base/memory.h"

#include "os/posix/errno_error.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* musl and macOS give a thread a far smaller stack by default. */
enum { STACK_SIZE = 8 << 20 };

struct os_thread {
    pthread_t handle;
    void (*run)(void *context);
    void *context;
};

struct os_mutex {
    pthread_mutex_t handle;
};

struct os_condition {
    pthread_cond_t handle;
};

unsigned os_core_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

static void *enter_thread(void *context) {
    os_thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

static int create_thread(os_thread *thread) {
    pthread_attr_t attributes;
    int cause = pthread_attr_init(&attributes);
    if (cause)
        return cause;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    cause = pthread_create(&thread->handle, &attributes, enter_thread, thread);
    pthread_attr_destroy(&attributes);
    return cause;
}

etwperf_error *os_thread_start(void (*run)(void *context), void *context, os_thread **out) {
    *out = NULL;
    os_thread *thread = memory_alloc(sizeof *thread);
    if (!thread)
        return error_no_memory();
    *thread = (os_thread){.run = run, .context = context};
    int cause = create_thread(thread);
    if (cause) {
        free(thread);
        return error_wrap(error_from_errno(cause), "cannot start a thread");
    }
    *out = thread;
    return NULL;
}

void os_thread_join(os_thread *thread) {
    if (thread)
        pthread_join(thread->handle, NULL);
    free(thread);
}

os_mutex *os_mutex_create(void) {
    os_mutex *mutex = memory_alloc(sizeof *mutex);
    if (mutex && pthread_mutex_init(&mutex->handle, NULL) == 0)
        return mutex;
    free(mutex);
    return NULL;
}

void os_mutex_lock(os_mutex *mutex) {
    pthread_mutex_lock(&mutex->handle);
}

void os_mutex_unlock(os_mutex *mutex) {
    pthread_mutex_unlock(&mutex->handle);
}

void os_mutex_destroy(os_mutex *mutex) {
    if (mutex)
        pthread_mutex_destroy(&mutex->handle);
    free(mutex);
}

os_condition *os_condition_create(void) {
    os_condition *condition = memory_alloc(sizeof *condition);
    if (condition && pthread_cond_init(&condition->handle, NULL) == 0)
        return condition;
    free(condition);
    return NULL;
}

void os_condition_wait(os_condition *condition, os_mutex *mutex) {
    pthread_cond_wait(&condition->handle, &mutex->handle);
}

void os_condition_wake_one(os_condition *condition) {
    pthread_cond_signal(&condition->handle);
}

void os_condition_wake_all(os_condition *condition) {
    pthread_cond_broadcast(&condition->handle);
}

void os_condition_destroy(os_condition *condition) {
    if (condition)
        pthread_cond_destroy(&condition->handle);
    free(condition);
}
