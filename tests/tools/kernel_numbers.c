/* Prints the numbers behind the names of the kernel's flags and stack-walk events, as a header for tests/outside/sdk.
 */
#include "base/text.h"
#include "record/plan/kernel_names.h"

#include <stdio.h>

static void print_number(void *context, const char *kind, const char *name, const char *implied) {
    (void)implied;
    kernel_mask mask = {0};
    stack_event_set set = {0};
    if (text_equal(kind, "flag")) {
        kernel_mask_parse(&mask, name, context);
        printf("#define FLAG_%s 0x%x\n", name, (unsigned)mask.words[0]);
    } else if (text_equal(kind, "stackwalk")) {
        stack_events_parse(&set, name, context);
        printf("#define OPCODE_%s %u\n", name, kernel_event_id(set.items[0]->hook).type);
    }
}

int main(void) {
    warnings problems = {0};
    kernel_names_list(print_number, &problems);
    warnings_free(&problems);
    return 0;
}
