/* The stacks that do not come in the kernel's stack records: those inside a record's header, and the .NET runtime's.
 * The event keeps waiting, since a stack of the kernel's takes the place of either. */
#include "events/kernel.h"
#include "events/providers.h"
#include "model/tracker.h"

static const guid runtime = PROVIDER_DOTNET_RUNTIME;
static const guid private_runtime = PROVIDER_DOTNET_PRIVATE;

enum { MATCH_ID_SIZE = 8 };

typedef struct {
    ARRAY(uint32_t) last_events; /* By thread, the number of the record that the runtime logged last. */
} own_stacks_state;

/* In a trace without the kernel's events, only the header tells whose addresses these are. */
static void give_frames(model *m, const etl_record *record, pending_event *event, byte_span frames, size_t width) {
    size_t kernel_size = 0;
    while (kernel_size < frames.size && is_kernel_address(load_pointer(frames.data + kernel_size, width), width))
        kernel_size += width;
    event->stack = model_stack_of(
        m, model_named_thread(m, etl_record_pid(record), etl_record_tid(record), record->cpu, event->ticks));
    event->stack.kernel = stack_store_intern(&m->stacks, (byte_span){frames.data, kernel_size}, width);
    event->stack.user =
        stack_store_intern(&m->stacks, (byte_span){frames.data + kernel_size, frames.size - kernel_size}, width);
}

void own_stacks_take_item(model *m, const etl_record *record, pending_event *event) {
    for (size_t width = 4; record->kind == ETL_HEADER_EVENT && width <= 8; width += 4) {
        byte_span item = etl_record_item(record, width == 4 ? ETL_ITEM_STACK_32 : ETL_ITEM_STACK_64);
        if (item.size > MATCH_ID_SIZE)
            give_frames(m, record, event,
                        (byte_span){item.data + MATCH_ID_SIZE, (item.size - MATCH_ID_SIZE) & (0 - width)}, width);
    }
}

/* The runtime logs a stack as an event of its own, which belongs to its previous event on that thread. */
static bool take_runtime_event(model *m, const etl_record *record) {
    own_stacks_state *s = TRACKER_STATE(m, own_stacks);
    thread *t = model_thread_on(m, etl_record_tid(record), &m->cpus[record->cpu]);
    if (!array_extend_to(&s->last_events, (size_t)t->index + 1))
        return true;
    uint32_t previous = s->last_events.items[t->index];
    bool is_stack = etl_record_event_id(record) == DOTNET_STACK_ID;
    s->last_events.items[t->index] = is_stack ? 0 : m->record_number;
    byte_span frames;
    if (!is_stack || !decode_dotnet_stack(record, &frames))
        return !is_stack;
    for (pending_event *event = t->fresh.newest; event && previous; event = event->older)
        if (event->record_number == previous && !event->stack.kernel && !event->stack.user)
            give_frames(m, record, event, frames, record->pointer_size);
    return true;
}

static void free_own_stacks(model *m) {
    array_free(&((own_stacks_state *)TRACKER_STATE(m, own_stacks))->last_events);
}

const tracker own_stacks_tracker = {
    .inputs = {{.provider = &runtime, .needs = NEED_PICK_STACKS, .take = take_runtime_event},
               {.provider = &private_runtime, .needs = NEED_PICK_STACKS, .take = take_runtime_event}},
    .state_size = sizeof(own_stacks_state),
    .free = free_own_stacks,
};
