/* Loop-invariant code motion. What may panic moves only if it would have run first anyway, and only past a copy of the
 * loop's test, so panics keep their order and a loop that never runs has none.
 *
 *   (loop (k < n) row = a[i]; s = s + row[k]; ...)      (ite (k < n) row = a[i]; (loop (k < n) s = s + row[k]; ...))
 *
 * In machine code a load also moves if the loop writes its place only by name. Those stores then set its result too.
 *
 *   (loop ... t = load p; store (t + 1) p)              t = load p; (loop ... u = t + 1; store u p; t = u)
 */
#include <string.h>

#include "ir/effects.h"
#include "ir/njvl/live.h"
#include "passes/loop_stores.h"
#include "passes/pass.h"

enum { MAX_TEST_SIZE = 8, MAX_COMPARED = 32 };

typedef struct Loop {
    Node *opening;
    LiveSet at_head;
    bool has_handler; /* a trap round it reads locals, which a panic must leave as they were */
} Loop;

typedef struct Assignments {
    uint32_t survey; /* in which it was counted */
    uint32_t count;
    Ref equal; /* a local that has the same value all through the loop, and is read in its place; or 0 */
} Assignments;

typedef struct Hoisting {
    PassRun *run;
    Function *fn;
    Liveness *live;
    bool containers_exist;        /* no local of a container's type is ever nil */
    VEC(Assignments) assignments; /* by local */

    Loop loop;
    uint32_t survey;
    HeapSet written;
    LoopStores stores;
    Indexes hoisted;
    bool has_equals;
    Node *entry_test; /* the ite round the loop, once it has one */
    bool in_body, test_can_repeat;
    bool certain;   /* the first iteration comes to the node in hand, unless it panics */
    bool untouched; /* and nothing that stays behind before it may panic or has an effect */
} Hoisting;

static Assignments *entry_of(Hoisting *hoisting, Ref local) {
    VEC_EXTEND(hoisting->assignments, ref_index(local) + 1);
    Assignments *entry = &hoisting->assignments.items[ref_index(local)];
    if (entry->survey != hoisting->survey) *entry = (Assignments){.survey = hoisting->survey};
    return entry;
}

static uint32_t *assignments_to(Hoisting *hoisting, Ref local) {
    return &entry_of(hoisting, local)->count;
}

static bool is_container(const Function *fn, Ref ref) {
    const TypeSystem *types = fn->module->language->types;
    return types && ref_is_local(ref) && types->is_container(fn->module->types, local_at(fn, ref)->type);
}

static bool is_plain_statement(const Hoisting *hoisting, const Node *node) {
    return !op_is_control(node->op) && effects_allow_reuse(node_effects(hoisting->fn, node)) &&
           !live_has(hoisting->live, hoisting->loop.at_head, node->dst);
}

static bool test_can_repeat(const Hoisting *hoisting) {
    const Function *fn = hoisting->fn;
    const Node *test = marker_next(fn, hoisting->loop.opening);
    uint32_t size = 0;
    for (const Node *node = node_next(fn, hoisting->loop.opening); node != test; node = node_next(fn, node))
        if (!op_is_guard(node->op) && (++size > MAX_TEST_SIZE || !is_plain_statement(hoisting, node))) return false;
    return true;
}

static void count_writes(Hoisting *hoisting) {
    const Function *fn = hoisting->fn;
    const Node *end = statement_end(fn, hoisting->loop.opening);
    hoisting->survey++;
    LoopStores *stores = &hoisting->stores;
    stores->otherwise_written = hoisting->written = stores->count = 0;
    for (const Node *node = hoisting->loop.opening; node != end; node = node_next(fn, node)) {
        if (node->dst) ++*assignments_to(hoisting, node->dst);
        if ((node->op == OP_KILL || node->op == OP_MOVE) && ref_is_local(node->args[0]))
            *assignments_to(hoisting, node->args[0]) += 2;
        if (OP_INFO[node->op].effects & EFFECT_WRITES) hoisting->written |= node_effects(fn, node).writes;
    }
    if (!hoisting->written || !module_is_open(fn->module)) return;
    for (Node *node = hoisting->loop.opening; node != end; node = node_next(fn, node)) {
        if (loop_stores_can_take(stores, fn, node) &&
            (!ref_is_local(node->args[1]) || !*assignments_to(hoisting, node->args[1]))) {
            stores->carriers[stores->count] = 0;
            stores->stores[stores->count++] = node;
        } else if (OP_INFO[node->op].effects & EFFECT_WRITES) {
            stores->otherwise_written |= node_effects(fn, node).writes;
        }
    }
}

static Overwriting overwriting_of(const Hoisting *hoisting, const Node *node, Effects effects) {
    if (!(effects.reads & hoisting->written)) return NEVER_OVERWRITTEN;
    bool may_be_known = node->op == OP_LOAD && hoisting->stores.count;
    return may_be_known ? loop_stores_overwrite(&hoisting->stores, hoisting->fn, node) : MAYBE_OVERWRITTEN;
}

static bool is_invariant(Hoisting *hoisting, const Node *node, Effects effects) {
    if (!op_is_computation(node->op) || !effects_allow_reuse(effects) || effects.flags & EFFECT_NO_RETURN) return false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (ref_is_local(node_args(node)[i]) && *assignments_to(hoisting, node_args(node)[i])) return false;
    return overwriting_of(hoisting, node, effects) != MAYBE_OVERWRITTEN;
}

/* Whether a load from a constant address lies within its global or slot. */
static bool is_within_object(const Function *fn, const Node *load) {
    const Module *module = fn->module;
    Constant base = constant_at(module, load->args[0]);
    if (load->access.always_valid) return base.kind == CONSTANT_GLOBAL || base.kind == CONSTANT_RUNTIME;
    if (base.kind <= CONSTANT_FUNCTION || load->arg_count > 1) return false;
    const Global *global = base.kind == CONSTANT_GLOBAL ? &module->globals.items[base.object] : NULL;
    uint64_t size = !global ? fn->slots.items[base.object].size : global->flags & GLOBAL_WEAK ? 0 : global->size;
    int64_t offset = (int64_t)base.offset + (int32_t)load->aux;
    return offset >= 0 && (uint64_t)offset + load->access.width <= size;
}

/* Whether it does no harm where the loop would not have run it. */
static bool can_speculate(const Hoisting *hoisting, const Node *node, Effects effects) {
    const Function *fn = hoisting->fn;
    int64_t divisor = 0;
    if (node->op == OP_DIV || node->op == OP_REM) return ref_as_int(fn->module, node->args[1], &divisor) && divisor > 0;
    if (node->op == OP_LOAD && ref_is_constant(node->args[0])) return is_within_object(fn, node);
    if (op_location(node->op) && node->arg_count && hoisting->containers_exist && is_container(fn, node->args[0]) &&
        fn->module->language->rules->can_read_early(fn, node))
        return true;
    return !(effects.flags & (EFFECT_PANICS | EFFECT_GUARDED)) && !(node->flags & NODE_SAFE);
}

static void add_entry_test(Hoisting *hoisting) {
    Function *fn = hoisting->fn;
    Node *opening = hoisting->loop.opening;
    const Node *test = marker_next(fn, opening);
    Builder builder = builder_before(fn, opening);
    if (opening->next != test->id) build_copy(&builder, fn, node_next(fn, opening), node_previous(fn, test), NULL);
    hoisting->entry_test = build_ite(&builder, test->args[0]);
    node_move_range(fn, opening, marker_next(fn, test), builder.place);
}

static void read_equals(Hoisting *hoisting, Node *node) {
    if (node->op == OP_KILL || node->op == OP_MOVE) return;
    for (Ref *arg = node_args(node); arg < node_args(node) + node->arg_count; arg++)
        if (ref_is_local(*arg) && entry_of(hoisting, *arg)->equal) *arg = entry_of(hoisting, *arg)->equal;
}

static bool computes_the_same(const Function *fn, const Node *a, const Node *b) {
    return a->op == b->op && a->aux == b->aux && a->type == b->type && a->arg_count == b->arg_count &&
           ref_type(fn, a->dst) == ref_type(fn, b->dst) &&
           !memcmp(node_args(a), node_args(b), a->arg_count * sizeof(Ref));
}

/* Arms that share no path may each compute one value, which `cse` cannot merge. Before the loop they meet, and would
 * take a register each. Only a lowered local can stand in for another whatever it holds. */
static void merge_with_hoisted(Hoisting *hoisting, Node *node) {
    const Function *fn = hoisting->fn;
    const Indexes *hoisted = &hoisting->hoisted;
    if (!node->dst || node->op == OP_COPY || fn->module->stage != STAGE_LOWERED) return;
    for (uint32_t i = 0; i < hoisted->count; i++) {
        const Node *earlier = node_at(fn, hoisted->items[i]);
        if (!computes_the_same(fn, earlier, node)) continue;
        node_rewrite(node, OP_COPY, earlier->dst, 0);
        entry_of(hoisting, node->dst)->equal = earlier->dst;
        hoisting->has_equals = true;
        return;
    }
    if (hoisted->count < MAX_COMPARED) VEC_PUSH(hoisting->hoisted, node->id);
}

static void hoist(Hoisting *hoisting, Node *node) {
    Function *fn = hoisting->fn;
    if (node->dst &&
        (*assignments_to(hoisting, node->dst) > 1 || live_has(hoisting->live, hoisting->loop.at_head, node->dst))) {
        Builder builder = builder_after(fn, node);
        Ref invariant = function_add_temporary(fn, local_at(fn, node->dst)->type);
        build_statement(&builder, OP_COPY, node->dst, invariant, 0);
        node->dst = invariant;
    }
    if (node->dst) *assignments_to(hoisting, node->dst) = 0;
    fn->needs_repair |= node_at(fn, node->previous)->op == OP_GUARD;
    node_move_range(fn, node, node, hoisting->loop.opening);
    merge_with_hoisted(hoisting, node);
}

static void carry(Hoisting *hoisting, Node *load) {
    Function *fn = hoisting->fn;
    Ref carrier = loop_stores_carrier(&hoisting->stores, fn, load);
    if (!carrier) {
        Node *first = node_clone(fn, load);
        carrier = first->dst = function_add_temporary(fn, ref_type(fn, load->dst));
        *assignments_to(hoisting, carrier) = 2;
        node_insert_before(fn, hoisting->loop.opening, first);
        loop_stores_carry(&hoisting->stores, fn, first);
    }
    node_rewrite(load, OP_COPY, carrier, 0);
}

static void consider(Hoisting *hoisting, Node *node) {
    if (hoisting->has_equals) read_equals(hoisting, node);
    Effects effects = node_effects(hoisting->fn, node);
    if (is_invariant(hoisting, node, effects)) {
        bool harmless = can_speculate(hoisting, node, effects);
        bool needs_test = !harmless && hoisting->in_body && !hoisting->entry_test &&
                          marker_next(hoisting->fn, hoisting->loop.opening)->args[0] != REF_TRUE;
        bool runs_first = hoisting->certain && hoisting->untouched && (!needs_test || hoisting->test_can_repeat) &&
                          !(effects.flags & EFFECT_PANICS && hoisting->loop.has_handler);
        if ((harmless || runs_first) && pass_may_rewrite(hoisting->run, hoisting->fn, node, "statements")) {
            if (needs_test) add_entry_test(hoisting);
            if (overwriting_of(hoisting, node, effects) == OVERWRITTEN_EXACTLY)
                carry(hoisting, node);
            else
                hoist(hoisting, node);
            return;
        }
    }
    /* In machine code only a fault could show that a load ran before a store. */
    bool is_plain_store = node->op == OP_STORE && !node->access.is_volatile && module_is_open(hoisting->fn->module);
    hoisting->untouched &= effects_allow_removal(effects) || is_plain_store;
}

/* Looks only at the loop's own statements, and at those of its arms that are not cold. */
static void hoist_from(Hoisting *hoisting) {
    Function *fn = hoisting->fn;
    const Node *test = marker_next(fn, hoisting->loop.opening);
    count_writes(hoisting);
    hoisting->test_can_repeat = test_can_repeat(hoisting);
    hoisting->entry_test = NULL;
    hoisting->hoisted.count = 0;
    hoisting->in_body = hoisting->has_equals = false;
    hoisting->certain = hoisting->untouched = true;
    for (Node *node = node_next(fn, hoisting->loop.opening), *next = NULL; node->id != test->aux; node = next) {
        next = node_next(fn, node);
        if (node == test) {
            hoisting->in_body = true;
            /* The copy of the test will have had its panics already. */
            hoisting->untouched |= hoisting->test_can_repeat && test->args[0] != REF_TRUE;
        } else if (!op_is_control(node->op)) {
            consider(hoisting, node);
        } else if (op_opens(node->op) || node->op == OP_ELSE || node->op == OP_JTRUE) {
            hoisting->certain &= node->op == OP_GUARD;
            if (node->op == OP_LOOP || node->op == OP_TRAP) next = node_next(fn, statement_end(fn, node));
            if (node->flags & NODE_COLD && node->op != OP_LOOP && node->op != OP_TRAP) next = marker_next(fn, node);
        }
    }
    for (Node *node = hoisting->loop.opening; hoisting->has_equals && node->id != test->aux; node = node_next(fn, node))
        read_equals(hoisting, node);
}

/* Most functions have nothing to hoist, and are spared the liveness walk. */
static bool has_invariant(Hoisting *hoisting) {
    const Function *fn = hoisting->fn;
    FOR_EACH_NODE (opening, fn) {
        if (opening->op != OP_LOOP) continue;
        hoisting->loop.opening = opening;
        count_writes(hoisting);
        const Node *end = statement_end(fn, opening);
        for (const Node *node = opening; node != end; node = node_next(fn, node))
            if (op_is_computation(node->op) && is_invariant(hoisting, node, node_effects(fn, node))) return true;
    }
    return false;
}

static bool some_container_starts_nil(Hoisting *hoisting) {
    Indexes unassigned = {0};
    live_unassigned(hoisting->live, &unassigned);
    bool found = false;
    for (uint32_t i = 0; i < unassigned.count; i++) found |= is_container(hoisting->fn, unassigned.items[i]);
    VEC_FREE(unassigned);
    return found;
}

static void hoist_from_loops(Hoisting *hoisting) {
    const Function *fn = hoisting->fn;
    Liveness *live = hoisting->live = live_begin(fn);
    VEC(Loop) loops = {0};
    for (Node *node; (node = live_previous(live));) {
        if (node->op == OP_CONTINUE)
            VEC_PUSH(loops, (Loop){marker_next(fn, node), live_other(live), live_on_panic(live) != 0});
        if (node->op == OP_COPY && ref_is_constant(node->args[0]) && is_container(fn, node->dst))
            hoisting->containers_exist = false;
    }
    hoisting->containers_exist &= !some_container_starts_nil(hoisting);
    /* Inner loops end first, so what leaves one may leave the next too. */
    while (loops.count) {
        hoisting->loop = VEC_POP(loops);
        hoist_from(hoisting);
    }
    live_end(live);
    VEC_FREE(loops);
}

static void hoist_invariants(PassRun *run, Function *fn) {
    Hoisting hoisting = {.run = run, .fn = fn, .containers_exist = true};
    if (has_invariant(&hoisting)) hoist_from_loops(&hoisting);
    VEC_FREE(hoisting.assignments);
    VEC_FREE(hoisting.hoisted);
}

const Pass LICM_PASS = {
    .name = "licm",
    .summary = "moves what a loop computes afresh each time to before it, keeping the order of panics",
    .form = FORM_NJVL,
    .stages = STAGES_ALL,
    .run_function = hoist_invariants,
};
