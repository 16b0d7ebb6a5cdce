/* The library's one pointer for each thread, with a call when the thread exits. */
#ifndef OS_THREAD_SLOT_H
#define OS_THREAD_SLOT_H

#include <stdbool.h>

/* Call this before the other functions, always with the same `on_thread_exit`. That runs on each thread that exits
 * while its pointer is not NULL. False if the system has no slot left. */
bool os_thread_slot_prepare(void (*on_thread_exit)(void *value));

/* NULL in a new thread, and in the child of a fork. */
void *os_thread_slot_get(void);

/* False when out of memory. */
bool os_thread_slot_set(void *value);

#endif
