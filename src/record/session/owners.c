/* Windows skips a sampled source for which no counter is free, and reports no error. Only the counters' owners show it.
 */
#include "base/text.h"
#include "record/plan/cpus.h"
#include "record/session/recorder.h"

/* What one CPU's counters say of the plan's samples. */
typedef struct {
    buffer unowned; /* These are the names of the sources that no counter is held for. */
    unsigned unowned_count;
    unsigned nameless_count; /* So many counters are sampled for a source that Windows does not name. */
    bool shows_sampling;
} owner_tally;

/* It is not known in which order the tag's letters lie. */
static bool is_sampler(const etw_counter_owner *owner) {
    return owner->kind >= ETW_OWNER_TAGGED &&
           (memcmp(&owner->tag, "KPrf", 4) == 0 || memcmp(&owner->tag, "frPK", 4) == 0);
}

static bool is_held_for(const etw_counter_owners *owners, uint32_t source) {
    for (uint32_t i = 0; i < owners->count; i++)
        if (owners->owners[i].kind == ETW_OWNER_WITH_SOURCE && owners->owners[i].source == source)
            return true;
    return false;
}

/* Timer does not need a counter everywhere, and the fixed counters may not be listed, so those are taken on trust. */
static owner_tally tally_owners(const record_plan *plan, const etw_counter_owners *owners) {
    owner_tally tally = {0};
    for (uint32_t i = 0; i < owners->count; i++)
        tally.nameless_count += is_sampler(&owners->owners[i]) && owners->owners[i].kind == ETW_OWNER_TAGGED;
    tally.shows_sampling = tally.nameless_count > 0;
    for (size_t i = 0; i < plan->sampled.count; i++) {
        const profile_source *source = plan->sampled.items[i].source;
        if (source_is_timer(source) || source_is_fixed(source))
            continue;
        if (is_held_for(owners, source->id)) {
            tally.shows_sampling = true;
        } else {
            text_join(&tally.unowned, ", ", source->name);
            tally.unowned_count++;
        }
    }
    return tally;
}

static void describe_lack(const recorder *r, uint32_t cpu, const owner_tally *tally, buffer *out) {
    const char *kind = cpu_class_name(&r->machine, cpu);
    if (tally->nameless_count)
        buffer_printf(out, "%u of ", tally->unowned_count - tally->nameless_count);
    buffer_append_text(out, buffer_text(&tally->unowned));
    if (!text_equal(kind, "core"))
        buffer_printf(out, " on each %s", kind);
}

etwperf_error *session_check_owners(recorder *r) {
    if (!kernel_mask_has(&r->plan.flags, KERNEL_PMC_PROFILE))
        return NULL;
    buffer lack = {0};
    buffer holders = {0};
    bool shows_sampling = false;
    for (uint32_t cpu = 0; cpu < r->machine.cpu_count; cpu++) {
        etw_counter_owners owners;
        if (!cpu_is_first_of_class(&r->machine, cpu) || !counter_owners_query(r->host, &r->sources, cpu, &owners))
            continue;
        owner_tally tally = tally_owners(&r->plan, &owners);
        shows_sampling |= tally.shows_sampling;
        if (tally.unowned_count > tally.nameless_count && !lack.size) {
            describe_lack(r, cpu, &tally, &lack);
            counter_owners_append(&holders, &owners, &r->sources);
        }
        buffer_free(&tally.unowned);
    }
    /* If no sampled source has an owner anywhere, this Windows may just not list them. */
    etwperf_error *error = NULL;
    if (lack.size && shows_sampling)
        error = error_new(ETWPERF_ERROR_SYSTEM,
                          "no counter is free for %s, so samples would be missing\n%s%s"
                          "ask for fewer counters, or end the tool that uses them",
                          buffer_text(&lack), buffer_text(&holders), holders.size ? "\n" : "");
    else if (holders.size)
        warnings_add(&r->warnings, "counter_busy", "Windows shows no counter for %s, so there may be no samples: %s",
                     buffer_text(&lack), buffer_text(&holders));
    buffer_free(&lack);
    buffer_free(&holders);
    return error;
}
