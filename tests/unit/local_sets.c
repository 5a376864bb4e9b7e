/* Sets of locals, against plain arrays. */
#include "ir/njvl/local_sets.h"

#include "fuzz/random.h"
#include "tests/support/unit.h"

enum { MEMBERS = 48, SAVED = 16, STEPS = 4000 };

/* A few indexes spread over the universe, in order; a model has a bit for each. */
typedef struct Trial {
    LocalSets sets;
    uint32_t indexes[MEMBERS];
    uint32_t saved[SAVED];
    uint64_t models[SAVED], draft;
    Random random;
} Trial;

static bool difference_is_right(const Trial *trial, uint32_t a, uint32_t b) {
    Indexes refs = {0};
    local_sets_difference(&trial->sets, trial->saved[a], trial->saved[b], &refs);
    uint32_t count = 0;
    bool right = true;
    for (uint32_t i = 0; i < MEMBERS; i++) {
        if ((trial->models[a] & ~trial->models[b]) >> i & 1)
            right &= count < refs.count && refs.items[count++] == local_ref(trial->indexes[i]);
        right &= local_sets_has(&trial->sets, trial->saved[a], trial->indexes[i]) == (trial->models[a] >> i & 1);
        right &= draft_has(&trial->sets, trial->indexes[i]) == (trial->draft >> i & 1);
    }
    right &= count == refs.count && !trial->saved[a] == !trial->models[a];
    VEC_FREE(refs);
    return right;
}

static void take_step(Trial *trial, uint32_t a, uint32_t b) {
    uint32_t member = random_below(&trial->random, MEMBERS);
    uint64_t bit = (uint64_t)1 << member;
    switch (random_below(&trial->random, 16)) {
    case 0:
        trial->saved[a] = local_sets_union(&trial->sets, trial->saved[a], trial->saved[b]);
        trial->models[a] |= trial->models[b];
        break;
    case 1:
        draft_add_all(&trial->sets, trial->saved[a]);
        trial->draft |= trial->models[a];
        break;
    case 2:
    case 3:
        draft_reset(&trial->sets, b % 2 ? trial->saved[a] : 0);
        trial->draft = b % 2 ? trial->models[a] : 0;
        break;
    case 4:
    case 5:
    case 6:
        trial->saved[a] = draft_save(&trial->sets);
        trial->models[a] = trial->draft;
        break;
    default:
        draft_put(&trial->sets, trial->indexes[member], b % 2);
        trial->draft = b % 2 ? trial->draft | bit : trial->draft & ~bit;
    }
}

static void sets_agree_with_their_models_in_a_universe_of_any_size(void) {
    for (uint32_t gap = 1; gap < 100000; gap *= 4) {
        Trial trial = {.random = {gap}};
        for (uint32_t i = 0, index = 0; i < MEMBERS; i++)
            trial.indexes[i] = index += 1 + random_below(&trial.random, i % 3 ? gap : 2);
        local_sets_init(&trial.sets, trial.indexes[MEMBERS - 1] + 1);
        bool right = true;
        for (uint32_t step = 0; step < STEPS; step++) {
            uint32_t a = random_below(&trial.random, SAVED), b = random_below(&trial.random, SAVED);
            take_step(&trial, a, b);
            right &= difference_is_right(&trial, a, b);
        }
        CU_ASSERT(right);
        local_sets_free(&trial.sets);
    }
}

SUITE(TEST(sets_agree_with_their_models_in_a_universe_of_any_size));
