#include "cli/console.h"

#include "base/text.h"
#include "cli/command.h"
#include "os/system.h"
#include "output/text_cell.h"

enum { BAR_WIDTH = 24 };

static const double first_drawing_s = 0.4;
static const double redrawing_s = 0.1;

static const char *program = "etwperf";

static struct {
    double next_drawing_s;
    unsigned columns;
    bool is_shown;
} bar;

void console_set_program(const char *name) {
    program = name;
}

/* Frees `text`. There is nowhere to report that a message could not be shown. */
static void send(os_stream stream, buffer *text) {
    error_free(os_file_write(os_file_standard(stream), text->data, text->size));
    buffer_free(text);
}

void console_print(os_stream stream, const char *format, ...) {
    console_clear_progress();
    buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    send(stream, &text);
}

static void say(const char *colour, const char *label, const char *message) {
    console_clear_progress();
    bool has_colour = *colour && os_terminal_has_colour(OS_STDERR);
    buffer line = {0};
    buffer_printf(&line, "%s: %s%s%s", program, has_colour ? colour : "", label, has_colour ? "\x1b[0m" : "");
    text_append_printable(&line, message);
    buffer_append_u8(&line, '\n');
    send(OS_STDERR, &line);
}

void console_note(const char *format, ...) {
    buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    say("", "", buffer_text(&text));
    buffer_free(&text);
}

void console_warnings(const warnings *w) {
    for (size_t i = 0; i < w->list.count; i++)
        say("\x1b[33m", "warning: ", w->list.items[i].message);
}

int console_fail(etwperf_error *error) {
    if (!error)
        return EXIT_DONE;
    int status = error->code == ETWPERF_ERROR_USAGE ? EXIT_USAGE : EXIT_BAD_INPUT;
    say("\x1b[31m", "error: ", error->message);
    error_free(error);
    return status;
}

static void draw(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context;
    double now_s = os_monotonic_s();
    if (now_s < bar.next_drawing_s)
        return;
    bar.next_drawing_s = now_s + redrawing_s;
    buffer line = {0};
    if (total) {
        size_t filled = (size_t)((double)MIN_OF(done, total) / (double)total * BAR_WIDTH);
        buffer_append_u8(&line, '[');
        buffer_fill(&line, '#', filled);
        buffer_fill(&line, '.', BAR_WIDTH - filled);
        buffer_printf(&line, "] %3u%% ", (unsigned)((double)MIN_OF(done, total) / (double)total * 100));
    } else {
        buffer_printf(&line, "%llu MB ", (unsigned long long)(done >> 20));
    }
    text_append_printable(&line, activity);
    buffer shown = {0};
    buffer_append_u8(&shown, '\r');
    text_append_cut(&shown, buffer_text(&line), bar.columns ? bar.columns - 1 : 79, false);
    buffer_append_text(&shown, "\x1b[K");
    buffer_free(&line);
    send(OS_STDERR, &shown);
    bar.is_shown = true;
}

progress console_progress(void) {
    os_terminal terminal = os_terminal_of(OS_STDERR);
    bar.next_drawing_s = os_monotonic_s() + first_drawing_s;
    bar.columns = terminal.columns;
    return (progress){.report = terminal.takes_escapes ? draw : NULL};
}

void console_clear_progress(void) {
    static const char clear[] = "\r\x1b[K";
    if (bar.is_shown)
        error_free(os_file_write(os_file_standard(OS_STDERR), clear, strlen(clear)));
    bar.is_shown = false;
}
