#include "query/source_table.h"

table *sources_add_table(analysis_task *task, unsigned flags) {
    table *t = result_add_table(task->result, "sources", flags);
    t->title = "Sources";
    TABLE_COLUMN(t, "name", KEY_TEXT);
    TABLE_COLUMN(t, "id", FACT_COUNT, .flags = COLUMN_ID, .drop_rank = 1);
    TABLE_COLUMN(t, "use", KEY_TEXT);
    TABLE_COLUMN(t, "interval", FACT_COUNT, .flags = COLUMN_KEY);
    TABLE_COLUMN(t, "unit", FACT_TEXT);
    const sample_sources *sources = model_sources(task->model);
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
