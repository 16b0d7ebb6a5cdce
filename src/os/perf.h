/* Linux's perf_event_open, as a table of calls. It is reached through os_host, so tests can replace it. */
#ifndef OS_PERF_H
#define OS_PERF_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's numbers. */
typedef enum { OS_PERF_HARDWARE = 0, OS_PERF_SOFTWARE = 1, OS_PERF_CACHE = 3, OS_PERF_RAW = 4 } os_perf_type;

enum { OS_PERF_ANY = -1, OS_PERF_THIS_THREAD = 0, OS_PERF_NO_EVENT = -1 };

typedef struct {
    os_perf_type type;
    uint64_t config;
    int tid;    /* Or OS_PERF_ANY, with a CPU. */
    int cpu;    /* Or OS_PERF_ANY. */
    int leader; /* The leader of the group to join, or OS_PERF_NO_EVENT. Only a leader needs to be started. */
    bool is_read_as_group;
    bool is_user_only;
    bool follows_children;
    bool starts_at_exec;
} os_perf_request;

typedef enum {
    OS_PERF_OK,
    OS_PERF_NOT_SUPPORTED, /* Also when a group has no room for it. */
    OS_PERF_REFUSED,
    OS_PERF_GONE, /* The thread has exited. */
    OS_PERF_NO_FILES,
    OS_PERF_FAILED,
} os_perf_status;

/* A reading is three words. A group's has its size first, and its values after the times. */
enum { OS_PERF_VALUE_AT, OS_PERF_ENABLED_NS_AT, OS_PERF_RUNNING_NS_AT, OS_PERF_WORDS };

typedef struct {
    os_perf_status (*open)(const os_perf_request *request, int *event);
    bool (*start)(int event);
    bool (*read)(int event, uint64_t *words, size_t count);
    void (*close)(int event);

    /* The setting kernel.perf_event_paranoid. False if it cannot be read. */
    bool (*paranoia)(int *level);

    void (*list_threads)(uint32_t pid, void (*visit)(void *context, uint32_t tid, const char *name), void *context);
} os_perf;

/* Only Linux defines this. */
extern const os_perf linux_perf;

#endif
