/* The presets of `record`. One that samples counters gives a metric on every machine, or says why it cannot. */
#include "record/plan/names.h"
#include "record/plan/planner.h"

#define note_lack(p, ...) warnings_add((p)->context->warnings, "not_on_this_machine", __VA_ARGS__)

static void preset_ipc(planner *p) {
    bool has_cycles = sample_if_present(p, "cycles");
    bool has_instructions = sample_if_present(p, "instructions");
    if (has_cycles && has_instructions)
        return;
    sample_or_report(p, "Timer");
    if (!source_list_has_counters(p->context->sources))
        warnings_add(p->context->warnings, "no_counters",
                     "this machine lists no counters, so Timer is sampled and there will be no IPC; "
                     "`etwperf doctor` says why");
    else
        note_lack(p, "this machine has no counter for %s, so Timer is sampled and there will be no IPC",
                  has_cycles ? "instructions" : "cycles");
}

static void preset_cpu(planner *p) {
    sample_or_report(p, "Timer");
}

/* Where the machine cannot count what the misses are a part of, they are set against instructions. */
static void sample_base_of_rate(planner *p, const char *base, const char *in_words) {
    if (sample_if_present(p, base))
        return;
    note_lack(p, "this machine has no counter for %s, so there will be misses%s but no miss rate", in_words,
              sample_if_present(p, "instructions") ? " per 1,000 instructions" : "");
}

static void preset_branches(planner *p) {
    sample_or_report(p, "branch-misses");
    if (source_find(p->context->sources, "branch-misses"))
        sample_base_of_rate(p, "branches", "branches");
}

static bool is_sampled(const planner *p, const char *name) {
    for (size_t i = 0; i < p->plan->sampled.count; i++)
        if (text_equal_nocase(p->plan->sampled.items[i].source->name, name))
            return true;
    return false;
}

static void sample_last_level(planner *p) {
    sample_if_present(p, "LLCMisses");
    sample_base_of_rate(p, "LLCReference", "accesses to the last cache level");
    if (!is_sampled(p, "LLCMisses"))
        warnings_add(p->context->warnings, "same_counter",
                     "CacheMisses takes the place of LLCMisses, so there will be no miss rate; name LLCMisses instead");
}

/* The processor chooses the level of CacheMisses, so no count of accesses is known to match it. */
static void preset_cache(planner *p) {
    if (source_with_name(p->context->sources, "LLCMisses")) {
        sample_last_level(p);
        return;
    }
    bool has_some_level = sample_if_present(p, "CacheMisses");
    if (sample_if_present(p, "DcacheMisses")) {
        note_lack(p, "this machine has no counter for the last cache level, so the first level is sampled");
        sample_base_of_rate(p, "DcacheAccesses", "accesses to the first cache level");
        if (has_some_level)
            sample_if_present(p, "instructions");
    } else if (has_some_level) {
        note_lack(p,
                  "this machine does not say which cache CacheMisses is of, so there will be misses%s but no miss rate",
                  sample_if_present(p, "instructions") ? " per 1,000 instructions" : "");
    } else {
        sample_or_report(p, "cache-misses");
    }
}

/* A runtime's events only give names to what something else measures. */
typedef enum { NO_RUNTIME, RUNTIME_DOTNET, RUNTIME_JAVASCRIPT } runtime_kind;

/* Loader, Jit, NGen, EndEnumeration and the IL maps. .NET logs nothing when it first runs a ReadyToRun method. NGen and
 * EndEnumeration together make it list them as the process exits. */
#define DOTNET_EVENTS "Microsoft-Windows-DotNETRuntime:5:0x200b8"

/* The keyword UIUnresponsiveness, which has only the events of a thread that kept its messages waiting. */
#define UI_DELAY_EVENTS "Microsoft-Windows-Win32k:4:0x40000"

static const struct {
    const char *name;
    void (*choose_samples)(planner *p); /* Its samples get stacks. */
    const char *providers;
    const char *kernel;
    const char *stackwalk;
    bool names_its_reader; /* The analysis of the same name reads it. */
    runtime_kind runtime;
} presets[] = {
    {"ipc", .choose_samples = preset_ipc},
    {"cpu", .choose_samples = preset_cpu},
    {"branches", .choose_samples = preset_branches},
    {"cache", .choose_samples = preset_cache},
    {"waits", .providers = UI_DELAY_EVENTS, .kernel = "CSWITCH+DISPATCHER", .stackwalk = "CSwitch+ReadyThread",
     .names_its_reader = true},
    {"wakeups", .kernel = "CSWITCH+DISPATCHER+DPC", .stackwalk = "CSwitch+ReadyThread", .names_its_reader = true},
    {"interrupts", .kernel = "DPC+INTERRUPT", .names_its_reader = true},
    {"io", .kernel = "DISK_IO+DISK_IO_INIT+FILENAME+HARD_FAULTS",
     .stackwalk = "DiskReadInit+DiskWriteInit+DiskFlushInit+HardFault", .names_its_reader = true},
    {"dotnet", .providers = DOTNET_EVENTS, .runtime = RUNTIME_DOTNET},
    {"javascript", .providers = "Microsoft-JScript:5:0x1", .runtime = RUNTIME_JAVASCRIPT},
    {"windowsperf", .providers = "WindowsPerf Driver,WindowsPerf App"},
};

void apply_preset(planner *p, const char *name) {
    buffer names = {0};
    size_t i = 0;
    for (; i < COUNT_OF(presets) && !text_equal_nocase(name, presets[i].name); i++)
        text_join(&names, ", ", presets[i].name);
    if (i < COUNT_OF(presets)) {
        if (presets[i].choose_samples)
            presets[i].choose_samples(p);
        add_events(p, presets[i].providers, presets[i].kernel, presets[i].stackwalk);
        p->stacks |= presets[i].choose_samples != NULL;
        p->has_subject |= presets[i].runtime == NO_RUNTIME;
        p->plan->wants_dotnet_rundown |= presets[i].runtime == RUNTIME_DOTNET;
        p->plan->wants_javascript_rundown |= presets[i].runtime == RUNTIME_JAVASCRIPT;
        if (presets[i].names_its_reader && !p->plan->reader)
            p->plan->reader = presets[i].name;
    } else {
        warnings_add(p->context->problems, "unknown_name", "unknown preset '%s'; there are %s", name,
                     buffer_text(&names));
        p->has_subject = true;
    }
    buffer_free(&names);
}
