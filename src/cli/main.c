#include "cli/console.h"
#include "cli/elevate/elevate.h"
#include "os/system.h"

int main(int argc, char **argv) {
    os_return_freed_memory();
    arena memory = {0};
    char **arguments = os_arguments(&memory, &argc, argv);
    int status =
        arguments ? program_run(arguments + 1, argc > 0 ? (size_t)argc - 1 : 0) : console_fail(error_no_memory());
    arena_free(&memory);
    return status;
}
