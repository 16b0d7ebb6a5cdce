/* A plan in words, and as the same recording for Microsoft's tools. */
#ifndef RECORD_PLAN_TEXT_H
#define RECORD_PLAN_TEXT_H

#include "record/plan/plan.h"

void plan_append_summary(buffer *out, const record_plan *plan);

/* Appends commands for cmd.exe, with a remark where the workload goes. */
void plan_append_xperf(buffer *out, const record_plan *plan);

/* Appends a profile for WPR, named "etwperf". */
void plan_append_wprp(buffer *out, const record_plan *plan);

/* Returns the name, or the GUID written in `room`, by which Microsoft's tools will find the provider. */
const char *provider_id_for_tools(const planned_provider *provider, char room[GUID_TEXT_SIZE]);

/* Appends a space and the word, quoted if a Windows shell would take it apart. */
void command_append_word(buffer *out, const char *word);

#endif
