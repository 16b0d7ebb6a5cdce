/* The manual's tables of counters and metrics, in Markdown. */
#include "cli/generate/generators.h"

#include "base/number.h"
#include "pmu/counters.h"
#include "pmu/metrics.h"

/* Appends a cell with the counter's names of the kinds from `first` to `last`. */
static void append_names(buffer *out, const pmu_counter *c, size_t first, size_t last) {
    const char *separator = "";
    for (size_t kind = first; kind <= last; kind++)
        for (size_t i = 0; i < MAX_NAMES_OF_KIND && c->names[kind][i]; i++, separator = ",")
            buffer_printf(out, "%s `%s`", separator, c->names[kind][i]);
    buffer_append_text(out, " |");
}

static void append_counter(buffer *out, const pmu_counter *c) {
    buffer_printf(out, "| %s |", c->measures);
    append_names(out, c, WINDOWS_NAMES, AMD_NAMES);
    for (size_t kind = OWN_NAMES; kind < NAME_KINDS; kind++)
        append_names(out, c, kind, kind);
    buffer_printf(out, " %s | %s |", c->substitute ? c->substitute : "",
                  c->interval ? number_grouped(c->interval).text : "");
    if (c->names[PERF_NAMES][0])
        buffer_printf(out, " %u:0x%llx", (unsigned)c->type, (unsigned long long)c->config);
    buffer_append_text(out, " |\n");
}

static void append_metrics(buffer *out, const char *heading, bool of_windowsperf) {
    static const char *const directions[] = {"lower", "", "higher"};
    buffer_printf(out, "\n### %s\n\n| Metric | Meaning | Unit | Better | Formula |\n| --- | --- | --- | --- | --- |\n",
                  heading);
    for (const pmu_metric *m = pmu_metrics; m->name; m++)
        if (of_windowsperf ? m->pmu : m->above)
            buffer_printf(out, "| `%s`%s%s | %s | %s | %s | `%s` |\n", m->name, m->product ? " on " : "",
                          m->product ? m->product : "", m->description, m->unit, directions[m->better + 1], m->formula);
}

void generate_catalogue(buffer *out) {
    buffer_append_text(out, "### Counters\n\n| Measures | Windows sources | etwperf | perf | Arm and WindowsPerf | "
                            "BenchmarkDotNet | Substitute | Interval | Linux code |\n"
                            "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
    for (const pmu_counter *c = pmu_counters; c->measures; c++)
        append_counter(out, c);
    append_metrics(out, "Standard metrics", false);
    append_metrics(out, "WindowsPerf's metrics", true);
}
