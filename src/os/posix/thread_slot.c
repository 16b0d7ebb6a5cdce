#include "os/thread_slot.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t key;
static bool has_key;

/* After a fork, the pointer would still describe the parent's thread. */
static void forget_in_child(void) {
    pthread_setspecific(key, NULL);
}

bool os_thread_slot_prepare(void (*on_thread_exit)(void *value)) {
    pthread_mutex_lock(&lock);
    if (!has_key)
        has_key = pthread_key_create(&key, on_thread_exit) == 0 && pthread_atfork(NULL, NULL, forget_in_child) == 0;
    bool is_prepared = has_key;
    pthread_mutex_unlock(&lock);
    return is_prepared;
}

void *os_thread_slot_get(void) {
    return pthread_getspecific(key);
}

bool os_thread_slot_set(void *value) {
    return pthread_setspecific(key, value) == 0;
}
