/* What lives at a loop's head is what lives there if its back edge is left out, since a second trip reads nothing
 * that the first could not. So a quick rehearsal of the loop gives the exact answer, and no fixpoint is needed. */
#include "ir/njvl/live.h"

#include "ir/effects.h"
#include "ir/njvl/local_sets.h"

/* A construct or a flag's scope that the walk is inside. */
typedef struct Scope {
    LiveSet after;
    LiveSet other;         /* the start of the second part; of a loop, its head */
    LiveSet outer_handler; /* of a trap */
    LiveSet passing;       /* of this scope and those round it; see passing_known */
    bool in_first_part;
    uint32_t removals; /* when the walk came in */
} Scope;

struct Liveness {
    const Function *fn;
    const Ref *counts_as;
    LocalSets sets; /* their draft is what is live now */
    LiveSet handler;
    LiveSet *at_flag;
    VEC(Scope) scopes;
    uint32_t passing_known; /* how many scopes, from the outermost, have `passing` worked out */
    uint32_t removals;
    bool for_removal;
    Node *node;
    Op op; /* that the node in hand had */
};

static Ref counted_as(const Liveness *live, Ref local) {
    return ref_index(local) < live->sets.universe ? live->counts_as[ref_index(local)] : local;
}

static void go_to(Liveness *live, LiveSet set) {
    draft_reset(&live->sets, set);
}

static inline void use(Liveness *live, Ref ref) {
    if (ref_is_constant(ref)) return;
    Ref local = live->counts_as ? counted_as(live, ref) : ref;
    if (local) draft_put(&live->sets, ref_index(local), true);
}

/* No set holds index 0, so a node with no result needs no test. */
static inline void define(Liveness *live, Ref local) {
    if (!live->counts_as || counted_as(live, local) == local) draft_put(&live->sets, ref_index(local), false);
}

Liveness *live_begin(const Function *fn) {
    return live_begin_as(fn, NULL);
}

Liveness *live_begin_as(const Function *fn, const Ref *counts_as) {
    Liveness *live = allocate(1, sizeof *live);
    live->fn = fn;
    live->counts_as = counts_as;
    live->at_flag = allocate(fn->jump_flags.count, sizeof *live->at_flag);
    live->node = node_at(fn, 0);
    local_sets_init(&live->sets, fn->locals.count);
    use(live, fn->result);
    return live;
}

Liveness *live_begin_for_removal(const Function *fn) {
    Liveness *live = live_begin(fn);
    live->for_removal = true;
    return live;
}

void live_end(Liveness *live) {
    local_sets_free(&live->sets);
    VEC_FREE(live->scopes);
    free(live->at_flag);
    free(live);
}

LiveSet live_set(Liveness *live) {
    return draft_save(&live->sets);
}

LiveSet live_union(Liveness *live, LiveSet a, LiveSet b) {
    return local_sets_union(&live->sets, a, b);
}

static void take_in(Liveness *live, LiveSet other) {
    draft_add_all(&live->sets, other);
}

static Scope *changed_scope(Liveness *live) {
    if (live->passing_known >= live->scopes.count) live->passing_known = live->scopes.count - 1;
    return &VEC_TOP(live->scopes);
}

static Scope close_scope(Liveness *live) {
    changed_scope(live);
    return VEC_POP(live->scopes);
}

static void open_scope(Liveness *live) {
    Scope scope = {.after = live_set(live), .outer_handler = live->handler, .removals = live->removals};
    VEC_PUSH(live->scopes, scope);
}

static void arrive_at_control(Liveness *live, const Node *node) {
    switch (node->op) {
    case OP_KILL_FLAG:
        live->at_flag[node->flag] = live_set(live);
        open_scope(live);
        break;
    case OP_END_ITE:
    case OP_END_TRAP:
    case OP_CONTINUE: open_scope(live); break;
    case OP_JTRUE: go_to(live, live->at_flag[node->flag]); break;
    default: break;
    }
}

/* Goes to the point just after the node. */
static inline void arrive(Liveness *live, const Node *node) {
    if (op_is_control(node->op))
        arrive_at_control(live, node);
    else if (node_never_returns(node))
        go_to(live, 0);
}

static void enter_first_part(Liveness *live) {
    Scope *scope = changed_scope(live);
    scope->other = live_set(live);
    scope->in_first_part = true;
    go_to(live, scope->after);
}

static void pass_control(Liveness *live, const Node *node, Op op) {
    switch (op) {
    case OP_ELSE: enter_first_part(live); break;
    case OP_ITE: take_in(live, close_scope(live).other); break;
    case OP_CONTINUE: go_to(live, VEC_TOP(live->scopes).other); break;
    case OP_WHILE:
        if (node->args[0] != REF_TRUE) take_in(live, VEC_TOP(live->scopes).after);
        break;
    case OP_CATCH:
        enter_first_part(live);
        live->handler = VEC_TOP(live->scopes).other;
        break;
    case OP_TRAP: live->handler = close_scope(live).outer_handler; break;
    case OP_LOOP:
    case OP_CFVAR: close_scope(live); break;
    default: break;
    }
}

/* Goes to the point just before the node, which had the operation `op`. */
static inline void pass(Liveness *live, const Node *node, Op op) {
    define(live, node->dst);
    if (op_is_control(op))
        pass_control(live, node, op);
    else if (op == OP_KILL)
        return;
    else if (live->handler && node_effects(live->fn, node).flags & EFFECT_PANICS)
        take_in(live, live->handler);
    const Ref *args = node_args(node);
    for (uint32_t i = 0; i < node->arg_count; i++) use(live, args[i]);
}

/* In `x = f(x)` with x not read again this trip, the next trip's read does not count: if anything else needs x, that
 * makes it live at the head anyway. */
static bool only_feeds_itself(const Liveness *live, const Node *node) {
    if (!live->for_removal || !node->dst || live_now(live, node->dst)) return false;
    Effects effects = node_effects(live->fn, node);
    return effects_allow_removal(effects) && !(effects.flags & EFFECT_GUARDED) && !(node->flags & NODE_SAFE);
}

/* What lives at the head of the loop that `closing` ends, given what lives after it. */
static LiveSet rehearse(Liveness *live, const Node *closing, LiveSet after) {
    const Node *opening = marker_next(live->fn, closing);
    go_to(live, after);
    for (const Node *node = closing;; node = node_previous(live->fn, node)) {
        arrive(live, node);
        bool stays_dead = only_feeds_itself(live, node);
        pass(live, node, node->op);
        if (stays_dead) define(live, node->dst);
        if (node == opening) return live_set(live);
    }
}

static void leave_node_in_hand(Liveness *live) {
    const Node *node = live->node;
    live->removals += node->op != live->op;
    if (live->op != OP_LOOP || VEC_TOP(live->scopes).removals == live->removals) {
        pass(live, node, live->op);
        return;
    }
    /* What only the removed statements read need not live before the loop. */
    rehearse(live, marker_next(live->fn, marker_next(live->fn, node)), close_scope(live).after);
}

Node *live_previous(Liveness *live) {
    if (!live->node) return NULL;
    if (live->node->id) leave_node_in_hand(live);
    Node *node = live->node = node_previous(live->fn, live->node);
    if (!node) return NULL;
    live->op = node->op;
    arrive(live, node);
    if (node->op == OP_CONTINUE) {
        LiveSet head = rehearse(live, node, VEC_TOP(live->scopes).after);
        changed_scope(live)->other = head;
        go_to(live, VEC_TOP(live->scopes).after);
    }
    return node;
}

void live_unassigned(Liveness *live, Indexes *refs) {
    while (live_previous(live)) continue;
    LiveSet at_entry = live_set(live);
    for (uint32_t i = 0; i < live->fn->params.count; i++)
        draft_put(&live->sets, ref_index(live->fn->params.items[i]), false);
    live_difference(live, live_set(live), 0, refs);
    go_to(live, at_entry);
}

bool live_has(const Liveness *live, LiveSet set, Ref local) {
    return ref_is_local(local) && local_sets_has(&live->sets, set, ref_index(local));
}

bool live_now(const Liveness *live, Ref local) {
    return ref_is_local(local) && draft_has(&live->sets, ref_index(local));
}

LiveSet live_other(const Liveness *live) {
    const Scope *scope = &VEC_TOP(live->scopes);
    if (live->op == OP_WHILE && live->node->args[0] == REF_TRUE) return 0;
    return live->op == OP_ITE || live->op == OP_CONTINUE ? scope->other : scope->after;
}

LiveSet live_on_panic(const Liveness *live) {
    return live->handler;
}

LiveSet live_passing(Liveness *live) {
    LiveSet passing = live->passing_known ? live->scopes.items[live->passing_known - 1].passing : 0;
    for (; live->passing_known < live->scopes.count; live->passing_known++) {
        Scope *scope = &live->scopes.items[live->passing_known];
        passing = live_union(live, passing, scope->other);
        if (!scope->in_first_part) passing = live_union(live, passing, scope->after);
        scope->passing = passing;
    }
    return passing;
}

void live_difference(const Liveness *live, LiveSet set, LiveSet without, Indexes *refs) {
    local_sets_difference(&live->sets, set, without, refs);
}
