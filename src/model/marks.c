/* The marks that are known by their ids: the kernel's, UIforETW's, and the delays of a window's thread. */
#include "base/utf.h"
#include "events/providers.h"
#include "model/tracker.h"

#include <math.h>

const char ui_delay_name[] = "UI delay";

static const guid uiforetw = PROVIDER_UIFORETW;
static const guid win32k = PROVIDER_WIN32K;
static const guid win32k_of_windows_7 = PROVIDER_WIN32K_OF_WINDOWS_7;

enum { UIFORETW_FIRST_MARK = 102, UIFORETW_WIDE_MARK = 114, UIFORETW_LAST_MARK = 119 };

static uint32_t thread_of(model *m, const etl_record *record) {
    return model_named_thread(m, etl_record_pid(record), etl_record_tid(record), record->cpu, record->ticks)->index;
}

static bool take_instant(model *m, const etl_record *record) {
    uint16_t id = etl_record_event_id(record);
    if (record->hook == HOOK_NONE &&
        !(id == UIFORETW_FIRST_MARK || (id >= 104 && id <= 107) || id == UIFORETW_WIDE_MARK || id >= 116))
        return true;
    cursor c = etl_record_payload(record);
    buffer *text = &m->ids.scratch;
    buffer_truncate(text, 0);
    if (id == UIFORETW_WIDE_MARK)
        utf8_append_utf16(text, cursor_wstr(&c));
    else
        utf8_append_bytes(text, cursor_str(&c));
    model_mark mark = {"Mark", buffer_text(text), record->ticks, NO_TICKS, .thread = thread_of(m, record)};
    TELL_LISTENERS(m, on_mark, &mark);
    return true;
}

static bool take_delay(model *m, const etl_record *record) {
    cursor c = etl_record_payload(record);
    cursor_skip(&c, 4);
    double ticks = cursor_u32(&c) * (double)m->trace->ticks_per_s / 1000;
    if (c.failed)
        return false;
    int64_t start_ticks = ticks < (double)record->ticks ? record->ticks - llround(ticks) : 0;
    model_mark mark = {ui_delay_name, NULL, start_ticks, record->ticks, .thread = thread_of(m, record)};
    TELL_LISTENERS(m, on_mark, &mark);
    return true;
}

static unsigned listen_for_marks(model *m, const model_listener *listener) {
    (void)m;
    return listener->on_mark ? NEED_MARKS : 0;
}

#define OF_MARKS(function) .needs = NEED_MARKS, .take = (function), .is_from_one_file = true

const tracker marks_tracker = {
    .inputs = {{{HOOK_MARK}, OF_MARKS(take_instant)},
               {.provider = &uiforetw, UIFORETW_FIRST_MARK, UIFORETW_LAST_MARK, OF_MARKS(take_instant)},
               {.provider = &win32k, WIN32K_DELAY_ID, WIN32K_DELAY_ID, OF_MARKS(take_delay)},
               {.provider = &win32k_of_windows_7, WIN32K_DELAY_ID, WIN32K_DELAY_ID, OF_MARKS(take_delay)}},
    .listen = listen_for_marks,
};
