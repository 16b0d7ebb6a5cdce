#include "etwperf/record.h"

#include "record/plan/names.h"
#include "record/session/recorder.h"

static etwperf_error *missing(const char *what) {
    return error_new(ETWPERF_ERROR_USAGE, "%s is NULL", what);
}

etwperf_error *etwperf_sources_open(const char *listing_path, etwperf_sources **out) {
    if (!out)
        return missing("out");
    memory_run run = memory_run_begin();
    *out = memory_zeroed(1, sizeof **out);
    etwperf_error *error = NULL;
    if (*out)
        error = listing_path ? source_list_read(listing_path, *out) : source_list_query(os_host_get(), *out);
    error = memory_run_end(run, error);
    if (error) {
        etwperf_sources_close(*out);
        *out = NULL;
    }
    return error;
}

size_t etwperf_sources_count(const etwperf_sources *sources) {
    return sources ? sources->list.count : 0;
}

const etwperf_source *etwperf_sources_at(const etwperf_sources *sources, size_t index) {
    return index < etwperf_sources_count(sources) ? &sources->list.items[index] : NULL;
}

const etwperf_source *etwperf_sources_find(const etwperf_sources *sources, const char *name) {
    return sources && name ? source_find(sources, name) : NULL;
}

uint32_t etwperf_sources_limit(const etwperf_sources *sources) {
    return sources ? sources->limit : 0;
}

void etwperf_sources_close(etwperf_sources *sources) {
    if (sources)
        source_list_free(sources);
    free(sources);
}

static etwperf_error *request_of(const etwperf_recording_options *given, record_request *out) {
    enum { FIRST_RELEASE_SIZE = offsetof(etwperf_recording_options, reserved) + sizeof(uint32_t) };
    if (!given)
        return missing("options");
    if (given->struct_size < FIRST_RELEASE_SIZE)
        return error_new(ETWPERF_ERROR_USAGE, "set struct_size to sizeof(etwperf_recording_options)");
    for (size_t at = offsetof(etwperf_recording_options, reserved); at < given->struct_size; at++)
        if (((const uint8_t *)given)[at])
            return error_new(ETWPERF_ERROR_USAGE, "the options set a field that this libetwperf does not know");
    *out = (record_request){
        .output = given->output ? given->output : RECORD_DEFAULT_OUTPUT,
        .presets = given->presets,
        .count = given->count,
        .sample = given->sample,
        .providers = given->providers,
        .kernel = given->kernel,
        .stackwalk = given->stackwalk,
        .stacks = given->stacks != 0,
        .buffer_kb = given->buffer_size_kb,
        .buffers = given->buffers,
        .max_size_mb = given->max_size_mb,
        .ring_mb = given->ring_mb,
    };
    return NULL;
}

etwperf_error *etwperf_recording_validate(const etwperf_recording_options *options, const etwperf_sources *sources) {
    record_request request;
    etwperf_error *error = request_of(options, &request);
    if (error)
        return error;
    memory_run run = memory_run_begin();
    recorder *r = NULL;
    record_plan plan = {0};
    error = sources ? record_plan_make_checked(&request, (plan_context){.sources = sources}, &plan)
                    : recorder_create_checked(os_host_get(), &request, &r);
    recorder_destroy(r);
    record_plan_free(&plan);
    return memory_run_end(run, error);
}

etwperf_error *etwperf_recording_start(const etwperf_recording_options *options, etwperf_recording **out) {
    if (!out)
        return missing("out");
    *out = NULL;
    record_request request;
    etwperf_error *error = request_of(options, &request);
    if (error)
        return error;
    memory_run run = memory_run_begin();
    recorder *recording;
    error = recorder_create_checked(os_host_get(), &request, &recording);
    if (!error && (error = recorder_start(recording)) != NULL)
        error = recorder_error_with_notes(recording, error);
    error = memory_run_end(run, error);
    if (error)
        etwperf_recording_free(recording);
    else
        *out = recording;
    return error;
}

etwperf_error *etwperf_recording_stop(etwperf_recording *recording) {
    if (!recording)
        return missing("recording");
    if (!recording->needs_undo)
        return error_new(ETWPERF_ERROR_USAGE, "this recording has been stopped already");
    memory_run run = memory_run_begin();
    recorder_add_subject(recording, recording->host->process_id());
    etwperf_error *error = recorder_stop(recording, true);
    return memory_run_end(run, error ? error : recorder_merge(recording, NULL));
}

size_t etwperf_recording_warning_count(const etwperf_recording *recording) {
    return recording ? recording->warnings.list.count : 0;
}

static warning warning_at(const etwperf_recording *recording, size_t index) {
    return index < etwperf_recording_warning_count(recording) ? recording->warnings.list.items[index] : (warning){0};
}

const char *etwperf_recording_warning_code(const etwperf_recording *recording, size_t index) {
    return warning_at(recording, index).code;
}

const char *etwperf_recording_warning_message(const etwperf_recording *recording, size_t index) {
    return warning_at(recording, index).message;
}

void etwperf_recording_free(etwperf_recording *recording) {
    recorder_destroy(recording);
}
