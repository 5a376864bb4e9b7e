/* Path duplication. Where paths meet shortly before a test, and one of them knows how it will come out, each path gets
 * its own copy of the code in between and goes straight to the right arm. An arm that only one path comes to moves
 * into that path, which fuses neighbouring ites on one condition.
 *
 *   (ite a (r = b) (r = false)) (ite r X Y)      (ite a (ite b . (jtrue no)) (jtrue no)) X ... Y
 *   (ite c A B) (ite c X Y)                      (ite c (A X) (B Y))
 */
#include "ir/effects.h"
#include "passes/pass.h"
#include "passes/path_facts.h"

enum { MAX_EDGES = 12, MAX_NESTING = 8 };
enum { OPTION_BUDGET };

static const PassOption OPTIONS[] = {
    [OPTION_BUDGET] = {"budget", "statements that the copies for one test may add", 16, 0, 1000},
    {0},
};

typedef struct Edge {
    Node *place;  /* the path ends just before it */
    bool is_jump; /* `place` is the JTRUE that ends it */
    Ref outcome;
} Edge;

typedef struct FlagNodes {
    NodeId declaration;
    Indexes jumps;
} FlagNodes;

typedef struct Paths {
    PassRun *run;
    Function *fn;
    VEC(FlagNodes) flags;
    Node *test;
    Stretch stretch;
    Node *meeting; /* the last node before the stretch */
    Edge edges[MAX_EDGES];
    uint32_t edge_count;
    Indexes copies; /* of the test, on paths that did not know its outcome */
} Paths;

static FlagNodes *nodes_of(Paths *paths, FlagId flag) {
    VEC_EXTEND(paths->flags, flag + 1);
    return &paths->flags.items[flag];
}

static void note_flag_node(Paths *paths, const Node *node) {
    FlagNodes *nodes = nodes_of(paths, node->flag);
    if (node->op == OP_CFVAR) nodes->declaration = node->id;
    if (node->op == OP_JTRUE) VEC_PUSH(nodes->jumps, node->id);
}

static bool find_stretch(Paths *paths) {
    Stretch *stretch = &paths->stretch;
    Node *node = node_previous(paths->fn, paths->test);
    *stretch = (Stretch){.condition = paths->test->args[0]};
    for (; node && (!op_is_control(node->op) || op_is_guard(node->op) || node->op == OP_CFVAR);
         node = node_previous(paths->fn, node)) {
        if (op_is_control(node->op)) continue;
        if (stretch->count == MAX_STRETCH) return false;
        stretch->statements[stretch->count++] = node;
    }
    for (uint32_t i = 0; i < stretch->count / 2; i++) {
        Node *later = stretch->statements[i];
        stretch->statements[i] = stretch->statements[stretch->count - 1 - i];
        stretch->statements[stretch->count - 1 - i] = later;
    }
    paths->meeting = node;
    return node && (node->op == OP_END_ITE || node->op == OP_KILL_FLAG) && ref_is_local(stretch->condition);
}

static bool add_edge(Paths *paths, Node *place, bool is_jump) {
    if (paths->edge_count == MAX_EDGES) return false;
    paths->edges[paths->edge_count++] = (Edge){place, is_jump, 0};
    return true;
}

/* Lists the paths that come to `place`. False if there are too many. */
static bool find_edges(Paths *paths, Node *place, unsigned nesting) {
    Function *fn = paths->fn;
    Node *last = node_at(fn, place->previous);
    while (op_is_guard(last->op)) last = node_at(fn, last->previous);
    if (last->op == OP_JTRUE || node_never_returns(last)) return true;
    if (nesting == MAX_NESTING || (last->op != OP_END_ITE && last->op != OP_KILL_FLAG))
        return add_edge(paths, place, false);
    if (last->op == OP_END_ITE && !find_edges(paths, marker_next(fn, marker_next(fn, last)), nesting + 1)) return false;
    for (uint32_t i = 0; last->op == OP_KILL_FLAG && i < nodes_of(paths, last->flag)->jumps.count; i++) {
        Node *jump = node_at(fn, nodes_of(paths, last->flag)->jumps.items[i]);
        if (jump->op == OP_JTRUE && !add_edge(paths, jump, true)) return false;
    }
    return find_edges(paths, last, nesting + 1);
}

static bool is_worth_it(Paths *paths) {
    paths->edge_count = 0;
    if (!find_stretch(paths) || !find_edges(paths, node_next(paths->fn, paths->meeting), 0)) return false;
    bool some_know = false;
    for (uint32_t i = 0; i < paths->edge_count; i++) {
        paths->edges[i].outcome = outcome_on_path(paths->fn, paths->edges[i].place, &paths->stretch);
        some_know |= paths->edges[i].outcome != 0;
    }
    if (!some_know) return false;
    uint32_t added = (paths->edge_count - 1) * paths->stretch.count;
    bool fits = added <= pass_option(paths->run, OPTION_BUDGET);
    if (!fits)
        pass_remark(paths->run, paths->fn, paths->test, "did not duplicate: %u more statements are over the budget",
                    added);
    return fits;
}

/* The first node of the statement or flag scope whose paths meet. */
static Node *region_start(Paths *paths) {
    const Node *meeting = paths->meeting;
    return node_at(paths->fn, meeting->op == OP_END_ITE ? meeting->aux : nodes_of(paths, meeting->flag)->declaration);
}

static void jump(Paths *paths, Builder *builder, FlagId flag) {
    note_flag_node(paths, build_flag(builder, OP_JTRUE, flag));
}

static FlagId declare(Paths *paths, Node *before, const char *name) {
    Builder builder = builder_before(paths->fn, before);
    FlagId flag = function_add_flag(paths->fn, module_name(paths->fn->module, name));
    note_flag_node(paths, build_flag(&builder, OP_CFVAR, flag));
    return flag;
}

/* Gives a loop's test the form of an ite that leaves the loop. */
static Node *as_ite(Paths *paths, Node *test) {
    Function *fn = paths->fn;
    Node *closing = marker_next(fn, test);
    Node *opening = marker_next(fn, closing);
    FlagId exit = declare(paths, opening, "brk");
    Builder builder = builder_after(fn, closing);
    build_flag(&builder, OP_KILL_FLAG, exit);
    builder = builder_before(fn, test);
    Node *ite = build_ite(&builder, test->args[0]);
    build_second_part(&builder, ite);
    jump(paths, &builder, exit);
    test->args[0] = REF_TRUE;
    node_move_range(fn, test, test, node_next(fn, opening));
    return ite;
}

static bool is_only_way(const Paths *paths, const Edge *edge) {
    for (uint32_t i = 0; i < paths->edge_count; i++)
        if (&paths->edges[i] != edge && (!paths->edges[i].outcome || paths->edges[i].outcome == edge->outcome))
            return false;
    return true;
}

/* Where paths go: to the arm for true, to that for false, or past both. */
typedef struct Targets {
    FlagId arms[2], done;
} Targets;

static void continue_edge(Paths *paths, const Edge *edge, const Targets *targets) {
    Function *fn = paths->fn;
    Builder builder = {fn, edge->place, paths->test->position};
    for (uint32_t i = 0; i < paths->stretch.count; i++)
        node_insert_before(fn, edge->place, node_clone(fn, paths->stretch.statements[i]));
    const Node *arm = edge->outcome == REF_TRUE ? paths->test : marker_next(fn, paths->test);
    if (!edge->outcome) {
        Node *ite = build_ite(&builder, paths->test->args[0]);
        ite->flags = paths->test->flags;
        VEC_PUSH(paths->copies, ite->id);
        marker_next(fn, ite)->flags = arm->flags;
        jump(paths, &builder, targets->arms[0]);
        build_second_part(&builder, ite);
        jump(paths, &builder, targets->arms[1]);
    } else if (is_only_way(paths, edge) && !edge->is_jump && paths->meeting->op == OP_END_ITE) {
        if (arm->next != arm->aux)
            node_move_range(fn, node_next(fn, arm), node_previous(fn, marker_next(fn, arm)), edge->place);
        jump(paths, &builder, targets->done);
    } else {
        jump(paths, &builder, targets->arms[edge->outcome == REF_FALSE]);
    }
    if (edge->is_jump) node_remove(fn, edge->place);
}

/* The ite's markers give way to the flags' ends, so that its arms follow each other. */
static void open_up(Paths *paths, const Targets *targets) {
    Function *fn = paths->fn;
    Node *markers[] = {paths->test, marker_next(fn, paths->test), statement_end(fn, paths->test)};
    FlagId flags[] = {targets->arms[0], targets->arms[1], targets->done};
    Builder builder = builder_before(fn, markers[1]);
    jump(paths, &builder, targets->done);
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        node_rewrite(markers[i], OP_KILL_FLAG, 0, 0);
        markers[i]->flag = flags[i];
    }
}

static void duplicate_paths(Paths *paths) {
    Function *fn = paths->fn;
    Node *start = region_start(paths);
    /* The flags that the arms may set have to be declared before every path. */
    for (Node *node = node_next(fn, paths->meeting), *next = NULL; node != paths->test; node = next) {
        next = node_next(fn, node);
        if (node->op == OP_CFVAR) node_move_range(fn, node, node, start);
    }
    if (paths->test->op == OP_WHILE) paths->test = as_ite(paths, paths->test);
    Targets targets = {.done = declare(paths, start, "done")};
    targets.arms[1] = declare(paths, start, "no");
    targets.arms[0] = declare(paths, start, "yes");
    for (uint32_t i = 0; i < paths->edge_count; i++) continue_edge(paths, &paths->edges[i], &targets);
    for (uint32_t i = 0; i < paths->stretch.count; i++) node_remove(fn, paths->stretch.statements[i]);
    open_up(paths, &targets);
}

/* Where a copy of the test lands, paths may have met just before, as they do at the end of `a || b && c`. */
static void specialize_test(Paths *paths, NodeId test) {
    paths->copies.count = 0;
    VEC_PUSH(paths->copies, test);
    for (uint32_t tries = 0; tries < MAX_EDGES && paths->copies.count; tries++) {
        paths->test = node_at(paths->fn, VEC_POP(paths->copies));
        if (is_worth_it(paths) && pass_may_rewrite(paths->run, paths->fn, paths->test, "tests")) duplicate_paths(paths);
    }
}

static void specialize(PassRun *run, Function *fn) {
    Paths paths = {.run = run, .fn = fn};
    Indexes tests = {0};
    FOR_EACH_NODE (node, fn) {
        if (OP_INFO[node->op].payload == PAYLOAD_FLAG) note_flag_node(&paths, node);
        if (node->op == OP_ITE || node->op == OP_WHILE) VEC_PUSH(tests, node->id);
    }
    for (uint32_t i = 0; i < tests.count; i++) specialize_test(&paths, tests.items[i]);
    for (uint32_t i = 0; i < paths.flags.count; i++) VEC_FREE(paths.flags.items[i].jumps);
    VEC_FREE(paths.flags);
    VEC_FREE(paths.copies);
    VEC_FREE(tests);
}

const Pass PATHS_PASS = {
    .name = "paths",
    .summary = "copies short code into the paths that know its test's outcome, and fuses ites on one condition",
    .form = FORM_NJVL,
    .stages = STAGES_ALL,
    .options = OPTIONS,
    .run_function = specialize,
};
