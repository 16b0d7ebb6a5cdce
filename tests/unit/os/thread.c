#include "os/thread.h"
#include "support/check.h"

enum { PLAYERS = 3, ROUNDS = 50 };

typedef struct {
    os_mutex *mutex;
    os_condition *turn_passed;
    unsigned seats_taken;
    unsigned turn;
    unsigned played_by[PLAYERS * ROUNDS];
} game;

static void play(void *context) {
    game *g = context;
    os_mutex_lock(g->mutex);
    unsigned seat = g->seats_taken++;
    for (unsigned round = 0; round < ROUNDS; round++) {
        while (g->turn % PLAYERS != seat)
            os_condition_wait(g->turn_passed, g->mutex);
        g->played_by[g->turn++] = seat;
        os_condition_wake_all(g->turn_passed);
    }
    os_mutex_unlock(g->mutex);
}

TEST(threads_take_turns) {
    game g = {.mutex = os_mutex_create(), .turn_passed = os_condition_create()};
    os_thread *players[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++)
        assert_ok(os_thread_start(play, &g, &players[i]));
    for (size_t i = 0; i < PLAYERS; i++)
        os_thread_join(players[i]);
    assert_int_equal(g.turn, PLAYERS * ROUNDS);
    for (unsigned turn = 0; turn < g.turn; turn++)
        assert_int_equal(g.played_by[turn], turn % PLAYERS);
    os_condition_destroy(g.turn_passed);
    os_mutex_destroy(g.mutex);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_take_turns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
