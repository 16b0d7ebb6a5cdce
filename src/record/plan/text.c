#include "record/plan/text.h"

#include "base/number.h"
#include "base/text.h"
#include "events/providers.h"
#include "os/command_line.h"

#include <inttypes.h>

static void append_flags(buffer *out, const record_plan *plan) {
    const char *separator = "";
    for (const kernel_flag *flag = NULL; (flag = kernel_mask_next(&plan->flags, flag)) != NULL; separator = "+")
        buffer_printf(out, "%s%s", separator, flag->xperf_name);
}

static void append_stack_events(buffer *out, const record_plan *plan) {
    for (size_t i = 0; i < plan->stack_events.count; i++)
        buffer_printf(out, "%s%s", i ? "+" : "", plan->stack_events.items[i]->xperf_name);
}

static void append_counted(buffer *out, const record_plan *plan, const char *separator) {
    for (size_t i = 0; i < plan->counted_count; i++)
        buffer_printf(out, "%s%s", i ? separator : "", plan->counted[i]->name);
}

static void summarise_sample(buffer *out, const planned_sample *sample) {
    buffer_printf(out, "sample    %s every ", sample->source->name);
    if (source_is_timer(sample->source)) {
        number_append_real(out, sample->interval / 1e4);
        buffer_append_text(out, " ms\n");
    } else {
        buffer_printf(out, "%s events\n", number_grouped(sample->interval).text);
    }
}

static void summarise_provider(buffer *out, const planned_provider *provider) {
    char id[GUID_TEXT_SIZE];
    guid_format(&provider->id, id);
    buffer_printf(out, "provider  %s (%s%s), level %u, ", provider->name,
                  provider->id_is_guess ? "if not installed, " : "", id, provider->level);
    if (provider->keywords == UINT64_MAX)
        buffer_append_text(out, "all keywords");
    else
        buffer_printf(out, "keywords 0x%" PRIx64, provider->keywords);
    buffer_append_text(out, provider->with_stacks ? ", with stacks\n" : "\n");
}

void plan_append_summary(buffer *out, const record_plan *plan) {
    if (plan->counted_count) {
        buffer_append_text(out, "count     ");
        append_counted(out, plan, ", ");
        buffer_append_text(out, " at every context switch\n");
    }
    for (size_t i = 0; i < plan->sampled.count; i++)
        summarise_sample(out, &plan->sampled.items[i]);
    buffer_append_text(out, "kernel    ");
    append_flags(out, plan);
    buffer_append_text(out, plan->stack_events.count ? "\nstacks    " : "\nstacks    none");
    append_stack_events(out, plan);
    buffer_append_text(out, "\n");
    for (size_t i = 0; i < plan->providers.list.count; i++)
        summarise_provider(out, &plan->providers.list.items[i]);
    if (plan->wants_inventory)
        buffer_append_text(out, "rundown   the machine's disks, devices and services, at the end\n");
    if (plan->wants_dotnet_rundown)
        buffer_append_text(out, "rundown   .NET's modules and methods, at the end\n");
    if (plan->wants_javascript_rundown)
        buffer_append_text(out, "rundown   JavaScript's scripts and functions, at the start and at the end\n");
    buffer_printf(out, "buffers   %s", number_grouped(plan->min_buffers).text);
    if (plan->max_buffers != plan->min_buffers)
        buffer_printf(out, " to %s", number_grouped(plan->max_buffers).text);
    buffer_printf(out, " of %s KB\n", number_grouped(plan->buffer_kb).text);
    buffer_printf(out, "file      %s, %s %s MB\n", plan->output, plan->is_ring ? "the last" : "up to",
                  number_grouped(plan->file_mb).text);
}

void command_append_word(buffer *out, const char *word) {
    buffer_append_text(out, " ");
    command_line_append(out, word, "&|<>^();'`${}");
}

/* xperf and WPR look a name up on their own machine, which is better than our guess at its GUID. */
const char *provider_id_for_tools(const planned_provider *provider, char room[GUID_TEXT_SIZE]) {
    guid_format(&provider->id, room);
    return provider->id_is_guess ? provider->name : room;
}

/* Appends the word that has gathered in `word`, and empties it. */
static void flush_word(buffer *out, buffer *word) {
    command_append_word(out, buffer_text(word));
    buffer_free(word);
}

static void append_xperf_sizes(buffer *out, const record_plan *plan, const char *file) {
    buffer_printf(out, " -BufferSize %u -MinBuffers %u -MaxBuffers %u -MaxFile %u -FileMode %s -f %s\n",
                  (unsigned)plan->buffer_kb, (unsigned)plan->min_buffers, (unsigned)plan->max_buffers,
                  (unsigned)plan->file_mb, plan->is_ring ? "Circular" : "Sequential", file);
}

static void append_xperf_interval(buffer *out, const profile_source *source, uint32_t interval) {
    buffer_append_text(out, " -SetProfInt");
    if (source->id != TIMER_SOURCE)
        command_append_word(out, source->name);
    buffer_printf(out, " %u", (unsigned)interval);
}

static void append_xperf_kernel(buffer *out, const record_plan *plan) {
    buffer word = {0};
    buffer_append_text(out, "xperf -on ");
    append_flags(out, plan);
    if (plan->counted_count) {
        buffer_append_text(out, " -Pmc");
        append_counted(&word, plan, ",");
        flush_word(out, &word);
        buffer_append_text(out, " CSWITCH strict");
    }
    for (size_t i = 0; i < plan->sampled.count; i++)
        if (plan->sampled.items[i].source->id != TIMER_SOURCE)
            text_join(&word, ",", plan->sampled.items[i].source->name);
    if (word.size) {
        buffer_append_text(out, " -PmcProfile");
        flush_word(out, &word);
    }
    for (size_t i = 0; i < plan->sampled.count; i++)
        append_xperf_interval(out, plan->sampled.items[i].source, plan->sampled.items[i].interval);
    if (plan->stack_events.count) {
        buffer_append_text(out, " -StackWalk ");
        append_stack_events(out, plan);
    }
    append_xperf_sizes(out, plan, "etwperf-kernel.etl");
}

static void append_xperf_providers(buffer *out, const record_plan *plan) {
    buffer word = {0};
    for (size_t i = 0; i < plan->providers.list.count; i++) {
        const planned_provider *provider = &plan->providers.list.items[i];
        char room[GUID_TEXT_SIZE];
        text_join(&word, "+", provider_id_for_tools(provider, room));
        buffer_printf(&word, ":0x%" PRIx64 ":%u%s", provider->keywords, provider->level,
                      provider->with_stacks ? ":'stack'" : "");
    }
    buffer_append_text(out, "xperf -start etwperf-user -on");
    flush_word(out, &word);
    append_xperf_sizes(out, plan, "etwperf-user.etl");
}

static void append_xperf_javascript(buffer *out, const record_plan *plan, unsigned keywords) {
    char id[GUID_TEXT_SIZE];
    guid_format(&(guid)PROVIDER_JSCRIPT, id);
    if (plan->wants_javascript_rundown)
        buffer_printf(out, "xperf -capturestate etwperf-user %s:0x%x:5\n", id, keywords);
}

void plan_append_xperf(buffer *out, const record_plan *plan) {
    bool has_providers = plan->providers.list.count > 0;
    append_xperf_kernel(out, plan);
    if (has_providers)
        append_xperf_providers(out, plan);
    append_xperf_javascript(out, plan, JAVASCRIPT_KEYWORDS);
    buffer_append_text(out, "rem Run the workload here.\n");
    append_xperf_javascript(out, plan, JAVASCRIPT_RUNDOWN_KEYWORDS);
    if (plan->wants_dotnet_rundown) {
        char id[GUID_TEXT_SIZE];
        guid_format(&(guid)PROVIDER_DOTNET_RUNDOWN, id);
        buffer_printf(out, "xperf -start etwperf-rundown -on %s:0x%x:5 -f etwperf-rundown.etl\ntimeout /t 10\n", id,
                      DOTNET_RUNDOWN_KEYWORDS);
    }
    buffer_printf(out, "xperf%s%s -stop -d", plan->wants_dotnet_rundown ? " -stop etwperf-rundown" : "",
                  has_providers ? " -stop etwperf-user" : "");
    command_append_word(out, plan->output);
    buffer_append_text(out, "\n");
    for (size_t i = 0; i < plan->sampled.count; i++) {
        const profile_source *source = plan->sampled.items[i].source;
        if (source->interval && source->interval != plan->sampled.items[i].interval) {
            buffer_append_text(out, "xperf");
            append_xperf_interval(out, source, source->interval);
            buffer_append_text(out, "\n");
        }
    }
}
