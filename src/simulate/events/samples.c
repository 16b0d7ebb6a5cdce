/* Writes samples, DPCs and stacks. */
#include "events/write/payload.h"
#include "simulate/events/kernel.h"

void write_sample(etl_writer *writer, const sample_spec *spec) {
    bool is_counter = spec->source || spec->as_counter;
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, spec->ip || !spec->stack.count ? spec->ip : spec->stack.items[0], pointer_size_of(writer));
    buffer_append_le32(out, spec->tid);
    buffer_append_le16(out, is_counter ? spec->source : 1); /* A Timer sample has a count of 1 here. */
    buffer_append_le16(out, (uint16_t)(is_counter ? 0 : spec->in_dpc | spec->in_interrupt << 1));
    uint16_t hook = is_counter ? HOOK_COUNTER_SAMPLE : HOOK_TIMER_SAMPLE;
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, 2));
    stack_spec stack = {
        .ticks = spec->ticks, .cpu = spec->cpu, .pid = spec->pid, .tid = spec->tid, .frames = spec->stack};
    write_stack_halves(writer, &stack);
}

void write_dpc(etl_writer *writer, const dpc_spec *spec) {
    uint16_t hook = OR_DEFAULT(spec->hook, HOOK_DPC);
    buffer *out = etl_writer_begin_payload(writer);
    append_raw_ticks(out, writer, spec->entry_ticks);
    etl_append_pointer(out, spec->routine, pointer_size_of(writer));
    if (hook == HOOK_INTERRUPT || hook == HOOK_MESSAGE_INTERRUPT) {
        buffer_append_u8(out, 1);
        buffer_append_le16(out, spec->vector);
        buffer_fill(out, 0, hook == HOOK_INTERRUPT ? 1 : 5);
    }
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, 2));
}

static void append_frames(buffer *out, value_list frames, size_t pointer_size) {
    for (size_t i = 0; i < frames.count; i++)
        etl_append_pointer(out, frames.items[i], pointer_size);
}

void write_stack(etl_writer *writer, const stack_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    append_raw_ticks(out, writer, OR_DEFAULT(spec->event_ticks, spec->ticks));
    buffer_append_le32(out, spec->pid);
    buffer_append_le32(out, spec->tid);
    uint16_t hook = spec->kernel_key ? HOOK_STACK_KERNEL_KEY : spec->user_key ? HOOK_STACK_USER_KEY : HOOK_STACK;
    if (hook == HOOK_STACK)
        append_frames(out, spec->frames, pointer_size_of(writer));
    else
        etl_append_pointer(out, OR_DEFAULT(spec->kernel_key, spec->user_key), pointer_size_of(writer));
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, 2));
}

void write_stack_halves(etl_writer *writer, const stack_spec *spec) {
    size_t top_bit = 8 * pointer_size_of(writer) - 1;
    size_t in_kernel = 0;
    while (in_kernel < spec->frames.count && spec->frames.items[in_kernel] >> top_bit)
        in_kernel++;
    stack_spec half = *spec;
    half.frames.count = in_kernel;
    if (in_kernel)
        write_stack(writer, &half);
    if (in_kernel < spec->frames.count) {
        half.frames = (value_list){spec->frames.items + in_kernel, spec->frames.count - in_kernel};
        write_stack(writer, &half);
    }
}

void write_stack_key(etl_writer *writer, const stack_key_spec *spec) {
    buffer *out = etl_writer_begin_payload(writer);
    etl_append_pointer(out, spec->key, pointer_size_of(writer));
    append_frames(out, spec->frames, pointer_size_of(writer));
    uint16_t hook = OR_DEFAULT(spec->hook, HOOK_STACK_KEY_DROPPED);
    etl_writer_add_payload(writer, perfinfo_record(spec->ticks, spec->cpu, hook, 2));
}
