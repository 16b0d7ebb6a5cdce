#include "analysis/registry.h"

#include "base/choices.h"

#define ADDRESS_OF_ANALYSIS(name) &name##_analysis,
const analysis_kind *const analyses[ANALYSIS_COUNT] = {EACH_ANALYSIS(ADDRESS_OF_ANALYSIS)};

etwperf_error *analysis_find(const char *name, const analysis_kind **out) {
    for (size_t i = 0; i < ANALYSIS_COUNT; i++) {
        *out = analyses[i];
        if (text_equal(analyses[i]->name, name))
            return NULL;
    }
    *out = NULL;
    choice_list known = {.nearest.typed = name};
    for (size_t i = 0; i < ANALYSIS_COUNT; i++)
        choices_offer(&known, analyses[i]->name);
    return choices_explain(&known, "analyses", error_new(ETWPERF_ERROR_USAGE, "there is no analysis '%s'", name));
}
