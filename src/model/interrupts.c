/* DPCs and interrupt routines. Each is logged when it ends, with the time at which it began. */
#include "base/number.h"
#include "events/kernel.h"
#include "model/tracker.h"

typedef struct {
    uint64_t untimed;
} interrupts_state;

static bool take_interrupt(model *m, const etl_record *record) {
    dpc_payload payload;
    if (!decode_dpc(record, &payload))
        return false;
    if (payload.entry_ticks <= 0 || payload.entry_ticks > record->ticks) {
        ((interrupts_state *)TRACKER_STATE(m, interrupts))->untimed++;
        return true;
    }
    const thread *t = m->needs & NEED_RUNNING_THREADS ? model_running_thread(m, record) : m->ids.unknown_thread;
    model_interrupt event = {
        payload.entry_ticks,  record->ticks, payload.routine,
        model_stack_of(m, t), record->cpu,   record->hook != HOOK_INTERRUPT && record->hook != HOOK_MESSAGE_INTERRUPT};
    /* The routine is the kernel's, so no process's code need tell its epochs apart. */
    event.stack.epoch = m->code.kernel_epoch;
    TELL_LISTENERS(m, on_interrupt, &event);
    return true;
}

static unsigned listen_for_interrupts(model *m, const model_listener *listener) {
    (void)m;
    return listener->on_interrupt ? NEED_INTERRUPTS : 0;
}

static void finish(model *m, warnings *w) {
    const interrupts_state *s = TRACKER_STATE(m, interrupts);
    if (s->untimed)
        warnings_add(w, "damaged", "%s: %s no possible entry time, and %s left out", m->trace->name,
                     number_of(s->untimed, "DPC or interrupt has", "DPCs or interrupts have").text,
                     s->untimed == 1 ? "was" : "were");
}

const tracker interrupts_tracker = {
    .inputs = {{{HOOK_DPC, HOOK_TIMER_DPC, HOOK_THREADED_DPC},
                .needs = NEED_INTERRUPTS,
                .take = take_interrupt,
                .is_from_one_file = true},
               {{HOOK_INTERRUPT, HOOK_MESSAGE_INTERRUPT},
                .needs = NEED_INTERRUPTS,
                .take = take_interrupt,
                .is_from_one_file = true}},
    .state_size = sizeof(interrupts_state),
    .listen = listen_for_interrupts,
    .finish = finish,
};
