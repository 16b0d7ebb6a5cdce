/* Lookups in an address space, judged by a plain scan of everything that was ever mapped. */
#include "model/address_space.h"
#include "support/check.h"

static uint64_t next_random(uint64_t *state, uint64_t below) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 33) % below;
}

static const code_range *scan(const address_space *space, code_range wanted, uint32_t epoch) {
    for (const mapping *m = space->all.items; m && m < space->all.items + space->all.count; m++)
        if (m->born <= epoch && epoch < m->died && m->code->base <= code_range_last(wanted) &&
            wanted.base <= code_range_last(*m->code))
            return m->code;
    return NULL;
}

/* Each load replaces what it overlaps, as JIT code and reloaded images do. */
static void check_loads(uint32_t count, uint64_t room) {
    const uint64_t base = 0x7FF600000000;
    address_space space = {0};
    code_range *codes = calloc(count, sizeof *codes);
    assert_non_null(codes);
    uint64_t state = count;
    for (uint32_t epoch = 1; epoch <= count; epoch++) {
        code_range *code = &codes[epoch - 1];
        *code = (code_range){base + next_random(&state, room), 1 + next_random(&state, 64)};
        assert_int_equal(address_space_overlap(&space, *code) != NULL, scan(&space, *code, epoch) != NULL);
        for (mapping *old; (old = address_space_overlap(&space, *code)) != NULL;)
            address_space_unmap(&space, old, epoch);
        assert_non_null(address_space_map(&space, code, epoch));
    }
    address_space_finish(&space);
    for (uint32_t i = 0; i < count; i++) {
        code_range at = {codes[i].base + next_random(&state, 80), 1};
        uint32_t epoch = (uint32_t)next_random(&state, count + 2);
        epoch_span steady = {0, EPOCH_NEVER};
        const code_range *found = address_space_find(&space, at.base, epoch, &steady);
        assert_ptr_equal(found, scan(&space, at, epoch));
        assert_ptr_equal(found, scan(&space, at, steady.first));
        assert_ptr_equal(found, scan(&space, at, steady.end - 1));
    }
    address_space_free(&space);
    free(codes);
}

TEST(code_that_is_replaced_again_and_again_is_found_at_its_own_time) {
    check_loads(100, 200);
    check_loads(2000, 3000);
}

TEST(much_code_that_seldom_overlaps_is_found_too) {
    check_loads(5000, 2000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_that_is_replaced_again_and_again_is_found_at_its_own_time),
        cmocka_unit_test(much_code_that_seldom_overlaps_is_found_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
