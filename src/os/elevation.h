/* Running this program once more, as an administrator, and the link between the two. The elevated copy asks, and its
 * caller answers. */
#ifndef OS_ELEVATION_H
#define OS_ELEVATION_H

#include "base/buffer.h"
#include "base/error.h"

/* The copy's arguments are this, the link's name, the caller's folder, and then the caller's words. */
#define OS_ELEVATED_MARK "--elevated-for"

enum { OS_LINK_MAX_MESSAGE = 1 << 20 };

typedef struct {
    /* Returns false if the request makes no sense, which cuts the link. */
    bool (*answer)(void *context, byte_span request, buffer *reply);
    void *context;
} os_link_server;

typedef struct {
    /* Asks the user's consent, starts the copy, and serves it until it exits with `*status`. `words` ends with NULL. */
    etwperf_error *(*run)(const char *const *words, os_link_server server, int *status);

    /* The rest is for the copy. `ask` appends to `reply`, and returns false once the caller is gone. */
    etwperf_error *(*join)(const char *link);
    bool (*ask)(byte_span request, buffer *reply);
    etwperf_error *(*enter_folder)(const char *path);
} os_elevation;

#endif
