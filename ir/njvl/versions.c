/* One backward walk notes what is live at each merge, and one forward walk numbers the versions. */
#include "ir/njvl/versions.h"

#include <string.h>

#include "ir/effects.h"
#include "ir/njvl/jumps.h"
#include "ir/njvl/live.h"

/* A write takes the function's next number, and a location's version is the latest among its classes. */
typedef struct HeapVersions {
    uint32_t of_class[HEAP_CLASS_COUNT];
} HeapVersions;

typedef struct Change {
    Ref local;
    VersionId before, after;
} Change;

/* How control may arrive at a point: by falling through, and with jumps in flight. */
typedef struct Flow {
    bool falls_through;
    JumpSet jumps;
} Flow;

typedef struct Frame {
    Flow entry, first_part;
    uint32_t first_change, first_arm_change;
    HeapSet written_outside;
    HeapVersions heap; /* for the second part to start from; of a loop, at its exit */
} Frame;

typedef struct Numbering {
    Function *fn;
    Versions *versions;
    Liveness *live;
    LiveSet *live_after;  /* by NodeId, for markers and jumps */
    uint32_t *flag_order; /* by FlagId: the rank of its CFVAR, or 0 until that is seen */
    uint32_t flag_count;
    VersionId *current;    /* by local index */
    uint32_t *seen, stamp; /* by local index: equals `stamp` if met in the scan in hand */
    VEC(Change) changes;   /* what the open constructs have assigned */
    VEC(Change) arms;      /* what the first parts of the open constructs ended with */
    VEC(Frame) frames;
    Jumps jumps;
    Flow flow;
    HeapVersions heap;
    HeapSet written; /* in the innermost construct */
    uint32_t heap_count;
} Numbering;

static bool has_versions(const Function *fn, Ref ref) {
    return ref_is_local(ref) && local_at(fn, ref)->kind != LOCAL_FLAG;
}

static VersionId new_version(Numbering *numbering, Ref local, NodeId origin) {
    Versions *versions = numbering->versions;
    VEC_PUSH(versions->all,
             (NumberedVersion){.local = local, .number = versions->counts[ref_index(local)]++, .origin = origin});
    return versions->all.count - 1;
}

static void assign(Numbering *numbering, Ref local, VersionId version) {
    VEC_PUSH(numbering->changes, (Change){local, numbering->current[ref_index(local)], version});
    numbering->current[ref_index(local)] = version;
}

static void merge(Numbering *numbering, const Node *marker, Ref local, VersionId first, VersionId second) {
    Versions *versions = numbering->versions;
    VersionId id = new_version(numbering, local, marker->id);
    NumberedVersion *version = &versions->all.items[id];
    version->is_merge = true;
    version->operands[0] = first;
    version->operands[1] = second;
    version->next_merge = versions->nodes[marker->id].merges;
    versions->nodes[marker->id].merges = id;
    ++*(marker->op == OP_CONTINUE ? &versions->either_count : &versions->join_count);
    assign(numbering, local, id);
}

static bool first_sight(Numbering *numbering, Ref local) {
    bool first = numbering->seen[ref_index(local)] != numbering->stamp;
    numbering->seen[ref_index(local)] = numbering->stamp;
    return first;
}

static void undo_changes(Numbering *numbering, uint32_t first) {
    while (numbering->changes.count > first) {
        Change change = VEC_POP(numbering->changes);
        numbering->current[ref_index(change.local)] = change.before;
    }
}

static uint64_t unite_live_sets(void *live, uint64_t a, uint64_t b) {
    return live_union(live, (LiveSet)a, (LiveSet)b);
}

/* Whether anything reads the local after arriving by `flow` at a point where `live` lives. */
static bool is_needed(const Numbering *numbering, Flow flow, LiveSet live, Ref local) {
    if (flow.falls_through && live_has(numbering->live, live, local)) return true;
    return flow.jumps && live_has(numbering->live, (LiveSet)jumps_top(&numbering->jumps, flow.jumps)->summary, local);
}

static VersionId version_if_needed(const Numbering *numbering, Flow flow, LiveSet live, Ref local) {
    return is_needed(numbering, flow, live, local) ? numbering->current[ref_index(local)] : 0;
}

static Flow either_flow(Numbering *numbering, Flow a, Flow b) {
    return (Flow){a.falls_through || b.falls_through, jumps_merge(&numbering->jumps, a.jumps, b.jumps)};
}

static JumpSet add_jump(Numbering *numbering, JumpSet set, const Node *jtrue) {
    return jumps_add(&numbering->jumps, set, jtrue->flag, numbering->flag_order[jtrue->flag],
                     numbering->live_after[jtrue->id]);
}

static void write_heap(Numbering *numbering, HeapSet classes) {
    if (!classes) return;
    numbering->written |= classes;
    numbering->heap_count++;
    for (; classes; classes &= classes - 1) numbering->heap.of_class[__builtin_ctzll(classes)] = numbering->heap_count;
}

static uint32_t read_heap(const Numbering *numbering, HeapSet classes) {
    uint32_t latest = 0;
    for (; classes; classes &= classes - 1) {
        uint32_t version = numbering->heap.of_class[__builtin_ctzll(classes)];
        if (version > latest) latest = version;
    }
    return latest;
}

/* Control may come to this point from anywhere in the nodes between `opening` and `end`: so gives a merge at `end` to
 * each live local that they assign, and new versions to the heap that they write. */
static void merge_region(Numbering *numbering, const Node *opening, const Node *end, LiveSet live) {
    const Function *fn = numbering->fn;
    HeapSet written = 0;
    numbering->stamp++;
    for (const Node *node = opening; node != end; node = node_next(fn, node)) {
        if (OP_INFO[node->op].effects & EFFECT_WRITES) written |= node_effects(fn, node).writes;
        if (!has_versions(fn, node->dst) || !first_sight(numbering, node->dst)) continue;
        if (!is_needed(numbering, numbering->flow, live, node->dst)) continue;
        bool has_initial = end->op == OP_CONTINUE && live_has(numbering->live, live, node->dst);
        merge(numbering, end, node->dst, has_initial ? numbering->current[ref_index(node->dst)] : 0, 0);
    }
    write_heap(numbering, written);
}

static void open_construct(Numbering *numbering) {
    VEC_PUSH(numbering->frames, (Frame){.entry = numbering->flow,
                                        .first_change = numbering->changes.count,
                                        .first_arm_change = numbering->arms.count,
                                        .written_outside = numbering->written,
                                        .heap = numbering->heap});
    numbering->written = 0;
    numbering->flow.jumps = 0;
}

static void open_loop(Numbering *numbering, const Node *opening) {
    const Function *fn = numbering->fn;
    const Node *condition = marker_next(fn, opening);
    const Node *closing = marker_next(fn, condition);
    open_construct(numbering);
    /* The flags that are declared by now are those outside the loop; jumps to them leave by the back edge. */
    for (const Node *node = condition; node != closing; node = node_next(fn, node))
        if (node->op == OP_JTRUE && numbering->flag_order[node->flag])
            numbering->flow.jumps = add_jump(numbering, numbering->flow.jumps, node);
    merge_region(numbering, opening, closing, numbering->live_after[opening->id]);
}

static void enter_body(Numbering *numbering) {
    Frame *frame = &VEC_TOP(numbering->frames);
    frame->first_part = numbering->flow;
    frame->first_change = numbering->changes.count;
    frame->heap = numbering->heap;
    numbering->flow.jumps = 0;
}

static void close_loop(Numbering *numbering, const Node *closing) {
    Versions *versions = numbering->versions;
    const Frame *frame = &VEC_POP(numbering->frames);
    LiveSet at_head = numbering->live_after[closing->aux];
    for (VersionId id = versions->nodes[closing->id].merges; id; id = versions->all.items[id].next_merge) {
        NumberedVersion *either = &versions->all.items[id];
        either->operands[1] = version_if_needed(numbering, numbering->flow, at_head, either->local);
    }
    undo_changes(numbering, frame->first_change);
    numbering->flow = frame->first_part;
    numbering->flow.falls_through &=
        node_args(marker_next(numbering->fn, marker_next(numbering->fn, closing)))[0] != REF_TRUE;
    numbering->flow.jumps = jumps_merge(&numbering->jumps, numbering->flow.jumps, frame->entry.jumps);
    numbering->heap = frame->heap;
    numbering->written |= frame->written_outside;
}

static void end_first_part(Numbering *numbering) {
    Frame *frame = &VEC_TOP(numbering->frames);
    numbering->stamp++;
    for (uint32_t i = numbering->changes.count; i-- > frame->first_change;)
        if (first_sight(numbering, numbering->changes.items[i].local))
            VEC_PUSH(numbering->arms, numbering->changes.items[i]);
    undo_changes(numbering, frame->first_change);
    frame->first_part = numbering->flow;
    numbering->flow = (Flow){.falls_through = frame->entry.falls_through};
    numbering->heap = frame->heap;
}

/* A local that is not needed goes back to its version from before the construct, which keeps it out of the changes of
 * all the constructs around: that is what makes deep nesting linear. */
static void join_parts(Numbering *numbering, const Node *closing) {
    const Frame *frame = &VEC_POP(numbering->frames);
    LiveSet live = numbering->live_after[closing->id];
    /* The entries of `arms` become the operands: `before` the first part's, and `after` the second's. */
    numbering->stamp++;
    for (uint32_t i = frame->first_arm_change; i < numbering->arms.count; i++) {
        numbering->arms.items[i].before = numbering->arms.items[i].after;
        first_sight(numbering, numbering->arms.items[i].local);
    }
    for (uint32_t i = frame->first_change; i < numbering->changes.count; i++)
        if (first_sight(numbering, numbering->changes.items[i].local))
            VEC_PUSH(numbering->arms, numbering->changes.items[i]);
    for (uint32_t i = frame->first_arm_change; i < numbering->arms.count; i++)
        numbering->arms.items[i].after = numbering->current[ref_index(numbering->arms.items[i].local)];
    undo_changes(numbering, frame->first_change);
    while (numbering->arms.count > frame->first_arm_change) {
        Change arms = VEC_POP(numbering->arms);
        bool first = is_needed(numbering, frame->first_part, live, arms.local);
        bool second = is_needed(numbering, numbering->flow, live, arms.local);
        if (first || second) merge(numbering, closing, arms.local, first ? arms.before : 0, second ? arms.after : 0);
    }
    numbering->flow = either_flow(numbering, frame->first_part, numbering->flow);
    if (closing->op != OP_END_GUARD)
        numbering->flow.jumps = jumps_merge(&numbering->jumps, numbering->flow.jumps, frame->entry.jumps);
    write_heap(numbering, numbering->written);
    numbering->written |= frame->written_outside;
}

static void number_statement(Numbering *numbering, const Node *node) {
    if (!(OP_INFO[node->op].effects & (EFFECT_READS | EFFECT_WRITES | EFFECT_NO_RETURN))) return;
    Effects effects = node_effects(numbering->fn, node);
    write_heap(numbering, effects.writes);
    if (op_location(node->op))
        numbering->versions->nodes[node->id].heap = read_heap(numbering, effects.reads | effects.writes);
    if (effects.flags & EFFECT_NO_RETURN) numbering->flow.falls_through = false;
}

static void follow_control(Numbering *numbering, const Node *node) {
    const Function *fn = numbering->fn;
    Flow *flow = &numbering->flow;
    switch (node->op) {
    case OP_ITE:
    case OP_TRAP:
    case OP_GUARD: open_construct(numbering); break;
    case OP_LOOP: open_loop(numbering, node); break;
    case OP_WHILE: enter_body(numbering); break;
    case OP_CONTINUE: close_loop(numbering, node); break;
    case OP_ELSE: end_first_part(numbering); break;
    case OP_CATCH:
        end_first_part(numbering);
        merge_region(numbering, marker_next(fn, marker_next(fn, node)), node, numbering->live_after[node->id]);
        break;
    case OP_END_GUARD:
        end_first_part(numbering);
        *flow = (Flow){.jumps = VEC_TOP(numbering->frames).entry.jumps};
        join_parts(numbering, node);
        break;
    case OP_END_ITE:
    case OP_END_TRAP: join_parts(numbering, node); break;
    case OP_CFVAR: numbering->flag_order[node->flag] = ++numbering->flag_count; break;
    case OP_JTRUE: *flow = (Flow){.jumps = add_jump(numbering, flow->jumps, node)}; break;
    case OP_KILL_FLAG:
        flow->falls_through |= flow->jumps && jumps_top(&numbering->jumps, flow->jumps)->flag == node->flag;
        flow->jumps = jumps_land(&numbering->jumps, flow->jumps, numbering->flag_order[node->flag]);
        break;
    default: number_statement(numbering, node);
    }
}

static void number_node(Numbering *numbering, const Node *node) {
    Versions *versions = numbering->versions;
    versions->nodes[node->id].first_use = versions->uses.count;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        Ref operand = node_args(node)[i];
        bool versioned = node->op != OP_KILL && has_versions(numbering->fn, operand);
        VEC_PUSH(versions->uses, versioned ? numbering->current[ref_index(operand)] : 0);
    }
    follow_control(numbering, node);
    if (!has_versions(numbering->fn, node->dst)) return;
    versions->nodes[node->id].defined = new_version(numbering, node->dst, node->id);
    assign(numbering, node->dst, versions->nodes[node->id].defined);
}

static void number_entry(Numbering *numbering) {
    const Function *fn = numbering->fn;
    VersionId *at_entry = numbering->versions->at_entry;
    for (uint32_t i = 0; i < fn->params.count; i++)
        at_entry[ref_index(fn->params.items[i])] = new_version(numbering, fn->params.items[i], 0);
    for (uint32_t index = 1; index < fn->locals.count; index++)
        if (!at_entry[index] && has_versions(fn, local_ref(index)) && live_now(numbering->live, local_ref(index)))
            at_entry[index] = new_version(numbering, local_ref(index), 0);
    memcpy(numbering->current, at_entry, fn->locals.count * sizeof *at_entry);
}

Versions *versions_build(Function *fn) {
    Versions *versions = allocate(1, sizeof *versions);
    versions->nodes = allocate(fn->node_count, sizeof *versions->nodes);
    versions->at_entry = allocate(fn->locals.count, sizeof *versions->at_entry);
    versions->counts = allocate(fn->locals.count, sizeof *versions->counts);
    VEC_PUSH(versions->all, (NumberedVersion){0});
    Arena scratch = {0};
    Liveness *live = live_begin(fn);
    Numbering numbering = {
        .fn = fn,
        .versions = versions,
        .live = live,
        .live_after = arena_allocate(&scratch, fn->node_count, sizeof(LiveSet)),
        .flag_order = arena_allocate(&scratch, fn->jump_flags.count, sizeof(uint32_t)),
        .current = arena_allocate(&scratch, fn->locals.count, sizeof(VersionId)),
        .seen = arena_allocate(&scratch, fn->locals.count, sizeof(uint32_t)),
        .jumps = {.combine = unite_live_sets, .context = live},
        .flow = {.falls_through = true},
    };
    for (const Node *node; (node = live_previous(live));)
        if (op_closes(node->op) || node->op == OP_LOOP || node->op == OP_CATCH || node->op == OP_JTRUE)
            numbering.live_after[node->id] = live_set(live);
    number_entry(&numbering);
    FOR_EACH_NODE (node, fn) number_node(&numbering, node);
    live_end(live);
    arena_free(&scratch);
    VEC_FREE(numbering.changes);
    VEC_FREE(numbering.arms);
    VEC_FREE(numbering.frames);
    VEC_FREE(numbering.jumps.all);
    return versions;
}

void versions_free(Versions *versions) {
    if (!versions) return;
    VEC_FREE(versions->all);
    VEC_FREE(versions->uses);
    free(versions->nodes);
    free(versions->at_entry);
    free(versions->counts);
    free(versions);
}
