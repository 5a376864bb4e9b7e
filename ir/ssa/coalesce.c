/* Aggressive coalescing of the locals that phis and copies relate. Two classes merge if no two of their live ranges
 * meet, at a cost of the smaller one's size.
 *
 * If two locals are ever live together, they are where one is defined. So a local's ranges are kept only in the blocks
 * that define its web, which is all that it could come to share with, and a walk back from its uses finds them. */
#include "ir/ssa/coalesce.h"

#include "ir/language.h"
#include "ir/ssa/shortcuts.h"
#include "ir/ssa/ssa.h"

/* Two locals that had better be one. */
typedef struct Affinity {
    Ref a, b;
    uint32_t loop_depth, order;
    uint32_t web;
} Affinity;

/* Within one block, from the step that writes a local up to the last that reads it. Phis write at step 0. */
typedef struct Range {
    BlockId block;
    uint32_t from, to;
    uint32_t next_in_class, next_in_block;
} Range;

enum { BLOCK_END = INT32_MAX };

/* A web with many locals that are live in many of its blocks is quadratic. Past this much work, copies stay. */
enum { WORK_PER_NODE = 64, FREE_WORK = 1 << 20 };

typedef struct Place {
    BlockId block;
    uint32_t step;
} Place;

typedef struct Use {
    Place place;
    uint32_t next; /* of the same local */
} Use;

typedef struct Class {
    Place definition;
    bool is_related; /* it has an affinity */
    bool is_pinned;  /* a parameter or the result */
    uint32_t key;    /* under which its ranges are filed; 0 until it is the larger of two */
    uint32_t web;
    uint32_t first_use, first_range, range_count;
} Class;

typedef struct BlockMarks {
    uint32_t web;   /* the last that has a definition here */
    uint32_t local; /* the last that is live here */
    uint32_t range; /* of that local, or 0 */
} BlockMarks;

typedef struct Coalescer {
    Function *fn;
    Lists predecessors;
    Ref *shared;
    Class *classes; /* by local */
    VEC(Affinity) affinities;
    VEC(Range) ranges;
    Map ranges_in_block; /* by a class's key and a block: the first of a list. Of one web, so that it stays small. */
    VEC(Use) uses;
    BlockMarks *marks;
    Shortcuts shortcuts;
    Indexes pending;
    int64_t work_left;
} Coalescer;

static int64_t work_limit(const Function *fn) {
    return (int64_t)WORK_PER_NODE * fn->node_count + FREE_WORK;
}

/* In reverse postorder a loop spans, near enough, the blocks from its head to its last back edge. */
static uint32_t *estimate_loop_depths(const Coalescer *coalescer) {
    uint32_t count = coalescer->fn->blocks.count, *depths = allocate(count + 1, sizeof *depths);
    for (BlockId head = 1; head < count; head++) {
        uint32_t edge_count = list_length(&coalescer->predecessors, head);
        BlockId last = edge_count ? list_items(&coalescer->predecessors, head)[edge_count - 1] : 0;
        if (last >= head) {
            depths[head]++;
            depths[last + 1]--;
        }
        depths[head] += depths[head - 1];
    }
    return depths;
}

static void add_affinity(Coalescer *coalescer, Ref a, Ref b, uint32_t loop_depth) {
    if (!ref_is_local(b) || a == b) return;
    coalescer->classes[ref_index(a)].is_related = coalescer->classes[ref_index(b)].is_related = true;
    VEC_PUSH(coalescer->affinities, (Affinity){a, b, loop_depth, .order = coalescer->affinities.count});
}

static void find_affinities(Coalescer *coalescer) {
    Function *fn = coalescer->fn;
    uint32_t *depths = estimate_loop_depths(coalescer);
    for (BlockId block = 1; block < fn->blocks.count; block++) {
        uint32_t step = 0;
        FOR_EACH_STATEMENT (node, fn, block) {
            step += node->op != OP_PHI;
            coalescer->classes[ref_index(node->dst)].definition = (Place){block, step};
            if (node->op == OP_COPY) add_affinity(coalescer, node->dst, node->args[0], depths[block]);
        }
        for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++) {
            if (!edge_target(fn, block, kind)) continue;
            FOR_EACH_PHI (phi, fn, edge_target(fn, block, kind))
                add_affinity(coalescer, phi->dst, node_args(phi)[block_at(fn, block)->phi_operand[kind]],
                             depths[block]);
        }
    }
    free(depths);
}

static bool is_related(const Coalescer *coalescer, Ref operand) {
    return ref_is_local(operand) && coalescer->classes[ref_index(operand)].is_related;
}

/* The members of each web, under one of them. */
static Lists find_webs(Coalescer *coalescer) {
    uint32_t count = coalescer->fn->locals.count;
    Ref *webs = allocate(count, sizeof *webs);
    for (uint32_t i = 0; i < coalescer->affinities.count; i++) {
        Ref a = ssa_resolve(webs, coalescer->affinities.items[i].a);
        Ref b = ssa_resolve(webs, coalescer->affinities.items[i].b);
        if (a != b) webs[ref_index(b)] = a;
    }
    Pairs members = {0};
    for (uint32_t local = 1; local < count; local++)
        if (coalescer->classes[local].is_related)
            VEC_PUSH(members, (Pair){ref_index(ssa_resolve(webs, local_ref(local))), local});
    free(webs);
    return lists_from_pairs(&members, count);
}

static void note_use(Coalescer *coalescer, Ref operand, Place place) {
    if (!is_related(coalescer, operand)) return;
    Class *class = &coalescer->classes[ref_index(operand)];
    VEC_PUSH(coalescer->uses, (Use){place, class->first_use});
    class->first_use = coalescer->uses.count - 1;
}

static void find_uses(Coalescer *coalescer) {
    Function *fn = coalescer->fn;
    VEC_RESERVE(coalescer->uses, fn->node_count);
    VEC_PUSH(coalescer->uses, (Use){0});
    Place place = {0};
    FOR_EACH_NODE (node, fn) {
        if (node->op == OP_BLOCK) place = (Place){node->aux, 0};
        if (node->op == OP_BLOCK || node->op == OP_PHI) continue;
        place.step++;
        const Ref *args = node_args(node);
        for (uint32_t i = 0; i < node->arg_count; i++) note_use(coalescer, args[i], place);
        if (node->op == OP_RETURN) note_use(coalescer, fn->result, place);
        for (EdgeKind kind = 0; op_is_control(node->op) && kind < EDGE_KIND_COUNT; kind++) {
            if (!edge_target(fn, place.block, kind)) continue;
            uint32_t index = block_at(fn, place.block)->phi_operand[kind];
            FOR_EACH_PHI (phi, fn, edge_target(fn, place.block, kind))
                note_use(coalescer, node_args(phi)[index], (Place){place.block, BLOCK_END});
        }
    }
}

static void extend_range(Coalescer *coalescer, uint32_t web, uint32_t local, Place until) {
    BlockMarks *marks = &coalescer->marks[until.block];
    coalescer->work_left--;
    if (marks->local == local) {
        Range *range = &coalescer->ranges.items[marks->range];
        if (until.step > range->to) range->to = until.step;
        return;
    }
    Class *class = &coalescer->classes[local];
    bool is_home = until.block == class->definition.block;
    if (!is_home) VEC_PUSH(coalescer->pending, until.block);
    marks->local = local;
    marks->range = marks->web == web ? coalescer->ranges.count : 0;
    if (!marks->range) return;
    VEC_PUSH(coalescer->ranges,
             (Range){until.block, is_home ? class->definition.step : 0, until.step, class->first_range, 0});
    class->first_range = marks->range;
    class->range_count++;
}

static void find_local_ranges(Coalescer *coalescer, uint32_t web, uint32_t local) {
    Class *class = &coalescer->classes[local];
    class->web = web;
    extend_range(coalescer, web, local, (Place){class->definition.block, class->definition.step + 1});
    for (uint32_t use = class->first_use; use; use = coalescer->uses.items[use].next)
        extend_range(coalescer, web, local, coalescer->uses.items[use].place);
    while (coalescer->pending.count) {
        BlockId block = VEC_POP(coalescer->pending), further = shortcut_from(&coalescer->shortcuts, block);
        if (further != block) {
            extend_range(coalescer, web, local, (Place){further, 0});
            continue;
        }
        FOR_EACH_ITEM (source, &coalescer->predecessors, block)
            extend_range(coalescer, web, local, (Place){*source, BLOCK_END});
    }
}

static void find_ranges(Coalescer *coalescer) {
    Lists webs = find_webs(coalescer);
    Indexes stops = {0};
    find_uses(coalescer);
    coalescer->marks = allocate(coalescer->fn->blocks.count, sizeof(BlockMarks));
    coalescer->work_left = work_limit(coalescer->fn);
    coalescer->shortcuts = shortcuts_begin(coalescer->fn);
    VEC_PUSH(coalescer->ranges, (Range){0});
    for (uint32_t web = 1; web < webs.key_count; web++) {
        stops.count = 0;
        FOR_EACH_ITEM (local, &webs, web) {
            VEC_PUSH(stops, coalescer->classes[*local].definition.block);
            coalescer->marks[VEC_TOP(stops)].web = web;
        }
        shortcuts_set_stops(&coalescer->shortcuts, stops.items, stops.count);
        FOR_EACH_ITEM (local, &webs, web) {
            coalescer->classes[*local].is_related = coalescer->work_left > 0;
            if (coalescer->work_left > 0) find_local_ranges(coalescer, web, *local);
        }
    }
    shortcuts_end(&coalescer->shortcuts);
    free(coalescer->marks);
    VEC_FREE(coalescer->uses);
    VEC_FREE(coalescer->pending);
    VEC_FREE(stops);
    lists_free(&webs);
}

/* The class is still one local, and so has one range in a block. */
static void file_ranges(Coalescer *coalescer, Class *class) {
    class->key = (uint32_t)(class - coalescer->classes);
    const Range *ranges = coalescer->ranges.items;
    for (uint32_t index = class->first_range; index; index = ranges[index].next_in_class)
        map_put(&coalescer->ranges_in_block, pair_key(class->key, ranges[index].block), index);
}

static bool interfere(Coalescer *coalescer, const Class *small, const Class *large) {
    const Range *ranges = coalescer->ranges.items;
    for (uint32_t own = small->first_range; own; own = ranges[own].next_in_class) {
        if (--coalescer->work_left < 0) return true;
        uint32_t other = map_get(&coalescer->ranges_in_block, pair_key(large->key, ranges[own].block));
        for (; other; other = ranges[other].next_in_block)
            if (--coalescer->work_left < 0 ||
                (ranges[own].from < ranges[other].to && ranges[other].from < ranges[own].to))
                return true;
    }
    return false;
}

static void move_ranges(Coalescer *coalescer, const Class *small, Class *large) {
    for (uint32_t index = small->first_range, next; index; index = next) {
        Range *range = &coalescer->ranges.items[index];
        uint32_t *slot = map_slot(&coalescer->ranges_in_block, pair_key(large->key, range->block));
        next = range->next_in_class;
        range->next_in_block = *slot;
        range->next_in_class = large->first_range;
        *slot = large->first_range = index;
    }
    large->range_count += small->range_count;
}

/* The local that stands for both must be the pinned one, if there is one, and have a type that holds both. */
static bool may_stand_for(const Coalescer *coalescer, Ref keeper, Ref other) {
    const Function *fn = coalescer->fn;
    TypeId kept = ref_type(fn, keeper), dropped = ref_type(fn, other);
    if (coalescer->classes[ref_index(other)].is_pinned || ref_rep(fn, keeper) != ref_rep(fn, other)) return false;
    return module_is_subtype(fn->module, dropped, kept);
}

static void try_to_merge(Coalescer *coalescer, Ref keeper, Ref other) {
    Class *kept = &coalescer->classes[ref_index(keeper)], *dropped = &coalescer->classes[ref_index(other)];
    Class *small = kept->range_count < dropped->range_count ? kept : dropped, *large = small == kept ? dropped : kept;
    if (!large->key) file_ranges(coalescer, large);
    if (interfere(coalescer, small, large)) return;
    move_ranges(coalescer, small, large);
    kept->key = large->key;
    kept->first_range = large->first_range;
    kept->range_count = large->range_count;
    coalescer->shared[ref_index(other)] = keeper;
}

static int by_web_then_deepest_first(const void *left, const void *right) {
    const Affinity *a = left, *b = right;
    if (a->web != b->web) return a->web < b->web ? -1 : 1;
    if (a->loop_depth != b->loop_depth) return a->loop_depth > b->loop_depth ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void merge_classes(Coalescer *coalescer) {
    coalescer->work_left = work_limit(coalescer->fn);
    Affinity *affinities = coalescer->affinities.items;
    uint32_t count = coalescer->affinities.count, web = 0;
    for (uint32_t i = 0; i < count; i++) affinities[i].web = coalescer->classes[ref_index(affinities[i].a)].web;
    qsort(affinities, count, sizeof *affinities, by_web_then_deepest_first);
    for (uint32_t i = 0; i < count; i++) {
        if (affinities[i].web != web) map_free(&coalescer->ranges_in_block);
        web = affinities[i].web;
        Ref a = ssa_resolve(coalescer->shared, affinities[i].a), b = ssa_resolve(coalescer->shared, affinities[i].b);
        if (a == b || !is_related(coalescer, a) || !is_related(coalescer, b)) continue;
        if (may_stand_for(coalescer, a, b))
            try_to_merge(coalescer, a, b);
        else if (may_stand_for(coalescer, b, a))
            try_to_merge(coalescer, b, a);
    }
}

Ref *ssa_coalesce(Function *fn) {
    Lists successors = cfg_successor_lists(fn);
    Coalescer coalescer = {
        .fn = fn,
        .predecessors = lists_invert(&successors),
        .shared = allocate(fn->locals.count, sizeof(Ref)),
        .classes = allocate(fn->locals.count, sizeof(Class)),
    };
    find_affinities(&coalescer);
    for (uint32_t i = 0; i < fn->params.count; i++) {
        Class *param = &coalescer.classes[ref_index(fn->params.items[i])];
        param->definition = (Place){1, 0};
        param->is_pinned = true;
    }
    coalescer.classes[ref_index(fn->result)].is_pinned = true;
    /* A panic writes its error before the copies on its edge run, so that local is shared with no other. */
    for (BlockId block = 1; block < fn->blocks.count; block++)
        coalescer.classes[ref_index(block_at(fn, block)->error)].is_related = false;
    if (coalescer.affinities.count) {
        find_ranges(&coalescer);
        merge_classes(&coalescer);
    }
    lists_free(&successors);
    lists_free(&coalescer.predecessors);
    free(coalescer.classes);
    VEC_FREE(coalescer.affinities);
    VEC_FREE(coalescer.ranges);
    map_free(&coalescer.ranges_in_block);
    return coalescer.shared;
}
