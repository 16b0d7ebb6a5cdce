#include "record/plan/checklist.h"

#include "base/number.h"
#include "base/utf.h"
#include "os/keyboard.h"
#include "record/plan/names.h"

#include <stdio.h>

enum { PAGE_ROWS = 10, LINES_AROUND_ROWS = 7, NAME_WIDTH = 34 };

bool checklist_init(checklist *list, const source_list *sources, const record_plan *plan, bool stacks) {
    *list = (checklist){
        .sources = sources, .rows = memory_zeroed(sources->list.count, sizeof *list->rows), .stacks = stacks};
    if (!list->rows)
        return false;
    const profile_source *first = sources->list.items;
    for (size_t i = 0; i < sources->list.count; i++)
        list->rows[i] = (checklist_row){first + i, USE_NONE, source_default_interval(first + i)};
    for (size_t i = 0; plan && i < plan->counted_count; i++)
        list->rows[plan->counted[i] - first].use = USE_COUNT;
    for (size_t i = 0; plan && i < plan->sampled.count; i++) {
        const planned_sample *sample = &plan->sampled.items[i];
        list->rows[sample->source - first] = (checklist_row){sample->source, USE_SAMPLE, sample->interval};
    }
    return true;
}

void checklist_free(checklist *list) {
    free(list->rows);
}

static unsigned count_of_use(const checklist *list, source_use use) {
    unsigned count = 0;
    for (size_t i = 0; i < list->sources->list.count; i++)
        count += list->rows[i].use == use;
    return count;
}

static unsigned count_chosen(const checklist *list) {
    return count_of_use(list, USE_SAMPLE) + count_of_use(list, USE_COUNT);
}

/* Returns false, and leaves a message, if the row may not have that use. */
static bool set_use(checklist *list, checklist_row *row, source_use use) {
    const checklist_row *twin = NULL;
    for (const checklist_row *other = list->rows; other < list->rows + list->sources->list.count; other++)
        if (other != row && other->use == use && sources_are_twins(other->source, row->source))
            twin = other;
    if (use == USE_COUNT && source_is_timer(row->source))
        snprintf(list->message, sizeof list->message, "%s can only be sampled.", row->source->name);
    else if (use && twin)
        snprintf(list->message, sizeof list->message, "%s measures the same.", twin->source->name);
    else if (use && !row->use && count_chosen(list) >= plan_total_limit(list->sources))
        snprintf(list->message, sizeof list->message, "This machine runs at most %u at once. Untick one first.",
                 (unsigned)plan_total_limit(list->sources));
    else if (use == USE_COUNT && row->use != use && count_of_use(list, use) >= plan_count_limit(list->sources))
        snprintf(list->message, sizeof list->message, "At most %u can be counted at once. Untick one first.",
                 (unsigned)plan_count_limit(list->sources));
    else
        row->use = use;
    return row->use == use;
}

static void finish_typing(checklist *list, checklist_row *row) {
    list->is_typing = false;
    if (!list->typed)
        return;
    row->interval = source_clamp_interval(row->source, list->typed);
    if (row->interval != list->typed)
        snprintf(list->message, sizeof list->message, "It takes intervals from %s to %s.",
                 number_grouped(row->source->min_interval).text, number_grouped(row->source->max_interval).text);
}

/* Returns true if typing the interval has used up the key. */
static bool type_interval(checklist *list, checklist_row *row, int key) {
    if (key >= '0' && key <= '9') {
        if (!list->is_typing)
            list->typed = 0;
        list->is_typing = set_use(list, row, USE_SAMPLE);
        list->typed = list->typed > UINT32_MAX ? list->typed : list->typed * 10 + (uint64_t)(key - '0');
        return true;
    }
    if (!list->is_typing)
        return false;
    if (key == OS_KEY_BACKSPACE)
        list->typed /= 10;
    else if (key == OS_KEY_CANCEL)
        list->is_typing = false;
    else if (key != OS_KEY_OTHER)
        finish_typing(list, row);
    return key == OS_KEY_BACKSPACE || key == OS_KEY_CANCEL || key == OS_KEY_ENTER || key == ' ';
}

static void move(checklist *list, int key) {
    size_t last = list->sources->list.count - 1;
    size_t step = key == OS_KEY_HOME || key == OS_KEY_END            ? last
                  : key == OS_KEY_PAGE_UP || key == OS_KEY_PAGE_DOWN ? PAGE_ROWS
                                                                     : 1;
    if (key == OS_KEY_UP || key == 'k' || key == OS_KEY_PAGE_UP || key == OS_KEY_HOME)
        list->current -= MIN_OF(step, list->current);
    else if (key == OS_KEY_DOWN || key == 'j' || key == OS_KEY_PAGE_DOWN || key == OS_KEY_END)
        list->current = MIN_OF(list->current + step, last);
}

checklist_state checklist_press(checklist *list, int key) {
    checklist_row *row = &list->rows[list->current];
    list->message[0] = 0;
    if (type_interval(list, row, key))
        return CHECKLIST_OPEN;
    switch (key) {
    case OS_KEY_CANCEL:
    case 'q':
        return CHECKLIST_CANCELLED;
    case OS_KEY_ENTER:
        if (count_chosen(list))
            return CHECKLIST_DONE;
        snprintf(list->message, sizeof list->message, "Tick a source first, or leave with q.");
        break;
    case ' ':
        if (!set_use(list, row, (source_use)((row->use + 1) % (USE_COUNT + 1))) && row->use)
            row->use = USE_NONE;
        break;
    case 's':
        set_use(list, row, row->use == USE_SAMPLE ? USE_NONE : USE_SAMPLE);
        break;
    case 'c':
        set_use(list, row, row->use == USE_COUNT ? USE_NONE : USE_COUNT);
        break;
    case 't':
        list->stacks = !list->stacks;
        break;
    default:
        move(list, key);
    }
    return CHECKLIST_OPEN;
}

/* Appends the line that has gathered in `line`, cut to fit, and empties that. */
static void flush_line(buffer *out, buffer *line, unsigned columns, const char *style) {
    const char *end = buffer_text(line) + line->size;
    buffer_append_text(out, style);
    unsigned width = 0;
    for (const char *at = buffer_text(line); at < end;) {
        uint32_t c = utf8_next(&at, end);
        width += (unsigned)MAX_OF(utf_width(c), 1);
        if (width < columns)
            utf8_append(out, utf_is_control(c) ? '?' : c);
    }
    buffer_append_text(out, "\x1b[0m\x1b[K\r\n");
    buffer_truncate(line, 0);
}

static void append_row(const checklist *list, size_t index, buffer *line) {
    static const char *const marks[] = {"[ ]       ", "[x] sample", "[x] count "};
    const checklist_row *row = &list->rows[index];
    const char *perf_name = counter_perf_name(row->source->name);
    bool is_current = index == list->current;
    buffer_printf(line, "%c %s %-*s", is_current ? '>' : ' ', marks[row->use], NAME_WIDTH, row->source->name);
    if (is_current && list->is_typing)
        buffer_printf(line, "%12.0llu_", (unsigned long long)list->typed);
    else
        buffer_printf(line, "%13s", row->use == USE_COUNT ? "" : number_grouped(row->interval).text);
    buffer_printf(line, "  %s", perf_name ? perf_name : "");
}

void checklist_draw(checklist *list, unsigned rows, unsigned columns, buffer *out) {
    size_t count = list->sources->list.count;
    size_t shown = MIN_OF(count, rows > LINES_AROUND_ROWS ? rows - LINES_AROUND_ROWS : 1);
    list->first_shown = MIN_OF(MIN_OF(list->first_shown, list->current), count - shown);
    if (list->current >= list->first_shown + shown)
        list->first_shown = list->current + 1 - shown;
    buffer line = {0};
    buffer_append_text(out, "\x1b[H");
    buffer_printf(&line, "%u chosen", count_chosen(list));
    if (list->sources->limit)
        buffer_printf(&line, " of at most %u", (unsigned)list->sources->limit);
    buffer_printf(&line, "    [%c] stacks    source %zu of %zu", list->stacks ? 'x' : ' ', list->current + 1, count);
    flush_line(out, &line, columns, "\x1b[1m");
    buffer_printf(&line, "%13s%-*s%13s  %s", "", NAME_WIDTH, "source", "interval", "perf's name");
    flush_line(out, &line, columns, "");
    for (size_t i = list->first_shown; i < list->first_shown + shown; i++) {
        append_row(list, i, &line);
        flush_line(out, &line, columns, i == list->current ? "\x1b[7m" : "");
    }
    const char *footer[] = {list->message, "Sample to see which functions; count for exact totals per thread.",
                            "Space tick   s sample   c count   0-9 interval   t stacks   Enter done   q quit"};
    for (size_t i = 0; i < COUNT_OF(footer); i++) {
        buffer_append_text(&line, footer[i]);
        flush_line(out, &line, columns, i ? "" : "\x1b[1m");
    }
    buffer_append_text(out, "\x1b[J");
    buffer_free(&line);
}

void checklist_append_choice(const checklist *list, source_use use, buffer *out) {
    for (const checklist_row *row = list->rows; row < list->rows + list->sources->list.count; row++) {
        if (row->use != use)
            continue;
        text_join(out, ",", row->source->name);
        if (use == USE_SAMPLE)
            buffer_printf(out, ":%u", (unsigned)row->interval);
    }
}
