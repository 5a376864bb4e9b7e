/* A loop gets no fixpoint. Checked and safe arithmetic cannot wrap: a local that the loop only adds to in that way
 * stays at or above its start, and the loop's condition bounds it from the other side. */
#include "passes/known_ranges.h"

#include "ir/effects.h"

/* Each query looks only this far, which keeps a walk linear. */
enum { MAX_CONDITIONS = 8, MAX_DEPTH = 3 };

/* No list or string is longer than the address space. */
static const Interval LENGTHS = {0, INT64_C(1) << 56};

void ranges_free(Ranges *ranges) {
    VEC_FREE(ranges->at_birth);
    VEC_FREE(ranges->inductions);
    map_free(&ranges->length_epochs);
    map_free(&ranges->induction_of);
}

static Module *module_of(const Ranges *ranges) {
    return walk_function(ranges->walk)->module;
}

static Interval range_of_type(const Ranges *ranges, TypeId type) {
    const Module *module = module_of(ranges);
    if (module_is_open(module))
        return type == TYPE_BOOLEAN ? (Interval){0, 1} : interval_of_rep(machine_type_rep(type));
    Interval interval = interval_all();
    bool trusted = type != TYPE_INT && module->stage != STAGE_LOWERED;
    return trusted && module->language->types->int_bounds(module->types, type, &interval.min, &interval.max)
               ? interval
               : interval_all();
}

static Interval known_at_birth(const Ranges *ranges, Version version) {
    int64_t value = 0;
    if (ref_as_int(module_of(ranges), version, &value)) return (Interval){value, value};
    bool known = ref_is_local(version) && ref_index(version) < ranges->at_birth.count;
    return known ? ranges->at_birth.items[ref_index(version)] : interval_all();
}

static Interval narrowed(Interval interval, Op op, bool is_left, Interval other) {
    int gap = op == OP_LT || op == OP_ULT;
    if (op == OP_EQ) return interval_meet(interval, other);
    if (op == OP_NE && other.min == other.max && interval.min < interval.max)
        return (Interval){interval.min + (interval.min == other.min), interval.max - (interval.max == other.min)};
    if (op == OP_ULT && is_left && other.min >= 0) return interval_meet(interval, (Interval){0, other.max - 1});
    if (op != OP_LT && op != OP_LE) return interval;
    if (is_left)
        return other.max == INT64_MIN ? interval : interval_meet(interval, (Interval){INT64_MIN, other.max - gap});
    return other.min == INT64_MAX ? interval : interval_meet(interval, (Interval){other.min + gap, INT64_MAX});
}

static Interval range_under(const Ranges *ranges, Version version, const Condition *test, bool look_further) {
    Interval interval = known_at_birth(ranges, version);
    for (unsigned i = 0; test && i < MAX_CONDITIONS; i++, test = test->earlier) {
        if (test->op == OP_IS) continue;
        Version other = test->left == version ? test->right : test->left;
        const Condition *further = look_further ? walk_conditions(ranges->walk, other) : NULL;
        interval = narrowed(interval, test->op, test->left == version, range_under(ranges, other, further, false));
    }
    return interval;
}

/* Versions are numbered as they are made, so those that met in a join come before it. */
static void reach_version(Ranges *ranges, Version version) {
    while (ref_is_local(version) && ranges->at_birth.count <= ref_index(version)) {
        Origin origin = walk_origin(ranges->walk, local_ref(ranges->at_birth.count));
        Interval interval = origin.joined ? (Interval){INT64_MAX, INT64_MIN} : interval_all();
        for (uint32_t i = 0; i < origin.joined_count; i++)
            interval =
                interval_hull(interval, range_under(ranges, origin.joined[i], origin.joined_conditions[i], false));
        VEC_PUSH(ranges->at_birth, interval_meet(interval, range_of_type(ranges, origin.type)));
    }
}

Interval range_of(Ranges *ranges, Version version) {
    reach_version(ranges, version);
    return range_under(ranges, version, walk_conditions(ranges->walk, version), true);
}

static uint32_t shrink_epoch(const Ranges *ranges) {
    return walk_heap_epoch(ranges->walk, module_of(ranges)->language->rules->list_shrinking);
}

static uint64_t access_key(const Ranges *ranges, Version list, Version index) {
    return fact_key(ranges, pair_key(list, index));
}

/* What a proof is to reach: the version `bound`, or else the length of `list`. */
typedef struct Limit {
    Version bound, list;
} Limit;

static bool is_limit(Ranges *ranges, Version version, int64_t gap, Limit limit) {
    if (!limit.list) return version == limit.bound && gap <= 0;
    if (gap <= 1 && walk_fact(ranges->walk, access_key(ranges, limit.list, version)) == shrink_epoch(ranges))
        return true;
    Origin origin = walk_origin(ranges->walk, version);
    return gap <= 0 && origin.node && OP_PLACES[origin.node->op].kind == PLACE_LENGTH && origin.args[0] == limit.list &&
           map_get(&ranges->length_epochs, origin.node->id) == shrink_epoch(ranges);
}

static bool stays_below(Ranges *ranges, Version version, int64_t gap, Limit limit, unsigned depth);

static bool computed_below(Ranges *ranges, Origin origin, int64_t gap, Limit limit, unsigned depth) {
    Op op = origin.node ? origin.node->op : OP_NONE;
    if (op < OP_ADD || op > OP_USHR || op == OP_NEG) return false;
    Interval left = range_of(ranges, origin.args[0]);
    Interval right = range_of(ranges, origin.args[1]);
    const Interval small = {INT32_MIN, INT32_MAX};
    switch (op) {
    case OP_ADD:
        return interval_has(small, right.max) && stays_below(ranges, origin.args[0], gap + right.max, limit, depth);
    case OP_SUB:
        return interval_has(small, right.min) && stays_below(ranges, origin.args[0], gap - right.min, limit, depth);
    case OP_DIV:
    case OP_SHR: return left.min >= 0 && right.min > 0 && stays_below(ranges, origin.args[0], gap, limit, depth);
    case OP_REM: return right.min >= 0 && stays_below(ranges, origin.args[1], gap - 1, limit, depth);
    case OP_AND: return right.min >= 0 && stays_below(ranges, origin.args[1], gap, limit, depth);
    default: return false;
    }
}

/* Whether version + gap <= limit. */
static bool stays_below(Ranges *ranges, Version version, int64_t gap, Limit limit, unsigned depth) {
    if (is_limit(ranges, version, gap, limit)) return true;
    if (!depth) return false;
    const Condition *test = walk_conditions(ranges->walk, version);
    for (unsigned i = 0; test && i < MAX_CONDITIONS; i++, test = test->earlier) {
        bool bounds_it = test->left == version && (test->op == OP_LT || test->op == OP_LE) && ref_is_local(test->right);
        if (bounds_it && stays_below(ranges, test->right, gap - (test->op == OP_LT), limit, depth - 1)) return true;
    }
    return computed_below(ranges, walk_origin(ranges->walk, version), gap, limit, depth - 1);
}

bool ranges_prove_order(Ranges *ranges, Version low, Version high, int gap) {
    int64_t most = range_of(ranges, low).max;
    int64_t least = range_of(ranges, high).min;
    if (gap ? most < least : most <= least) return true;
    return ref_is_local(high) && stays_below(ranges, low, gap, (Limit){.bound = high}, 2);
}

bool ranges_prove_index(Ranges *ranges, Version list, Version index) {
    return range_of(ranges, index).min >= 0 && stays_below(ranges, index, 1, (Limit){.list = list}, MAX_DEPTH);
}

static void learn_bounds(Ranges *ranges, Version version, Interval bounds) {
    Interval known = range_of(ranges, version);
    Module *module = module_of(ranges);
    if (bounds.min > known.min)
        walk_learn(ranges->walk,
                   (Condition){.op = OP_LE, .holds = true, .left = constant_int(module, bounds.min), .right = version});
    if (bounds.max < known.max)
        walk_learn(ranges->walk,
                   (Condition){.op = OP_LE, .holds = true, .left = version, .right = constant_int(module, bounds.max)});
}

/* The range of what a statement of the loop adds to its destination, or all if it does something else. */
static Interval step_of(Ranges *ranges, const Node *node) {
    const Function *fn = walk_function(ranges->walk);
    const Node *sum = node;
    if (node->op == OP_COPY && node_at(fn, node->previous)->dst == node->args[0]) sum = node_at(fn, node->previous);
    bool commuted = sum->op == OP_ADD && sum->args[1] == node->dst;
    if ((sum->op != OP_ADD && sum->op != OP_SUB) || sum->args[commuted] != node->dst) return interval_all();
    Ref step = sum->args[!commuted];
    const Node *before = node_at(fn, sum->previous);
    if (before->op == OP_COPY && before->dst == step) step = before->args[0];
    if (map_get(&ranges->induction_of, step)) return interval_all();
    bool overflows = false;
    Interval added = range_of(ranges, walk_version(ranges->walk, step));
    return sum->op == OP_ADD ? added : interval_apply(OP_NEG, added, added, &overflows);
}

static void find_inductions(Ranges *ranges, const Node *loop) {
    const Function *fn = walk_function(ranges->walk);
    const Node *end = marker_next(fn, marker_next(fn, loop));
    for (const Node *node = loop; node != end; node = node_next(fn, node)) {
        if (!node->dst || !rep_is_int(ref_rep(fn, node->dst)) || map_get(&ranges->induction_of, node->dst)) continue;
        VEC_PUSH(ranges->inductions, (Induction){.local = node->dst, .only_rises = true, .only_falls = true});
        map_put(&ranges->induction_of, node->dst, ranges->inductions.count);
    }
    for (const Node *node = loop; node != end; node = node_next(fn, node)) {
        uint32_t found = map_get(&ranges->induction_of, node->dst);
        if (!found) continue;
        Induction *induction = &ranges->inductions.items[found - 1];
        Interval step = step_of(ranges, node);
        induction->only_rises &= step.min >= 0;
        induction->only_falls &= step.max <= 0;
        if (!induction->only_rises && !induction->only_falls) continue;
        induction->start = walk_version(ranges->walk, induction->local);
        induction->at_start = range_of(ranges, induction->start);
    }
    map_free(&ranges->induction_of);
}

static void learn_inductions(Ranges *ranges) {
    while (ranges->inductions.count) {
        Induction induction = VEC_POP(ranges->inductions);
        if (!induction.only_rises && !induction.only_falls) continue;
        Version now = walk_version(ranges->walk, induction.local);
        reach_version(ranges, now);
        Interval *interval = &ranges->at_birth.items[ref_index(now)];
        if (induction.only_rises) *interval = interval_meet(*interval, (Interval){induction.at_start.min, INT64_MAX});
        if (induction.only_falls) *interval = interval_meet(*interval, (Interval){INT64_MIN, induction.at_start.max});
        if (induction.only_falls && ref_is_local(induction.start))
            walk_learn(ranges->walk, (Condition){.op = OP_LE, .holds = true, .left = now, .right = induction.start});
    }
}

static void learn_from_passed(Ranges *ranges) {
    learn_inductions(ranges);
    const Node *node = ranges->passed;
    Version result = node && op_is_computation(node->op) ? walk_result(ranges->walk, node) : 0;
    if (ref_is_local(result)) {
        reach_version(ranges, result);
        Interval *interval = &ranges->at_birth.items[ref_index(result)];
        *interval = interval_meet(*interval, ranges->passed_result);
    }
    if (ranges->passed_index) learn_bounds(ranges, ranges->passed_index, LENGTHS);
    if (ranges->passed_list)
        walk_set_fact(ranges->walk, access_key(ranges, ranges->passed_list, ranges->passed_index),
                      shrink_epoch(ranges));
    ranges->passed_list = ranges->passed_index = 0;
}

bool ranges_visit(Ranges *ranges, Walk *walk, const Node *node) {
    ranges->walk = walk;
    learn_from_passed(ranges);
    ranges->passed = node;
    ranges->passed_result = interval_all();
    bool may_panic = true;
    PlaceKind place = (PlaceKind)OP_PLACES[node->op].kind;
    if (op_is_of_language(node->op))
        module_of(ranges)->language->rules->bound_result(node, &ranges->passed_result.min, &ranges->passed_result.max);
    if (interval_knows(node->op)) {
        Interval left = range_of(ranges, walk_version(walk, node->args[0]));
        Interval right = node->arg_count == 1 ? left : range_of(ranges, walk_version(walk, node->args[1]));
        ranges->passed_result =
            interval_apply_at(node->op, ref_rep(walk_function(walk), node->dst), left, right, &may_panic);
    } else if (node->op == OP_LOAD && node->access.width * 8U < rep_bits(ref_rep(walk_function(walk), node->dst))) {
        ranges->passed_result = (Interval){0, (INT64_C(1) << node->access.width * 8) - 1};
    } else if (place == PLACE_ELEMENT) {
        ranges->passed_list = walk_version(walk, node->args[0]);
        ranges->passed_index = walk_version(walk, node->args[1]);
    } else if (place == PLACE_LENGTH) {
        ranges->passed_result = LENGTHS;
        map_put(&ranges->length_epochs, node->id, shrink_epoch(ranges));
    } else if (node->op == OP_LOOP) {
        find_inductions(ranges, node);
    }
    return !may_panic;
}
