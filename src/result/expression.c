/* The arithmetic of metrics, kept as steps for a stack machine. */
#include "base/number.h"
#include "result/metric.h"

enum { MAX_STEPS = 1024, MAX_NESTING = 64 };

typedef expression_step step;

struct expression {
    const char *text;
    step steps[MAX_STEPS];
    size_t step_count;
    const char *names[MAX_STEPS];
    size_t name_count;
};

typedef struct {
    const char *at;
    arena *memory;
    expression *e;
    const char *problem;
    unsigned nesting;
} parser;

static void fail(parser *p, const char *problem) {
    p->problem = p->problem ? p->problem : problem;
}

static void emit(parser *p, step next) {
    if (p->e->step_count < MAX_STEPS)
        p->e->steps[p->e->step_count++] = next;
    else
        fail(p, "it is too long");
}

/* The next character, if it is one of `choices`; otherwise 0. */
static char accept(parser *p, const char *choices) {
    p->at += p->problem ? 0 : strspn(p->at, " \t");
    if (p->problem || !*p->at || !strchr(choices, *p->at))
        return 0;
    return *p->at++;
}

/* The name runs from `start` to where the parser is, with a quote at each end if `quotes` is 1. */
static void emit_name(parser *p, const char *start, size_t quotes) {
    expression *e = p->e;
    const char *name = arena_copy(p->memory, start + quotes, (size_t)(p->at - start) - 2 * quotes);
    size_t index = 0;
    while (name && index < e->name_count && !text_equal(e->names[index], name))
        index++;
    emit(
        p,
        (step){.action = '$', .name = index, .start = (uint32_t)(start - e->text), .end = (uint32_t)(p->at - e->text)});
    if (name && index == e->name_count && !p->problem)
        e->names[e->name_count++] = name;
}

/* How much of `text` is a name that needs no quotes. */
static size_t bare_name_size(const char *text) {
    size_t size = 0;
    while (is_letter(text[size]) || text[size] == '_' || (size && (is_digit(text[size]) || text[size] == '.')))
        size++;
    return size;
}

static void parse_sum(parser *p);

static void parse_operand(parser *p) { // NOLINT(misc-no-recursion): MAX_NESTING bounds it.
    char opener = accept(p, "(-+'\"");
    const char *start = p->at;
    double number;
    if (++p->nesting > MAX_NESTING) {
        fail(p, "it is nested too deeply");
    } else if (opener == '(') {
        parse_sum(p);
        if (!accept(p, ")"))
            fail(p, "a ')' is missing");
    } else if (opener == '-' || opener == '+') {
        parse_operand(p);
        if (opener == '-')
            emit(p, (step){.action = '~'});
    } else if (opener) {
        const char *end = strchr(start, opener);
        p->at = end ? end + 1 : start;
        if (end)
            emit_name(p, start - 1, 1);
        else
            fail(p, "a quote is not closed");
    } else if (bare_name_size(start)) {
        p->at += bare_name_size(start);
        emit_name(p, start, 0);
    } else if (number_scan_real(&p->at, &number)) {
        emit(p, (step){.action = '#', .number = number});
    } else {
        fail(p, "a name or a number is missing");
    }
    p->nesting--;
}

static void parse_product(parser *p) { // NOLINT(misc-no-recursion)
    parse_operand(p);
    for (char action; (action = accept(p, "*/")) != 0; emit(p, (step){.action = action}))
        parse_operand(p);
}

static void parse_sum(parser *p) { // NOLINT(misc-no-recursion)
    parse_product(p);
    for (char action; (action = accept(p, "+-")) != 0; emit(p, (step){.action = action}))
        parse_product(p);
}

etwperf_error *expression_parse(arena *memory, const char *text, const expression **out) {
    parser p = {.at = arena_strdup(memory, text), .memory = memory, .e = arena_alloc(memory, sizeof(expression))};
    *out = NULL;
    if (!p.e || !p.at)
        return error_no_memory();
    p.e->text = p.at;
    parse_sum(&p);
    if (*p.at)
        fail(&p, "one of + - * / is missing");
    if (memory_failed())
        return error_no_memory();
    if (p.problem && *p.at)
        return error_new(ETWPERF_ERROR_USAGE, "%s at '%.40s'", p.problem, p.at);
    if (p.problem)
        return error_new(ETWPERF_ERROR_USAGE, "%s at its end", p.problem);
    *out = p.e;
    return NULL;
}

const expression *expression_if_valid(arena *memory, const char *text) {
    const expression *e = NULL;
    error_free(text ? expression_parse(memory, text, &e) : NULL);
    return e;
}

text_list expression_names(const expression *e) {
    return (text_list){(const char **)e->names, e->name_count};
}

const char *expression_quote(arena *memory, const char *name) {
    const char *quote = *name && !name[bare_name_size(name)] ? "" : strchr(name, '\'') ? "\"" : "'";
    return arena_printf(memory, "%s%s%s", quote, name, quote);
}

const char *expression_substitute(arena *memory, const expression *e, const char *const *operands) {
    buffer text = {0};
    size_t done = 0;
    for (const step *s = e->steps; s < e->steps + e->step_count; s++) {
        if (s->action == '$' && operands[s->name]) {
            buffer_append(&text, e->text + done, s->start - done);
            buffer_append_text(&text, operands[s->name]);
            done = s->end;
        }
    }
    buffer_append_text(&text, e->text + done);
    const char *kept = memory_failed() ? NULL : arena_strdup(memory, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

const expression_step *expression_steps(const expression *e, size_t *count) {
    *count = e->step_count;
    return e->steps;
}

static double apply(char action, double left, double right) {
    switch (action) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right == 0 ? (double)NAN : left / right;
    }
}

double expression_evaluate(const expression *e, const double *values) {
    /* Each level of nesting holds back at most a term and a factor. */
    double stack[2 * MAX_NESTING + 4] = {0};
    size_t depth = 1;
    for (const step *s = e->steps; s < e->steps + e->step_count; s++) {
        if (s->action == '#' || s->action == '$') {
            stack[depth++] = s->action == '#' ? s->number : values[s->name];
        } else if (s->action == '~') {
            stack[depth - 1] = -stack[depth - 1];
        } else if (depth > 2) {
            depth--;
            stack[depth - 1] = apply(s->action, stack[depth - 1], stack[depth]);
        }
    }
    return isfinite(stack[1]) ? stack[1] : (double)NAN;
}
