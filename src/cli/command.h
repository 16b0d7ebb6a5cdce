/* The commands. Help, the manual and completions all come from this table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "output/destination.h"
#include "query/analysis.h"

enum { EXIT_DONE = 0, EXIT_GATE_FAILED = 1, EXIT_USAGE = 2, EXIT_BAD_INPUT = 3, EXIT_OWN_FAILURE = 125 };

typedef struct command command;

typedef struct {
    const command *command;
    options options;
    ARRAY(const char *) operands; /* They are files, or a workload and its arguments. NULL follows the last. */
    bool wants_help;
} invocation;

struct command {
    const char *name;
    const char *summary;  /* One line, without a full stop. */
    const char *operands; /* For the usage line: "FILE...". */
    const char *description;
    help_example examples[MAX_HELP_EXAMPLES]; /* The unused ones are zeroed. */
    const analysis_kind *analysis;            /* If it is set, the help and further options come from it. */
    option_menu menu;
    bool takes_workload;                /* Options end at the first operand, as they do at "--". */
    int (*run)(const invocation *call); /* Returns the exit status. */
};

/* command_line_run() fills this list: a command for each analysis, then the others, then NULL. */
extern const command *commands[];

extern const command report_command, compare_command, demo_command, generate_command;
extern const command list_command, doctor_command, stat_command, record_command;

/* Every option of the command. */
option_menu command_menu(const command *c);

/* `arguments` follow the command's name. Free `call` even after an error. */
etwperf_error *command_parse(const command *c, char *const *arguments, size_t count, invocation *call);
void invocation_free(invocation *call);

/* --help is made from the tables of commands and options. */
void help_show_overview(os_stream stream);
void help_show_command(const command *c);

/* Appends the values that an option of this command takes, such as its keys or formats, joined by ", ". */
void help_append_choices(buffer *out, const command *c, const option_spec *spec);

/* Appends "-p, --process LIST" to `label`, and the option's help with its choices to `meaning`. */
void help_describe_option(const command *c, const option_spec *spec, buffer *label, buffer *meaning);

/* Runs a whole command line, less the program's name. Returns the exit status. */
int command_line_run(char *const *arguments, size_t count);

/* Runs the command's analysis on its operands. The result goes to -o, or else to standard output or `default_output`.
 */
int command_analyse(const invocation *call);
int command_analyse_to(const invocation *call, const char *default_output);

/* The command's options that are in `menu` or about the output, as the library takes them. NULL when out of memory. */
const char *const *command_library_options(const invocation *call, const option_menu *menu, const char *default_output,
                                           arena *memory);

/* This is an etwperf_progress_callback, whose context is what console_progress() gave. */
int command_show_progress(void *bar, const char *activity, uint64_t done, uint64_t total);

/* These two serve the commands that make a result by themselves. Close the destination even after an error. Writing
 * also shows the warnings on standard error. */
etwperf_error *command_open_output(const invocation *call, destination *to);
etwperf_error *command_write_result(const invocation *call, destination *to, result *r);

#endif
