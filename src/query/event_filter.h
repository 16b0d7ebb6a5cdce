/* --provider and --name. */
#ifndef QUERY_EVENT_FILTER_H
#define QUERY_EVENT_FILTER_H

#include "base/options.h"
#include "events/describe/describe.h"

typedef struct {
    text_list providers;
    text_list names;
} event_filter;

extern const option_spec event_filter_options[]; /* provider, name */
extern const option_spec event_sum_options[];    /* sum */

/* `events` takes these, and `compare` passes them on to it. */
#define EVENT_OPTIONS event_filter_options, event_sum_options

/* The filter borrows from `o`. */
event_filter event_filter_read(const options *o);

bool event_filter_admits(const event_filter *filter, event_name words, const etl_record *record);

#endif
