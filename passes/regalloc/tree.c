/* regalloc: the tree allocator. One walk weighs each local by the loops and arms that use it; then each is given its
 * home, once, hottest first. Nothing is spilled and retried: a local that finds no register is a memory operand, and
 * may still have one inside the loops that use it.
 *
 *   a = ...                                 a: slot
 *   (ite c (x = ... x ...)          =>      x: rax
 *          (y = ... y ...))                 y: rax, since arms share registers
 *   (loop ... a = add a 1 ...)              a: rcx inside the loop, loaded before it and stored on each way out
 */
#include "passes/regalloc/demand.h"
#include "passes/regalloc/occupancy.h"

enum { PRIORITY_COUNT = 128, SAVE_AND_RESTORE = 2, PARTNER_DEPTH = 3, LEFT_FOR_TEMPORARIES = 3 };

typedef struct Allocator {
    Allocation *allocation;
    Demands demands;
    Occupancy occupancy;
    RegisterSet used;
} Allocator;

/* What a value would meet in the gaps that it needs. */
typedef struct Obstacles {
    RegisterSet taken, pinned;
    uint64_t call_weight;
} Obstacles;

static void add_obstacles(const Allocator *allocator, Obstacles *obstacles, uint32_t from, uint32_t to) {
    obstacles->taken |= occupancy_taken(&allocator->occupancy, from, to);
    if (from == to - 1) return; /* no step lies within */
    const Clobbers *first = &allocator->demands.clobbers[from];
    const Clobbers *last = &allocator->demands.clobbers[to - 1];
    obstacles->call_weight += last->call_weight - first->call_weight;
    if (last->divisions != first->divisions) obstacles->pinned |= REGISTER_BIT(RAX) | REGISTER_BIT(RDX);
    if (last->shifts != first->shifts) obstacles->pinned |= REGISTER_BIT(RCX);
}

/* The free registers that cost least, or none if a slot costs less. A caller-saved one is saved round each call that
 * the value crosses, and a callee-saved one once, unless another local has paid for that already. */
static RegisterSet cheapest_registers(const Allocator *allocator, RegisterSet choices, Obstacles obstacles,
                                      uint64_t slot_cost) {
    RegisterSet available = choices & ~obstacles.taken;
    RegisterSet caller_saved = available & CALLER_SAVED & ~obstacles.pinned;
    uint64_t call_cost = SAVE_AND_RESTORE * obstacles.call_weight;
    uint64_t entry_cost = (uint64_t)SAVE_AND_RESTORE * ENTRY_WEIGHT;
    if (caller_saved && !call_cost) return caller_saved;
    if (available & CALLEE_SAVED & allocator->used) return available & CALLEE_SAVED & allocator->used;
    if (caller_saved && call_cost < entry_cost && call_cost < slot_cost) return caller_saved;
    if ((available & CALLEE_SAVED) && entry_cost <= slot_cost) return available & CALLEE_SAVED;
    return call_cost < slot_cost ? caller_saved : 0;
}

/* The registers of arguments come last, so that they stay free for the values that want them. */
static Register any_register(RegisterSet candidates) {
    static const uint8_t order[] = {RAX, R10, R9, R8, RCX, RDX, RSI, RDI};
    if (candidates & FLOAT_REGISTERS) return REGISTER_COUNT - 1 - __builtin_clz(candidates);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (candidates & REGISTER_BIT(order[i])) return order[i];
    return first_register(candidates);
}

static Register choose_register(const Allocator *allocator, uint32_t local, RegisterSet cheapest, RegisterSet spare) {
    const Lifetime *lifetimes = allocator->allocation->lifetimes;
    const Demand *demands = allocator->demands.locals;
    uint32_t source = ref_index(demands[local].source);
    uint32_t target = ref_index(demands[local].target);
    Register target_wants = lifetimes[target].reg == NO_REGISTER ? demands[target].wanted : NO_REGISTER;
    const Register hints[] = {lifetimes[target].reg, demands[local].wanted, lifetimes[source].reg, target_wants};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if ((cheapest | spare) & REGISTER_BIT(hints[i])) return hints[i];
    RegisterSet harmless = cheapest & ~REGISTER_BIT(lifetimes[ref_index(demands[local].rival)].reg);
    return any_register(harmless ? harmless : cheapest);
}

static void take(Allocator *allocator, Register reg, uint32_t from, uint32_t to) {
    occupancy_take(&allocator->occupancy, from, to, reg);
    allocator->used |= REGISTER_BIT(reg);
}

/* The registers that a local could have for a whole loop without being saved round calls. */
static RegisterSet registers_for_loop(const Allocator *allocator, RegisterSet choices, const Loop *loop) {
    Obstacles obstacles = {0};
    add_obstacles(allocator, &obstacles, loop->first, loop->last + 1);
    RegisterSet available = choices & ~obstacles.taken & ~obstacles.pinned;
    if (obstacles.call_weight || !(available & CALLER_SAVED)) return available & CALLEE_SAVED;
    return available & CALLER_SAVED;
}

/* Gives the local a register in the widest loop round `inner` that has one. Returns the rehome, or 0. */
static uint32_t rehome_around(Allocator *allocator, uint32_t local, uint32_t inner) {
    Allocation *allocation = allocator->allocation;
    RegisterSet choices = allocation_choices(allocation, &allocation->lifetimes[local]);
    uint32_t widest = 0;
    RegisterSet candidates = 0;
    for (uint32_t loop = inner; loop; loop = allocation->loops.items[loop].parent) {
        RegisterSet available = registers_for_loop(allocator, choices, &allocation->loops.items[loop]);
        if (!available) break;
        widest = loop;
        candidates = available;
    }
    if (!widest || !allocation->steps.items[allocation->loops.items[widest].first].weight) return 0;
    Register reg = any_register(candidates);
    take(allocator, reg, allocation->loops.items[widest].first, allocation->loops.items[widest].last + 1);
    return allocation_rehome(allocation, widest, local_ref(local), reg, false);
}

static bool loop_is_within(const Allocation *allocation, uint32_t inner, uint32_t outer) {
    return inner >= outer && allocation->loops.items[inner].last <= allocation->loops.items[outer].last;
}

/* The uses within one loop are neighbours in the list. */
static void rehome_in_loops(Allocator *allocator, uint32_t local) {
    Allocation *allocation = allocator->allocation;
    const LoopUse *uses = allocator->demands.loop_uses.items;
    uint32_t rehome = 0;
    for (uint32_t use = allocator->demands.locals[local].first_loop_use; use; use = uses[use].next) {
        if (!rehome || !loop_is_within(allocation, uses[use].loop, allocation->rehomes.items[rehome].loop))
            rehome = rehome_around(allocator, local, uses[use].loop);
        if (rehome) allocation->rehomes.items[rehome].is_set |= uses[use].is_set;
    }
}

static bool try_register(Allocator *allocator, uint32_t local, int must_leave) {
    Lifetime *lifetime = &allocator->allocation->lifetimes[local];
    const Span *spans = allocator->allocation->spans.items;
    Obstacles obstacles = {0};
    for (uint32_t span = lifetime->first_span; span; span = spans[span].next)
        add_obstacles(allocator, &obstacles, spans[span].from, spans[span].to);
    RegisterSet choices = allocation_choices(allocator->allocation, lifetime);
    RegisterSet cheapest = cheapest_registers(allocator, choices, obstacles, allocator->demands.locals[local].weight);
    if (!cheapest || (must_leave && __builtin_popcount(choices & ~obstacles.taken) <= must_leave)) return false;
    RegisterSet spare = choices & ~obstacles.taken & CALLEE_SAVED & allocator->used;
    lifetime->reg = (uint8_t)choose_register(allocator, local, cheapest, spare);
    for (uint32_t span = lifetime->first_span; span; span = spans[span].next)
        take(allocator, lifetime->reg, spans[span].from, spans[span].to);
    return true;
}

/* A short life fits into a longer partner's register more easily than the other way round. So a partner that is as
 * hot chooses ahead of its turn, while there are registers to spare. */
static void let_partners_choose(Allocator *allocator, uint32_t local, unsigned depth) {
    Demand *demands = allocator->demands.locals;
    const uint32_t partners[] = {ref_index(demands[local].target), ref_index(demands[local].source)};
    demands[local].has_tried = true;
    for (size_t i = 0; i < COUNT_OF(partners); i++) {
        uint32_t partner = partners[i];
        if (!partner || demands[partner].has_tried || demands[partner].weight < demands[local].weight) continue;
        if (depth < PARTNER_DEPTH) let_partners_choose(allocator, partner, depth + 1);
        demands[partner].has_tried = true;
        try_register(allocator, partner, LEFT_FOR_TEMPORARIES);
    }
}

static void give_home(Allocator *allocator, uint32_t local) {
    if (allocator->allocation->lifetimes[local].reg != NO_REGISTER) return;
    let_partners_choose(allocator, local, 0);
    if (!try_register(allocator, local, 0)) rehome_in_loops(allocator, local);
}

static unsigned bit_length(uint64_t value) {
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

/* The logarithm of weight squared over length: a register serves many short lives in the time of one long one. */
static unsigned priority(const Allocator *allocator, uint32_t local) {
    const Lifetime *lifetime = &allocator->allocation->lifetimes[local];
    unsigned rank = 2 * bit_length(allocator->demands.locals[local].weight) + 32;
    rank -= bit_length(lifetime->to - lifetime->from);
    return rank < PRIORITY_COUNT ? rank : PRIORITY_COUNT - 1;
}

static void give_homes_hottest_first(Allocator *allocator) {
    uint32_t local_count = allocator->allocation->fn->locals.count;
    uint32_t first[PRIORITY_COUNT] = {0};
    uint32_t *next = allocate(local_count, sizeof *next);
    for (uint32_t local = local_count - 1; local; local--) {
        if (!allocator->allocation->lifetimes[local].first_span) continue;
        unsigned rank = priority(allocator, local);
        next[local] = first[rank];
        first[rank] = local;
    }
    for (unsigned rank = PRIORITY_COUNT; rank--;)
        for (uint32_t local = first[rank]; local; local = next[local]) give_home(allocator, local);
    free(next);
}

static void allocate_on_tree(PassRun *run, Function *fn) {
    Allocation *allocation = allocation_begin(fn, (unsigned)pass_option(run, OPTION_REGISTERS));
    Allocator allocator = {allocation, demands_gather(allocation), occupancy_new(allocation->steps.count + 1), 0};
    give_homes_hottest_first(&allocator);
    demands_free(&allocator.demands);
    occupancy_free(&allocator.occupancy);
    allocation_finish(allocation);
    allocation_report(run, allocation);
}

const Pass REGALLOC_PASS = {
    .name = "regalloc",
    .summary = "gives each local a register or a stack slot, weighed by the loops and arms that use it",
    .form = FORM_NJVL,
    .stages = STAGES_LOWERED,
    .options = ALLOCATOR_OPTIONS,
    .run_function = allocate_on_tree,
};
