/* The commands. Help, the manual and completions all come from this table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "output/format.h"
#include "query/analysis.h"

enum { EXIT_DONE = 0, EXIT_GATE_FAILED = 1, EXIT_USAGE = 2, EXIT_BAD_INPUT = 3, EXIT_OWN_FAILURE = 125 };

typedef struct command command;

typedef struct {
    const command *command;
    options options;
    ARRAY(const char *) operands; /* Files; or the workload and its arguments. A NULL follows the last. */
    bool wants_help;
} invocation;

typedef struct {
    const char *line; /* What follows "etwperf ". */
    const char *meaning;
} command_example;

struct command {
    const char *name;
    const char *summary;  /* One line, without a full stop. */
    const char *operands; /* For the usage line: "FILE...". */
    const char *description;
    command_example examples[5];   /* The unused ones are zeroed. */
    const analysis_kind *analysis; /* May be NULL. Its options and those of output are added to `menu`. */
    option_menu menu;
    bool takes_workload;                /* Options end at the first operand, as they do at "--". */
    int (*run)(const invocation *call); /* Returns the exit status. */
};

/* Ends with NULL. */
extern const command *const commands[];
extern const command timeline_command;

extern const command wakeups_command;
extern const command info_command, dump_command, counters_command, profile_command, symbols_command;
extern const command compare_command;
extern const command demo_command;
extern const command generate_command;
extern const command report_command;
extern const command list_command, doctor_command, stat_command, record_command;

/* Every option of the command. */
option_menu command_menu(const command *c);

/* `arguments` follow the command's name. Free `call` even after an error. */
etwperf_error *command_parse(const command *c, char *const *arguments, size_t count, invocation *call);
void invocation_free(invocation *call);

/* Runs a whole command line, less the program's name. Returns the exit status. */
int command_line_run(char *const *arguments, size_t count);

/* The `run` of a plain analysis: reads the operands, and writes the result as the options say. */
int command_run_analysis(const invocation *call);

/* Where and how --format, -o and --table say to write. Opening it first shows a bad path before any long work. */
typedef struct {
    const output_format *format;
    output_settings settings;
    sink out;
    buffer subject; /* For `settings`, as is the next. */
    buffer selection;
} destination;

/* Close it even after an error. */
etwperf_error *destination_open(const invocation *call, const output_format *default_format, destination *d);

/* Refuses to replace one of these. destination_open() has done so for the operands. */
etwperf_error *destination_check_inputs(const destination *d, text_list inputs);

/* Writes and commits the result, and shows its warnings on standard error. */
etwperf_error *destination_write(destination *d, const result *r);
void destination_close(destination *d);

#endif
