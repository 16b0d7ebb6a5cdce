/* Whom a kernel record is about. */
#include "base/text.h"
#include "events/describe/flat.h"
#include "events/kernel.h"

static void take_id(void *context, const event_field *field) {
    record_ids *ids = context;
    if (field->type == FIELD_UNSIGNED && field->name && text_equal(field->name, "pid"))
        ids->pid = (uint32_t)field->unsigned_value;
    else if (field->type == FIELD_UNSIGNED && field->name && text_equal(field->name, "tid"))
        ids->tid = (uint32_t)field->unsigned_value;
}

record_ids event_subject_of(event_catalog *catalog, const etl_record *record) {
    uint16_t hook = record->hook;
    sample_payload sample;
    switch_payload change;
    ready_payload ready;
    stack_payload stack;
    process_payload program;
    thread_payload task;
    image_payload image;
    if ((hook == HOOK_TIMER_SAMPLE || hook == HOOK_COUNTER_SAMPLE) && decode_sample(record, &sample))
        return (record_ids){ETL_NO_ID, sample.tid};
    if (hook == HOOK_SWITCH && decode_switch(record, &change))
        return (record_ids){ETL_NO_ID, change.new_tid};
    if (hook == HOOK_READY_THREAD && decode_ready(record, &ready))
        return (record_ids){ETL_NO_ID, ready.tid};
    if ((hook == HOOK_STACK || hook == HOOK_STACK_KERNEL_KEY || hook == HOOK_STACK_USER_KEY) &&
        decode_stack(record, &stack))
        return (record_ids){stack.pid, stack.tid};
    if (((hook >= HOOK_PROCESS_START && hook <= HOOK_PROCESS_DC_END) || hook == HOOK_PROCESS_DEFUNCT) &&
        decode_process(record, &program))
        return (record_ids){program.pid, ETL_NO_ID};
    if (((hook >= HOOK_THREAD_START && hook <= HOOK_THREAD_DC_END) || hook == HOOK_THREAD_NAME) &&
        decode_thread(record, &task))
        return (record_ids){task.pid, task.tid};
    if (((hook >= HOOK_IMAGE_UNLOAD && hook <= HOOK_IMAGE_DC_END) || hook == HOOK_IMAGE_LOAD ||
         hook == HOOK_IMAGE_LOAD_BY_CLASS) &&
        decode_image(record, &image))
        return (record_ids){image.pid, ETL_NO_ID};
    record_ids ids = {ETL_NO_ID, ETL_NO_ID};
    if (hook != HOOK_NONE && !flat_lacks_ids(catalog, record))
        event_visit_fields(catalog, record, &(field_visitor){take_id, &ids});
    return ids;
}
