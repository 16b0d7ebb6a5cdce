#include "os/thread.h"

#include "base/memory.h"

#include <process.h>
#include <windows.h>

struct os_thread {
    HANDLE handle;
    void (*run)(void *context);
    void *context;
};

struct os_mutex {
    SRWLOCK handle;
};

struct os_condition {
    CONDITION_VARIABLE handle;
};

unsigned os_core_count(void) {
    DWORD_PTR allowed = 0, system = 0;
    unsigned count = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &system))
        for (; allowed; allowed &= allowed - 1)
            count++;
    /* The mask is empty once a process has threads in several processor groups. */
    if (!count)
        count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return MAX_OF(count, 1);
}

static unsigned __stdcall enter_thread(void *context) {
    os_thread *thread = context;
    thread->run(thread->context);
    return 0;
}

etwperf_error *os_thread_start(void (*run)(void *context), void *context, os_thread **out) {
    *out = NULL;
    os_thread *thread = memory_alloc(sizeof *thread);
    if (!thread)
        return error_no_memory();
    *thread = (os_thread){.run = run, .context = context};
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, thread, 0, NULL);
    if (!thread->handle) {
        free(thread);
        return error_new(ETWPERF_ERROR_SYSTEM, "cannot start a thread");
    }
    *out = thread;
    return NULL;
}

void os_thread_join(os_thread *thread) {
    if (!thread)
        return;
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

os_mutex *os_mutex_create(void) {
    os_mutex *mutex = memory_alloc(sizeof *mutex);
    if (mutex)
        InitializeSRWLock(&mutex->handle);
    return mutex;
}

void os_mutex_lock(os_mutex *mutex) {
    AcquireSRWLockExclusive(&mutex->handle);
}

void os_mutex_unlock(os_mutex *mutex) {
    ReleaseSRWLockExclusive(&mutex->handle);
}

void os_mutex_destroy(os_mutex *mutex) {
    free(mutex);
}

os_condition *os_condition_create(void) {
    os_condition *condition = memory_alloc(sizeof *condition);
    if (condition)
        InitializeConditionVariable(&condition->handle);
    return condition;
}

void os_condition_wait(os_condition *condition, os_mutex *mutex) {
    SleepConditionVariableSRW(&condition->handle, &mutex->handle, INFINITE, 0);
}

void os_condition_wake_one(os_condition *condition) {
    WakeConditionVariable(&condition->handle);
}

void os_condition_wake_all(os_condition *condition) {
    WakeAllConditionVariable(&condition->handle);
}

void os_condition_destroy(os_condition *condition) {
    free(condition);
}
