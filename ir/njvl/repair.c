/* Tidies a tree in which each JTRUE is read as a jump: forward to drop what cannot be reached, then backward to drop
 * what does nothing. ir/njvl/guards.c then makes the flags true to that reading. */
#include "ir/effects.h"
#include "ir/njvl/guards.h"

enum { MAX_MOVED_FLAGS = 8 };

typedef struct FlagUse {
    uint32_t jumps;
    Node *kill;
    NodeId landing;    /* the first node that runs after the KILL_FLAG */
    NodeId seen_for;   /* the loop whose search for a condition has passed a jump to it */
    FlagId leads_to;   /* if that node is a jump too */
    bool out_of_scope; /* the backward walk has passed its CFVAR */
} FlagUse;

typedef struct Open {
    bool first_part_ends, outer_may_panic;
} Open;

typedef struct Repair {
    Function *fn;
    FlagUse *flags;
    VEC(Open) open;
    Indexes spare_nodes; /* of the old guards */
    bool reachable, may_panic;
    uint32_t trap_depth;
} Repair;

/* Lowered code may test any word. */
static bool is_true(const Function *fn, Ref constant) {
    return constant_at(fn->module, constant).bits != 0 || constant_at(fn->module, constant).kind >= CONSTANT_STRING;
}

/* Leaves only one part of a construct. Returns the node before what remains. */
static Node *keep_part(Function *fn, Node *opening, bool first) {
    Node *before = node_at(fn, opening->previous);
    Node *middle = marker_next(fn, opening);
    Node *closing = marker_next(fn, middle);
    node_remove_range(fn, first ? middle : opening, first ? closing : middle);
    node_remove(fn, first ? opening : closing);
    return before;
}

/* A loop that never comes round again is an ite, or less. */
static void unloop(Function *fn, Node *closing) {
    Node *opening = marker_next(fn, closing);
    Node *test = marker_next(fn, opening);
    node_remove(fn, opening);
    if (test->args[0] == REF_TRUE) {
        node_remove(fn, test);
        node_remove(fn, closing);
        return;
    }
    node_insert_before(fn, closing, opening);
    test->op = OP_ITE;
    test->flag = 0;
    test->aux = opening->id;
    opening->op = OP_ELSE;
    opening->aux = closing->id;
    closing->op = OP_END_ITE;
    closing->aux = test->id;
}

static Node *prune_while(Repair *repair, Node *test) {
    Function *fn = repair->fn;
    test->flag = 0;
    if (ref_is_constant(test->args[0])) test->args[0] = constant_boolean(is_true(fn, test->args[0]));
    if (repair->reachable && test->args[0] != REF_FALSE) return test;
    Node *closing = marker_next(fn, test);
    node_remove(fn, marker_next(fn, closing));
    Node *before = node_at(fn, test->previous);
    node_remove_range(fn, test, closing);
    return before;
}

static Node *prune_catch(Repair *repair, Node *handler) {
    Function *fn = repair->fn;
    bool handles = repair->may_panic;
    repair->may_panic = VEC_TOP(repair->open).outer_may_panic;
    repair->trap_depth--;
    if (handles) {
        VEC_TOP(repair->open).first_part_ends = repair->reachable;
        repair->reachable = true;
        return handler;
    }
    repair->open.count--;
    Node *opening = marker_next(fn, marker_next(fn, handler));
    Node *last = node_at(fn, handler->previous);
    Node *before = keep_part(fn, opening, true);
    return last == opening ? before : last;
}

/* If only one arm comes to the end, its statements go after the ite: that is flatter, and puts them by their uses. */
static Node *prune_end_ite(Repair *repair, Node *closing) {
    Function *fn = repair->fn;
    bool first_ends = VEC_POP(repair->open).first_part_ends;
    bool lone = first_ends != repair->reachable;
    repair->reachable |= first_ends;
    const Node *start = marker_next(fn, first_ends ? closing : marker_next(fn, closing));
    if (!lone || start->next == start->aux || start->flags & NODE_COLD) return closing;
    Node *last = node_previous(fn, marker_next(fn, start));
    /* At the end of an outer arm, that would only add a guard. */
    Op next = node_at(fn, closing->next)->op;
    if ((next == OP_ELSE || next == OP_END_ITE) && !op_is_control(last->op)) return closing;
    node_move_range(fn, node_next(fn, start), last, node_next(fn, closing));
    return last;
}

/* Handles a node that starts a statement that can be reached. Returns the node to go on from. */
static Node *prune_start(Repair *repair, Node *node) {
    switch (node->op) {
    case OP_ITE:
        if (ref_is_constant(node->args[0])) return keep_part(repair->fn, node, is_true(repair->fn, node->args[0]));
        VEC_PUSH(repair->open, (Open){0});
        break;
    case OP_TRAP:
        VEC_PUSH(repair->open, (Open){.outer_may_panic = repair->may_panic});
        repair->may_panic = false;
        repair->trap_depth++;
        break;
    case OP_JTRUE:
        repair->flags[node->flag].jumps++;
        repair->reachable = false;
        break;
    default:
        if (repair->trap_depth && node_effects(repair->fn, node).flags & EFFECT_PANICS) repair->may_panic = true;
        repair->reachable = !node_never_returns(node);
    }
    return node;
}

static Node *prune(Repair *repair, Node *node) {
    Function *fn = repair->fn;
    node_prefetch(fn, node, 1);
    switch (node->op) {
    case OP_GUARD:
    case OP_END_GUARD:
        node_remove(fn, node);
        VEC_PUSH(repair->spare_nodes, node->id);
        return node;
    case OP_CFVAR: return node;
    case OP_KILL_FLAG: repair->reachable |= repair->flags[node->flag].jumps > 0; return node;
    case OP_ELSE:
        VEC_TOP(repair->open).first_part_ends = repair->reachable;
        repair->reachable = true;
        return node;
    case OP_CATCH: return prune_catch(repair, node);
    case OP_END_ITE: return prune_end_ite(repair, node);
    case OP_END_TRAP: repair->reachable |= VEC_POP(repair->open).first_part_ends; return node;
    case OP_WHILE: return prune_while(repair, node);
    case OP_CONTINUE: {
        bool exits = marker_next(fn, marker_next(fn, node))->args[0] != REF_TRUE;
        if (!repair->reachable) unloop(fn, node);
        repair->reachable = exits;
        return node;
    }
    default:
        if (repair->reachable) return prune_start(repair, node);
        node_remove_range(fn, node, statement_end(fn, node));
        return node;
    }
}

/* The jump of `ite c . (jtrue f)`, or NULL. */
static Node *lone_jump(const Function *fn, const Node *ite) {
    const Node *middle = marker_next(fn, ite);
    Node *jump = node_next(fn, middle);
    return ite->next == middle->id && jump->op == OP_JTRUE && jump->next == middle->aux ? jump : NULL;
}

/* Moves the loop's test to the place of `ite`, which leaves the loop. */
static void move_condition(Repair *repair, Node *test, Node *ite, const Indexes *open_flags) {
    Function *fn = repair->fn;
    repair->flags[lone_jump(fn, ite)->flag].jumps--;
    test->args[0] = ite->args[0];
    test->position = ite->position;
    node_move_range(fn, test, test, ite);
    for (uint32_t i = 0; i < open_flags->count; i++) {
        Node *declaration = node_at(fn, open_flags->items[i]);
        node_move_range(fn, declaration, declaration, ite);
    }
    node_remove_range(fn, ite, statement_end(fn, ite));
}

static bool can_be_condition(const Repair *repair, const Node *loop, const Node *ite, NodeId exit,
                             const Indexes *open_flags) {
    const Function *fn = repair->fn;
    const Node *jump = lone_jump(fn, ite);
    if (!jump || repair->flags[jump->flag].landing != exit || open_flags->count > MAX_MOVED_FLAGS) return false;
    for (uint32_t i = 0; i < open_flags->count; i++)
        if (repair->flags[node_at(fn, open_flags->items[i])->flag].seen_for == loop->id) return false;
    return true;
}

/* Gives an endless loop its first plain exit as its condition, which saves a flag. */
static void find_condition(Repair *repair, Node *loop, NodeId exit) {
    Function *fn = repair->fn;
    Node *test = marker_next(fn, loop);
    if (test->args[0] != REF_TRUE || loop->next != test->id) return;
    Indexes open_flags = {0};
    uint32_t depth = 0;
    for (Node *node = node_next(fn, test); node->id != test->aux; node = node_next(fn, node)) {
        if (!depth && node->op == OP_ITE && can_be_condition(repair, loop, node, exit, &open_flags)) {
            move_condition(repair, test, node, &open_flags);
            break;
        }
        if (node->op == OP_JTRUE) repair->flags[node->flag].seen_for = loop->id;
        if (!depth && node->op == OP_CFVAR) VEC_PUSH(open_flags, node->id);
        if (!depth && node->op == OP_KILL_FLAG && open_flags.count) open_flags.count--;
        depth += (uint32_t)(op_opens(node->op) - op_closes(node->op));
    }
    VEC_FREE(open_flags);
}

/* The flag that is set straight after a landing, if it is declared further back. */
static FlagId onward_flag(const Repair *repair, NodeId landing) {
    const Node *node = node_at(repair->fn, landing);
    return node->op == OP_JTRUE && !repair->flags[node->flag].out_of_scope ? node->flag : 0;
}

static NodeId drop_idle_jump(Repair *repair, Node *jump, NodeId upcoming) {
    FlagUse *flag = &repair->flags[jump->flag];
    flag->jumps--;
    if (flag->landing != upcoming && flag->leads_to) jump->flag = flag->leads_to;
    if (repair->flags[jump->flag].landing == upcoming) {
        node_remove(repair->fn, jump);
        return upcoming;
    }
    repair->flags[jump->flag].jumps++;
    return jump->id;
}

/* `upcoming` is the first node that does something from here on, and `after` holds it for each open construct. Returns
 * it for the point before the node. */
static NodeId drop_idle(Repair *repair, Node *node, NodeId upcoming, Indexes *after) {
    Function *fn = repair->fn;
    FlagUse *flag = &repair->flags[OP_INFO[node->op].payload == PAYLOAD_FLAG ? node->flag : 0];
    switch (node->op) {
    case OP_KILL_FLAG:
        flag->kill = node;
        flag->landing = upcoming;
        flag->leads_to = onward_flag(repair, upcoming);
        return upcoming;
    case OP_JTRUE: return drop_idle_jump(repair, node, upcoming);
    case OP_CFVAR:
        flag->out_of_scope = true;
        if (flag->jumps) return upcoming;
        node_remove(fn, flag->kill);
        node_remove(fn, node);
        return upcoming;
    case OP_END_ITE:
    case OP_END_TRAP: VEC_PUSH(*after, upcoming); return upcoming;
    case OP_CONTINUE: VEC_PUSH(*after, upcoming); return node->id;
    case OP_ELSE:
    case OP_CATCH: return VEC_TOP(*after);
    case OP_ITE:
        upcoming = VEC_POP(*after);
        if (!ite_is_empty(fn, node)) return node->id;
        node_remove_range(fn, node, statement_end(fn, node));
        return upcoming;
    case OP_LOOP: find_condition(repair, node, VEC_POP(*after)); return node->id;
    case OP_TRAP: after->count--; return node->id;
    default: return node->id;
    }
}

void tree_repair(Function *fn) {
    Repair repair = {.fn = fn, .flags = allocate(fn->jump_flags.count, sizeof(FlagUse)), .reachable = true};
    for (Node *node = function_first(fn); node;) node = node_next(fn, prune(&repair, node));
    Indexes after = {0};
    NodeId upcoming = 0;
    bool has_flags = false;
    for (Node *node = function_last(fn); node; node = node_previous(fn, node)) {
        node_prefetch(fn, node, -1);
        if (op_is_control(node->op))
            upcoming = drop_idle(&repair, node, upcoming, &after);
        else
            upcoming = node->id;
        has_flags |= node->op == OP_CFVAR;
    }
    if (has_flags) tree_add_guards(fn, &repair.spare_nodes);
    fn->needs_repair = false;
    free(repair.flags);
    VEC_FREE(repair.open);
    VEC_FREE(repair.spare_nodes);
    VEC_FREE(after);
}
