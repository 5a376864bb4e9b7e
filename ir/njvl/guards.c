/* A guard tests only the innermost flag that may be set, and the outer ones imply it. It ends after the first statement
 * that may jump again, so a row of early returns is a row of guards, not a nest. Both keep the size linear. */
#include "ir/njvl/guards.h"

/* The flags that may be set lie between these depths of the open flags, counted from 1. All zeros is none. */
typedef struct Flight {
    uint32_t outermost, innermost;
} Flight;

typedef struct OpenFlag {
    FlagId id;
    uint32_t implied_from; /* the outermost depth that has to imply it */
} OpenFlag;

typedef struct List {
    Flight flight;
    Flight first_part; /* what leaves the first part, while this is a construct's second */
    Node *guard;       /* not yet closed */
} List;

typedef struct Guarding {
    Function *fn;
    const Indexes *spare_nodes;
    uint32_t spares_used;
    VEC(OpenFlag) flags;
    uint32_t *depth_of;
    VEC(List) lists;
} Guarding;

static Flight either_flight(Flight a, Flight b) {
    if (!a.innermost) return b;
    if (!b.innermost) return a;
    return (Flight){a.outermost < b.outermost ? a.outermost : b.outermost,
                    a.innermost > b.innermost ? a.innermost : b.innermost};
}

static void imply(OpenFlag *flag, uint32_t from) {
    if (from < flag->implied_from) flag->implied_from = from;
}

/* A flag that holds whenever one in the flight does. */
static FlagId flag_for(Guarding *guarding, Flight flight) {
    OpenFlag *flag = &guarding->flags.items[flight.innermost - 1];
    imply(flag, flight.outermost);
    return flag->id;
}

/* Taking the old markers in order puts most back where they were, beside their neighbours in memory. */
static Node *add_marker(Guarding *guarding, Op op, Node *place) {
    Function *fn = guarding->fn;
    const Indexes *spares = guarding->spare_nodes;
    Node *marker = guarding->spares_used < spares->count ? node_at(fn, spares->items[guarding->spares_used++])
                                                         : node_new(fn, op, 0, 0, NULL);
    node_rewrite(marker, op, 0, 0);
    marker->position = 0;
    node_insert_before(fn, place, marker);
    return marker;
}

static Node *open_guard(Guarding *guarding, Flight flight, Node *place) {
    Node *guard = add_marker(guarding, OP_GUARD, place);
    guard->flag = flag_for(guarding, flight);
    return guard;
}

static void close_guard(Guarding *guarding, Node **guard, Node *place) {
    if (!*guard) return;
    Node *closing = add_marker(guarding, OP_END_GUARD, place);
    closing->aux = (*guard)->id;
    (*guard)->aux = closing->id;
    *guard = NULL;
}

static void end_statement(Guarding *guarding, const Node *last, Flight leaving) {
    if (!leaving.innermost) return;
    List *list = &VEC_TOP(guarding->lists);
    close_guard(guarding, &list->guard, node_next(guarding->fn, last));
    list->flight = either_flight(list->flight, leaving);
}

static void kill_flag(Guarding *guarding, Flight *flight) {
    uint32_t depth = guarding->flags.count;
    OpenFlag flag = VEC_POP(guarding->flags);
    bool implied = flag.implied_from < depth;
    guarding->fn->jump_flags.items[flag.id].implied_by = implied ? VEC_TOP(guarding->flags).id : 0;
    if (implied) imply(&VEC_TOP(guarding->flags), flag.implied_from);
    if (flight->outermost == depth)
        *flight = (Flight){0};
    else if (flight->innermost == depth)
        flight->innermost--;
}

/* A jump out of the body comes round to the loop's head, so it has to pass the part before the condition too. */
static void guard_loop(Guarding *guarding, const Node *closing, Flight from_body, Flight leaving) {
    Function *fn = guarding->fn;
    const Node *opening = marker_next(fn, closing);
    Node *test = marker_next(fn, opening);
    if (leaving.innermost) test->flag = flag_for(guarding, leaving);
    if (!from_body.innermost || opening->next == test->id) return;
    Node *guard = open_guard(guarding, from_body, node_next(fn, opening));
    close_guard(guarding, &guard, test);
}

static void end_construct(Guarding *guarding, const Node *closing) {
    List list = VEC_POP(guarding->lists);
    Flight leaving = either_flight(list.first_part, list.flight);
    if (closing->op == OP_CONTINUE) guard_loop(guarding, closing, list.flight, leaving);
    end_statement(guarding, closing, leaving);
}

static void guard_node(Guarding *guarding, Node *node) {
    List *list = &VEC_TOP(guarding->lists);
    node_prefetch(guarding->fn, node, 1);
    bool runs = !op_is_control(node->op) || op_opens(node->op) || node->op == OP_JTRUE;
    if (!runs) close_guard(guarding, &list->guard, node);
    if (runs && list->flight.innermost && !list->guard) list->guard = open_guard(guarding, list->flight, node);
    if (node->op == OP_CFVAR) {
        VEC_PUSH(guarding->flags, (OpenFlag){node->flag, UINT32_MAX});
        guarding->depth_of[node->flag] = guarding->flags.count;
    } else if (node->op == OP_KILL_FLAG) {
        kill_flag(guarding, &list->flight);
    } else if (node->op == OP_JTRUE) {
        end_statement(guarding, node, (Flight){guarding->depth_of[node->flag], guarding->depth_of[node->flag]});
    } else if (op_opens(node->op)) {
        VEC_PUSH(guarding->lists, (List){0});
    } else if (op_closes(node->op)) {
        end_construct(guarding, node);
    } else if (!runs) {
        *list = (List){.first_part = list->flight};
    }
}

void tree_add_guards(Function *fn, const Indexes *spare_nodes) {
    Guarding guarding = {
        .fn = fn, .spare_nodes = spare_nodes, .depth_of = allocate(fn->jump_flags.count, sizeof(uint32_t))};
    VEC_PUSH(guarding.lists, (List){0});
    FOR_EACH_NODE (node, fn)
        if (node->op != OP_END_GUARD) guard_node(&guarding, node);
    free(guarding.depth_of);
    VEC_FREE(guarding.flags);
    VEC_FREE(guarding.lists);
}
