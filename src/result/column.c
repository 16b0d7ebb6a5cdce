#include "result/column.h"

#include "base/text.h"

const column_spec run_columns[] = {
    {"processor", FACT_TEXT},     {"cpus", FACT_COUNT},  {"duration_s", FACT_SECONDS},  {"events_lost", FACT_COUNT},
    {"buffers_lost", FACT_COUNT}, {"method", FACT_TEXT}, {"kernel_mode", FACT_BOOLEAN},
};

const char *const column_type_words[] = {NULL, "count", "real", "text", "boolean", "json"};
const char *const column_merge_words[] = {"same", "key", "id", "sum", "maximum", "mean", "formula"};
const char *const column_better_words[] = {"lower", "neither", "higher"};
const char *const column_flag_words[] = {"any_case", "alternatives", "supporting"};
const char *const column_text_words[] = {"unit",     "weight", "formula", "samples",
                                         "overlaps", "scaled", "spread",  "repeats"};

const char **column_text(column *c, size_t index) {
    const char **fields[COLUMN_TEXT_COUNT] = {&c->unit,     &c->weight, &c->formula, &c->samples,
                                              &c->overlaps, &c->scaled, &c->spread,  &c->repeats};
    return fields[index];
}

bool column_has_unit(const column *c, const char *unit) {
    return c->unit && text_equal(c->unit, unit);
}

size_t column_heading_size(const column *c) {
    const char *ending = column_has_unit(c, "%") ? "_pct" : column_has_unit(c, "s") ? "_s" : "";
    size_t size = strlen(c->name);
    return size > strlen(ending) && text_ends_with_nocase(c->name, ending) ? size - strlen(ending) : size;
}
