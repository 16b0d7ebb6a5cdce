/* The state and the screen of `record --pick`. It touches no terminal. */
#ifndef RECORD_PLAN_CHECKLIST_H
#define RECORD_PLAN_CHECKLIST_H

#include "record/plan/plan.h"

typedef enum { USE_NONE, USE_SAMPLE, USE_COUNT } source_use;

typedef struct {
    const profile_source *source;
    source_use use;
    uint32_t interval;
} checklist_row;

typedef struct {
    const source_list *sources;
    checklist_row *rows; /* One for each source. */
    size_t current;
    size_t first_shown;
    bool stacks;
    bool is_typing;
    uint64_t typed;    /* The digits of the interval that have been typed so far. */
    char message[160]; /* Why the last key did nothing. */
} checklist;

/* Ticks what `plan` has, which may be NULL. False when out of memory. */
bool checklist_init(checklist *list, const source_list *sources, const record_plan *plan, bool stacks);
void checklist_free(checklist *list);

typedef enum { CHECKLIST_OPEN, CHECKLIST_DONE, CHECKLIST_CANCELLED } checklist_state;

/* `key` is from os_keyboard_read(). */
checklist_state checklist_press(checklist *list, int key);

/* Appends a screen of at most `rows` by `columns`, with the escapes that draw it over the last one. */
void checklist_draw(checklist *list, unsigned rows, unsigned columns, buffer *out);

/* Appends the value of --count or of --sample, which is empty if no source has this use. */
void checklist_append_choice(const checklist *list, source_use use, buffer *out);

#endif
