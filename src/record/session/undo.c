#include "record/session/undo.h"

#include "base/number.h"
#include "base/text.h"
#include "os/text_reader.h"
#include "record/session/etw_calls.h"

#include <inttypes.h>

#define UNDO_MARK "etwperf-undo"

enum { UNDO_VERSION = 1, ATTEMPTS = 3 };

etwperf_error *undo_list_save(const undo_list *list, const char *path) {
    buffer text = {0};
    buffer_printf(&text, UNDO_MARK " %d\n", UNDO_VERSION);
    for (size_t i = 0; i < list->intervals.count; i++) {
        interval_change change = list->intervals.items[i];
        buffer_printf(&text, "interval %" PRIu32 " %" PRIu32 " %" PRIu32 "\n", change.source, change.before,
                      change.during);
    }
    os_file *file = NULL;
    etwperf_error *error = memory_failed() ? error_no_memory() : os_file_create_replacement(path, &file);
    if (!error)
        error = os_file_write(file, text.data, text.size);
    if (!error)
        error = os_file_commit(file);
    os_file_close(file);
    buffer_free(&text);
    return error_wrap(error, "cannot save the undo list as %s", path);
}

static etwperf_error *check_version(text_list words) {
    uint64_t version;
    if (words.count != 2 || !text_equal(words.items[0], UNDO_MARK) || !number_parse_u64(words.items[1], &version))
        return error_new(ETWPERF_ERROR_INPUT, "this is no undo list");
    return version == UNDO_VERSION ? NULL : error_new(ETWPERF_ERROR_INPUT, "a later etwperf wrote this undo list");
}

static etwperf_error *add_interval(text_list words, undo_list *out) {
    uint64_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (i + 1 >= words.count || !number_parse_u64(words.items[i + 1], &numbers[i]) || numbers[i] > UINT32_MAX)
            return error_new(ETWPERF_ERROR_INPUT, "an interval's line is damaged");
    interval_change change = {(uint32_t)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2]};
    array_push(&out->intervals, change);
    return NULL;
}

etwperf_error *undo_list_load(const char *path, undo_list *out) {
    os_file *file = NULL;
    etwperf_error *error = os_file_open(path, &file);
    if (error)
        return error_wrap(error, "%s", path);
    arena memory = {0};
    buffer line = {0};
    text_reader reader = text_reader_of_file(file);
    text_reader_line(&reader, &line);
    error = check_version(text_split(&memory, buffer_text(&line), ' '));
    while (!error && text_reader_line(&reader, &line)) {
        text_list words = text_split(&memory, buffer_text(&line), ' ');
        if (words.count && text_equal(words.items[0], "interval"))
            error = add_interval(words, out);
    }
    if (!error)
        error = text_reader_take_error(&reader);
    text_reader_free(&reader);
    buffer_free(&line);
    arena_free(&memory);
    os_file_close(file);
    return error_wrap(error, "%s", path);
}

/* It goes by the name, since the handle of a session that has ended may be another tool's by now. */
uint32_t undo_quieten_session(const os_host *host, const char *session, stop_settings settings) {
    etw_properties state;
    kernel_mask mask = settings.flags ? *settings.flags : (kernel_mask){0};
    uint32_t needed;
    uint32_t code = etw_control(host, session, ETW_CONTROL_QUERY, &state);
    if (!code && !settings.flags)
        code = host->query_information(state.handle, ETW_INFO_GROUP_MASKS, mask.words, sizeof mask.words, &needed);
    if (code)
        return code;
    mask = kernel_mask_for_stop(&mask);
    if (!settings.keeps_images && !state.events_lost && !state.buffers_lost)
        kernel_mask_remove(&mask, KERNEL_LOADER);
    if (!settings.keeps_inventory)
        kernel_mask_add(&mask, ETW_FLAG_NO_INVENTORY);
    return host->set_information(state.handle, ETW_INFO_GROUP_MASKS, mask.words, sizeof mask.words);
}

uint32_t undo_stop_session(const os_host *host, const char *session, etw_properties *statistics) {
    uint32_t code = ETW_OK;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        code = etw_control(host, session, ETW_CONTROL_STOP, statistics);
        if (!code || code == ETW_NO_SUCH_SESSION)
            break;
    }
    return code;
}

static uint32_t restore(const os_host *host, interval_change change, bool only_ours) {
    uint32_t present = change.during;
    uint32_t code = etw_get_interval(host, change.source, &present);
    if (code && only_ours)
        return code;
    if (!code && (present == change.before || (only_ours && present != change.during)))
        return ETW_OK;
    return etw_set_interval(host, change.source, change.before);
}

uint32_t undo_restore_intervals(const os_host *host, const undo_list *list, bool only_ours) {
    uint32_t failure = ETW_OK;
    for (size_t i = 0; i < list->intervals.count; i++) {
        uint32_t code = restore(host, list->intervals.items[i], only_ours);
        for (int attempt = 1; code && attempt < ATTEMPTS; attempt++)
            code = restore(host, list->intervals.items[i], only_ours);
        failure = failure ? failure : code;
    }
    return failure;
}

void undo_list_free(undo_list *list) {
    array_free(&list->intervals);
}
