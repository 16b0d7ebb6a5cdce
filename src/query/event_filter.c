#include "query/event_filter.h"

const option_spec event_filter_options[] = {
    {"provider", 0, OPTION_LIST, "LIST", "Only these providers: names with * and ?, or GUIDs"},
    {"name", 0, OPTION_LIST, "LIST", "Only events of these names, with * and ?"},
    {0},
};

const option_spec event_sum_options[] = {
    {"sum", 0, OPTION_LIST, "FIELD", "Add up this field of the events, as the column FIELD.sum"},
    {0},
};

event_filter event_filter_read(const options *o) {
    return (event_filter){options_list(o, "provider"), options_list(o, "name")};
}

static bool matches_any(text_list patterns, const char *name, const etl_record *with_guid) {
    for (size_t i = 0; i < patterns.count; i++) {
        guid wanted;
        if (text_matches_glob(name, patterns.items[i]) ||
            (with_guid && guid_parse(patterns.items[i], &wanted) && etl_record_is_from(with_guid, &wanted)))
            return true;
    }
    return !patterns.count;
}

bool event_filter_admits(const event_filter *filter, event_name words, const etl_record *record) {
    return matches_any(filter->providers, words.provider, record) && matches_any(filter->names, words.name, NULL);
}
