/* ETW's calls in a handier form, and its error codes in words. A function that returns a number returns a Win32
 * code. */
#ifndef RECORD_SESSION_ETW_CALLS_H
#define RECORD_SESSION_ETW_CALLS_H

#include "base/buffer.h"
#include "os/host.h"

/* Fails, saying why, where there is no ETW that works. */
etwperf_error *etw_require(const os_host *host);

/* Makes the error "ACTION: what the code means, and what to do (Windows error N)", given ACTION as for printf. */
#define etw_error(code, ...) error_wrap(etw_cause(code), __VA_ARGS__)
etwperf_error *etw_cause(uint32_t code);

/* Makes a query that takes no session, and grows `out` until the answer fits. */
uint32_t etw_query_whole(const os_host *host, etw_info_class info_class, buffer *out);

uint32_t etw_get_interval(const os_host *host, uint32_t source, uint32_t *out);
uint32_t etw_set_interval(const os_host *host, uint32_t source, uint32_t interval);

/* Blanks the block but for its size and offsets. Windows writes over it, so every call needs this afresh. */
void etw_properties_reset(etw_properties *properties);

/* Encodes `text` as UTF-16 without allocating. Returns false if it does not fit. */
bool etw_name_encode(const char *text, uint16_t out[ETW_NAME_UNITS]);

/* Copies the UTF-16 name at `offset` of an answer from Windows, as UTF-8. Returns "" if that cannot be done. */
const char *etw_name_at(arena *memory, byte_span answer, size_t offset);

/* Queries or stops the session of this name. */
uint32_t etw_control(const os_host *host, const char *name, uint32_t control, etw_properties *out);

#endif
