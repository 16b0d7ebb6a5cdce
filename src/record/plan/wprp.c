/* A plan as a profile for Windows Performance Recorder. Its schema fixes the order of the elements. */
#include "record/plan/text.h"

#include "events/providers.h"

#include <inttypes.h>

static void append_escaped(buffer *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"", *text) || (uint8_t)*text < ' ')
            buffer_printf(out, "&#%d;", (uint8_t)*text < ' ' ? ' ' : *text);
        else
            buffer_append_u8(out, (uint8_t)*text);
    }
}

static void append_item(buffer *out, const char *element, const char *value) {
    buffer_printf(out, "        <%s Value=\"", element);
    append_escaped(out, value);
    buffer_append_text(out, "\"/>\n");
}

static void append_collector(buffer *out, const record_plan *plan, const char *element, const char *id) {
    buffer_printf(out, "    <%s Id=\"%s\" Name=\"etwperf %s\">\n", element, id, id);
    buffer_printf(out, "      <BufferSize Value=\"%u\"/>\n      <Buffers Value=\"%u\"/>\n", (unsigned)plan->buffer_kb,
                  (unsigned)plan->max_buffers);
    buffer_printf(out, "      <MaximumFileSize Value=\"%u\" FileMode=\"%s\"/>\n    </%s>\n", (unsigned)plan->file_mb,
                  plan->is_ring ? "Circular" : "Sequential", element);
}

static void append_system_provider(buffer *out, const record_plan *plan) {
    buffer_append_text(out, "    <SystemProvider Id=\"Flags\">\n      <Keywords>\n");
    for (const kernel_flag *flag = NULL; (flag = kernel_mask_next(&plan->flags, flag)) != NULL;)
        append_item(out, "Keyword", flag->wprp_name);
    buffer_append_text(out, "      </Keywords>\n");
    if (plan->stack_events.count) {
        buffer_append_text(out, "      <Stacks>\n");
        for (size_t i = 0; i < plan->stack_events.count; i++) {
            const stack_event *event = plan->stack_events.items[i];
            append_item(out, "Stack", event->wprp_name ? event->wprp_name : event->xperf_name);
        }
        buffer_append_text(out, "      </Stacks>\n");
    }
    buffer_append_text(out, "    </SystemProvider>\n");
}

/* `when` is "Start" or "Save". */
static void append_state_capture(buffer *out, const char *when, unsigned keywords) {
    buffer_printf(out, "      <CaptureStateOn%s>\n        <Keyword Value=\"0x%x\"/>\n      </CaptureStateOn%s>\n", when,
                  keywords, when);
}

static void append_event_providers(buffer *out, const record_plan *plan) {
    for (size_t i = 0; i < plan->providers.list.count; i++) {
        const planned_provider *provider = &plan->providers.list.items[i];
        char room[GUID_TEXT_SIZE];
        buffer_printf(out, "    <EventProvider Id=\"Provider%zu\" Name=\"", i);
        append_escaped(out, provider_id_for_tools(provider, room));
        buffer_printf(out, "\" Level=\"%u\" NonPagedMemory=\"true\"%s>\n", provider->level,
                      provider->with_stacks ? " Stack=\"true\"" : "");
        buffer_printf(out, "      <Keywords>\n        <Keyword Value=\"0x%" PRIx64 "\"/>\n      </Keywords>\n",
                      provider->keywords);
        if (plan->wants_javascript_rundown && guid_equal(&provider->id, &(guid)PROVIDER_JSCRIPT)) {
            append_state_capture(out, "Start", JAVASCRIPT_KEYWORDS);
            append_state_capture(out, "Save", JAVASCRIPT_RUNDOWN_KEYWORDS);
        }
        buffer_append_text(out, "    </EventProvider>\n");
    }
    if (plan->wants_dotnet_rundown) {
        char id[GUID_TEXT_SIZE];
        guid_format(&(guid)PROVIDER_DOTNET_RUNDOWN, id);
        buffer_printf(out, "    <EventProvider Id=\"Provider%zu\" Name=\"%s\" Level=\"5\" CaptureStateOnly=\"true\">\n",
                      plan->providers.list.count, id);
        append_state_capture(out, "Save", DOTNET_RUNDOWN_KEYWORDS);
        buffer_append_text(out, "    </EventProvider>\n");
    }
}

static void append_counters(buffer *out, const record_plan *plan) {
    buffer_append_text(out, "    <HardwareCounter Id=\"Counters\" Strict=\"true\">\n");
    if (plan->counted_count) {
        buffer_append_text(out, "      <Counters>\n");
        for (size_t i = 0; i < plan->counted_count; i++)
            append_item(out, "Counter", plan->counted[i]->name);
        buffer_append_text(out, "      </Counters>\n      <Events>\n");
        append_item(out, "Event", "CSwitch");
        buffer_append_text(out, "      </Events>\n");
    }
    if (kernel_mask_has(&plan->flags, KERNEL_PMC_PROFILE)) {
        buffer_append_text(out, "      <SampledCounters>\n");
        for (size_t i = 0; i < plan->sampled.count; i++) {
            if (plan->sampled.items[i].source->id == TIMER_SOURCE)
                continue;
            buffer_append_text(out, "        <SampledCounter Value=\"");
            append_escaped(out, plan->sampled.items[i].source->name);
            buffer_printf(out, "\" Interval=\"%u\"/>\n", (unsigned)plan->sampled.items[i].interval);
        }
        buffer_append_text(out, "      </SampledCounters>\n");
    }
    buffer_append_text(out, "    </HardwareCounter>\n");
}

static bool uses_counters(const record_plan *plan) {
    return plan->counted_count || kernel_mask_has(&plan->flags, KERNEL_PMC_PROFILE);
}

static void append_profile(buffer *out, const record_plan *plan, const char *mode) {
    buffer_printf(out,
                  "    <Profile Id=\"etwperf.Verbose.%s\" Name=\"etwperf\" Description=\"Planned by etwperf\" "
                  "DetailLevel=\"Verbose\" LoggingMode=\"%s\">\n"
                  "      <Collectors>\n        <SystemCollectorId Value=\"Kernel\">\n"
                  "          <SystemProviderId Value=\"Flags\"/>\n",
                  mode, mode);
    if (uses_counters(plan))
        buffer_append_text(out, "          <HardwareCounterId Value=\"Counters\"/>\n");
    buffer_append_text(out, "        </SystemCollectorId>\n");
    if (plan->providers.list.count) {
        buffer_append_text(out, "        <EventCollectorId Value=\"User\">\n          <EventProviders>\n");
        for (size_t i = 0; i < plan->providers.list.count + plan->wants_dotnet_rundown; i++)
            buffer_printf(out, "            <EventProviderId Value=\"Provider%zu\"/>\n", i);
        buffer_append_text(out, "          </EventProviders>\n        </EventCollectorId>\n");
    }
    buffer_append_text(out, "      </Collectors>\n    </Profile>\n");
}

void plan_append_wprp(buffer *out, const record_plan *plan) {
    buffer_append_text(out,
                       "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<WindowsPerformanceRecorder Version=\"1.0\">\n");
    for (size_t i = 0; i < plan->sampled.count; i++)
        if (plan->sampled.items[i].source->id == TIMER_SOURCE)
            buffer_printf(out, "  <!-- A profile cannot set Timer's interval. First run: wpr -setprofint %u -->\n",
                          (unsigned)plan->sampled.items[i].interval);
    buffer_append_text(out, "  <Profiles>\n");
    append_collector(out, plan, "SystemCollector", "Kernel");
    if (plan->providers.list.count)
        append_collector(out, plan, "EventCollector", "User");
    append_system_provider(out, plan);
    if (uses_counters(plan))
        append_counters(out, plan);
    append_event_providers(out, plan);
    append_profile(out, plan, "File");
    append_profile(out, plan, "Memory");
    buffer_append_text(out, "  </Profiles>\n</WindowsPerformanceRecorder>\n");
}
