#include "os/process.h"

#include "base/number.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/posix/errno_error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* An os_child's handles. The child waits for a byte on the first, and writes errno to the second if it cannot run. */
enum { GO_PIPE, FAILURE_PIPE };

enum { STATUS_NOT_RUN = 127, STATUS_SIGNALLED = 128 };

static volatile sig_atomic_t interruption;

/* Signal handlers write to it, so that a wait cannot miss one that comes just before it. */
static int wake_pipe[2] = {-1, -1};

static bool open_pipe(int ends[2], int flags) {
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, flags);
    }
    return true;
}

static void on_signal(int number) {
    int saved = errno;
    if (number != SIGCHLD && interruption != OS_CLOSING)
        interruption = number == SIGHUP ? OS_CLOSING : OS_INTERRUPTED;
    ssize_t ignored = write(wake_pipe[1], "", 1);
    (void)ignored;
    errno = saved;
}

static void catch_signal(int number) {
    if (wake_pipe[0] < 0)
        open_pipe(wake_pipe, O_NONBLOCK);
    sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

void os_interruptions_catch(void) {
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
}

os_interruption os_interruption_state(void) {
    return (os_interruption)interruption;
}

static bool is_program(const char *path) {
    return path && os_path_kind_of(path) == OS_PATH_FILE && access(path, X_OK) == 0;
}

const char *os_program_find(arena *memory, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    text_list folders = text_split(memory, search ? search : "/usr/bin:/bin", ':');
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = arena_printf(memory, "%s/%s", folders.items[i], name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

static int pin(pid_t pid, const os_cpu_set *cpus) {
#ifdef CPU_SETSIZE
    cpu_set_t set;
    CPU_ZERO(&set);
    for (uint32_t cpu = 0; cpu < MIN_OF(OS_MAX_CPUS, CPU_SETSIZE); cpu++)
        if (os_cpu_set_has(cpus, cpu))
            CPU_SET(cpu, &set);
    return sched_setaffinity(pid, sizeof set, &set) == 0 ? 0 : errno;
#else
    (void)pid;
    (void)cpus;
    return ENOTSUP;
#endif
}

static _Noreturn void become_program(const os_launch *launch, const int go[2], int failure) {
    close(go[1]);
    char byte;
    if (read(go[0], &byte, 1) == 1) {
        execv(launch->program, (char *const *)launch->arguments);
        int cause = errno;
        ssize_t ignored = write(failure, &cause, sizeof cause);
        (void)ignored;
    }
    _exit(STATUS_NOT_RUN);
}

etwperf_error *os_child_launch(const os_launch *launch, os_child *out) {
    int go[2] = {-1, -1};
    int failure[2] = {-1, -1};
    catch_signal(SIGCHLD);
    pid_t pid = open_pipe(go, 0) && open_pipe(failure, 0) ? fork() : -1;
    if (pid == 0)
        become_program(launch, go, failure[1]);
    etwperf_error *error = pid < 0 ? error_from_errno(errno) : NULL;
    if (go[0] >= 0)
        close(go[0]);
    if (failure[1] >= 0)
        close(failure[1]);
    *out = (os_child){
        .pid = (uint32_t)pid, .has_exited = pid < 0, .handles = {[GO_PIPE] = go[1], [FAILURE_PIPE] = failure[0]}};
    int cause = !error && launch->cpus ? pin(pid, launch->cpus) : 0;
    if (cause)
        error = error_wrap(error_from_errno(cause), "cannot keep it to those CPUs");
    if (error)
        os_child_release(out, true);
    return error;
}

etwperf_error *os_child_resume(os_child *child) {
    if (write((int)child->handles[GO_PIPE], "", 1) != 1)
        return error_from_errno(errno);
    int cause;
    return read((int)child->handles[FAILURE_PIPE], &cause, sizeof cause) == sizeof cause ? error_from_errno(cause)
                                                                                         : NULL;
}

static bool reap(os_child *child, int options) {
    int status;
    if (!child->has_exited && waitpid((pid_t)child->pid, &status, options) > 0) {
        child->has_exited = true;
        child->status = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return child->has_exited;
}

void os_child_wait(os_child *child, double seconds) {
    if (child && reap(child, WNOHANG))
        return;
    char bytes[64];
    if (poll(&(struct pollfd){.fd = wake_pipe[0], .events = POLLIN}, 1, (int)ceil(fmin(seconds, 1e6) * 1000)) != 0)
        while (read(wake_pipe[0], bytes, sizeof bytes) > 0)
            ;
    if (child)
        reap(child, WNOHANG);
}

void os_child_release(os_child *child, bool end_it) {
    if (end_it && !reap(child, WNOHANG)) {
        kill((pid_t)child->pid, SIGKILL);
        reap(child, 0);
    }
    for (int i = GO_PIPE; i <= FAILURE_PIPE; i++)
        if (child->handles[i] >= 0)
            close((int)child->handles[i]);
}

/* Reads /proc/PID/stat, which is "PID (NAME) STATE ..." with the start time as field 22. */
static uint64_t read_status(uint32_t pid, char name[64]) {
    enum { FIELDS_BEFORE_START = 20 };
    char text[1024];
    snprintf(text, sizeof text, "/proc/%u/stat", pid);
    int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return OS_PROCESS_GONE;
    ssize_t size = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    text[MAX_OF(size, 0)] = 0;
    const char *opening = strchr(text, '(');
    const char *at = strrchr(text, ')');
    if (!opening || !at || text_starts_with(at, ") Z"))
        return OS_PROCESS_GONE;
    snprintf(name, 64, "%.*s", (int)(at - opening - 1), opening + 1);
    for (int field = 0; at && field < FIELDS_BEFORE_START; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) + 1 : OS_PROCESS_HIDDEN;
}

typedef struct {
    void (*visit)(void *context, uint32_t pid, const char *name);
    void *context;
} process_visitor;

static void visit_entry(void *context, const char *entry) {
    const process_visitor *visitor = context;
    uint64_t pid;
    char name[64];
    if (number_parse_u64(entry, &pid) && read_status((uint32_t)pid, name) != OS_PROCESS_GONE)
        visitor->visit(visitor->context, (uint32_t)pid, name);
}

void os_process_list(void (*visit)(void *context, uint32_t pid, const char *name), void *context) {
    os_folder_list("/proc", visit_entry, &(process_visitor){visit, context});
}

uint64_t os_process_birth(uint32_t pid) {
    char name[64];
    return read_status(pid, name);
}

uint32_t os_process_id(void) {
    return (uint32_t)getpid();
}

static void (*exit_guard)(void *context);
static void *exit_guard_context;

static void run_exit_guard(void) {
    if (exit_guard)
        exit_guard(exit_guard_context);
}

void os_exit_guard_set(void (*clean_up)(void *context), void *context) {
    static bool is_registered;
    if (!is_registered)
        is_registered = atexit(run_exit_guard) == 0;
    exit_guard = clean_up;
    exit_guard_context = context;
}
