#include "os/perf.h"

#ifdef __linux__

#include "base/number.h"
#include "os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert((int)OS_PERF_SOFTWARE == PERF_TYPE_SOFTWARE && (int)OS_PERF_CACHE == PERF_TYPE_HW_CACHE &&
                   (int)OS_PERF_RAW == PERF_TYPE_RAW,
               "as the kernel numbers them");

static os_perf_status status_of(int cause) {
    switch (cause) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EOPNOTSUPP:
    case EINVAL:
    case ENOSPC:
        return OS_PERF_NOT_SUPPORTED;
    case EACCES:
    case EPERM:
    case ENOSYS: /* Some sandboxes refuse in this way. */
        return OS_PERF_REFUSED;
    case ESRCH:
        return OS_PERF_GONE;
    case EMFILE:
    case ENFILE:
        return OS_PERF_NO_FILES;
    default:
        return OS_PERF_FAILED;
    }
}

static os_perf_status open_event(const os_perf_request *request, int *event) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = request->type,
        .config = request->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (request->is_read_as_group ? PERF_FORMAT_GROUP : 0),
        .disabled = request->leader == OS_PERF_NO_EVENT,
        .inherit = request->follows_children,
        .exclude_kernel = request->is_user_only,
        .exclude_hv = request->is_user_only,
        .enable_on_exec = request->starts_at_exec,
    };
    *event = (int)syscall(SYS_perf_event_open, &attributes, request->tid, request->cpu, request->leader,
                          PERF_FLAG_FD_CLOEXEC);
    return *event < 0 ? status_of(errno) : OS_PERF_OK;
}

static bool start_event(int event) {
    return ioctl(event, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

static bool read_event(int event, uint64_t *words, size_t count) {
    return read(event, words, count * sizeof *words) == (ssize_t)(count * sizeof *words);
}

static void close_event(int event) {
    close(event);
}

static bool read_line(const char *path, char *text, size_t room) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, text, room - 1);
    close(descriptor);
    if (size > 0)
        text[size - (text[size - 1] == '\n')] = 0;
    return size > 0;
}

static bool paranoia(int *level) {
    char text[16];
    if (!read_line("/proc/sys/kernel/perf_event_paranoid", text, sizeof text))
        return false;
    *level = (int)strtol(text, NULL, 10);
    return true;
}

typedef struct {
    uint32_t pid;
    void (*visit)(void *context, uint32_t tid, const char *name);
    void *context;
} thread_visitor;

static void visit_entry(void *context, const char *entry) {
    const thread_visitor *visitor = context;
    uint64_t tid;
    char path[64];
    char name[64];
    if (!number_parse_u64(entry, &tid))
        return;
    snprintf(path, sizeof path, "/proc/%u/task/%u/comm", visitor->pid, (unsigned)tid);
    visitor->visit(visitor->context, (uint32_t)tid, read_line(path, name, sizeof name) ? name : "");
}

static void list_threads(uint32_t pid, void (*visit)(void *context, uint32_t tid, const char *name), void *context) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/task", pid);
    os_folder_list(path, visit_entry, &(thread_visitor){pid, visit, context});
}

const os_perf linux_perf = {open_event, start_event, read_event, close_event, paranoia, list_threads};

#endif
