#include "os/posix/signal_cleanup.h"

#include "base/compiler.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};

/* A signal handler cannot take a lock or safely follow a list, so this is a fixed array. There are far more slots than
 * files written at once. */
static _Atomic(const char *) paths[64];
static size_t path_count;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static void remove_and_die(int number) {
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *path = paths[i];
        if (path)
            unlink(path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void swap_handlers(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == from) {
            action.sa_handler = to;
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

static void swap_path(const char *from, const char *to) {
    pthread_mutex_lock(&changing);
    size_t slot = 0;
    while (slot < COUNT_OF(paths) && paths[slot] != from)
        slot++;
    if (slot < COUNT_OF(paths)) {
        paths[slot] = to;
        if (to && path_count++ == 0)
            swap_handlers(SIG_DFL, remove_and_die);
        if (from && --path_count == 0)
            swap_handlers(remove_and_die, SIG_DFL);
    }
    pthread_mutex_unlock(&changing);
}

void signal_cleanup_add(const char *path) {
    swap_path(NULL, path);
}

void signal_cleanup_forget(const char *path) {
    swap_path(path, NULL);
}
