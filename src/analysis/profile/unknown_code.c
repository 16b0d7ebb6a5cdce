#include "analysis/profile/unknown_code.h"

#include "base/number.h"

/* A healthy trace has a few percent in stubs that no event describes, and a handful of samples show nothing. */
enum { LARGE_PERCENT = 10, FEWEST_SAMPLES = 10 };

void unknown_samples_add(unknown_samples *u, const process *p, uint64_t ip, uint64_t count) {
    u->count += count;
    if (ip >> 63)
        u->in_kernel += count;
    else if (array_extend_to(&u->by_process, p->index + (size_t)1))
        u->by_process.items[p->index] += count;
}

/* `names` ends with NULL. */
static bool has_module(code_map *code, const process *p, const char *const *names) {
    for (size_t i = 0; i < p->images.all.count; i++) {
        const code_module *module = code_map_module(code, code_image_in(&p->images, i));
        for (const char *const *name = names; module && *name; name++)
            if (text_equal_nocase(module->identity.name, *name))
                return true;
    }
    return false;
}

static const char *likely_cause(code_map *code, const process *p) {
    static const char *const dotnet[] = {"clr.dll", "coreclr.dll", "mscorwks.dll", NULL};
    static const char *const javascript[] = {
        "node.exe", "chrome.dll", "chrome_child.dll", "msedge.dll", "jscript9.dll", "chakra.dll", NULL};
    rundown_state rundown = code_map_rundown(code, p);
    if (p->pid == ETL_NO_ID)
        return "The trace does not say which process their threads belong to, as when it is filtered or cut";
    if (rundown == RUNDOWN_BEGUN)
        return "Its .NET rundown did not finish, so some JIT code has no name. Give the rundown more time";
    if (!p->images.all.count)
        return "The trace lists none of its modules, as when it is filtered, cut or recorded without image events";
    if (rundown == RUNDOWN_NONE && has_module(code, p, dotnet))
        return "That is probably .NET JIT code, and the trace has no rundown to name it. Record with --preset dotnet";
    if (p->role || has_module(code, p, javascript))
        return "That is probably JIT code of JavaScript or WebAssembly. Record the provider "
               "57277741-3638-4a4b-bdba-0ac6e45da56c to name "
               "JavaScript";
    return "That is probably JIT code that no event describes, or a module whose events were lost or filtered out";
}

void unknown_samples_warn(const unknown_samples *u, analysis_task *task, uint64_t selected) {
    if (u->count < FEWEST_SAMPLES || u->count * 100 < selected * LARGE_PERCENT)
        return;
    const process *worst = NULL;
    uint64_t most = u->in_kernel;
    for (size_t i = 0; i < u->by_process.count; i++) {
        if (u->by_process.items[i] > most) {
            most = u->by_process.items[i];
            worst = model_identities(task->model)->processes.items[i];
        }
    }
    warnings_add(&task->result->warnings, "unknown_code",
                 "%s of the samples are in no known module or method, %s of them in %s. %s",
                 number_share((double)u->count, (double)selected).text,
                 most == u->count ? "all" : number_grouped(most).text,
                 !worst                        ? "the kernel"
                 : worst->name == unknown_name ? "a process without a name"
                                               : worst->name,
                 worst ? likely_cause(model_code(task->model), worst)
                       : "The trace probably lacks the list of drivers, as when it is filtered, cut or recorded "
                         "without image events");
}

void unknown_samples_free(unknown_samples *u) {
    array_free(&u->by_process);
}
