#include "query/source_table.h"

table *sources_add_table(analysis_job *job, unsigned flags) {
    table *t = result_add_table(job->result, "sources", flags);
    t->title = "Sources";
    table_add_column(t, "name", COLUMN_KEY, 0);
    table_add_column(t, "id", COLUMN_ID, 1);
    table_add_column(t, "use", COLUMN_KEY, 0);
    table_add_column(t, "interval", COLUMN_KEY, 0);
    table_add_column(t, "unit", 0, 0);
    const sample_sources *sources = model_sources(job->model);
    dict listed = {0};
    for (size_t i = 0; i < sources->periods.count; i++) {
        sample_period period = sources->periods.items[i];
        uint32_t key[] = {period.source->id, period.interval};
        if ((!period.source->samples && !period.source->was_started) || dict_find(&listed, key, sizeof key))
            continue;
        dict_put(&listed, key, sizeof key);
        TABLE_APPEND(t, cell_text(period.source->name), cell_count(period.source->id), cell_text("sampled"),
                     cell_count_if_known(period.interval),
                     cell_text(period.source->id == TIMER_SOURCE_ID ? "100 ns" : "events"));
    }
    dict_free(&listed);
    table_sort(t, 1, false);
    return t;
}

void sources_add_counters(const analysis_job *job, table *t, size_t counter_count) {
    for (size_t slot = 0; slot < counter_count; slot++)
        TABLE_APPEND(t, cell_text(model_counter_name(job->model, slot)), cell_null(), cell_text("counted"));
}
