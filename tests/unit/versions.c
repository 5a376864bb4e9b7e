/* Follows random paths through functions, setting and testing flags as the interpreter does, and checks that what `vl`
 * says is what happens: each use, and each operand of a merge, names the version that the path made last. */
#include "ir/njvl/versions.h"

#include "fuzz/random.h"
#include "ir/effects.h"
#include "tests/support/modules.h"
#include "tests/support/unit.h"

enum { PATHS = 20, LONGEST_PATH = 3000 };

typedef struct Path {
    const Function *fn;
    const Versions *versions;
    Random random;
    VersionId *held; /* by local index */
    bool *undefined; /* by local index: it came through a merge by an undefined operand */
    bool *is_set;    /* by FlagId */
    Indexes catches;
    /* Steps count from 1; `written_at` is by heap class. */
    uint32_t step, written_at[HEAP_CLASS_COUNT], last_back_edge;
    Map heap_seen_at; /* from a heap class and a version to a step */
    bool wrong;
} Path;

static bool holds(const Path *path, FlagId flag) {
    while (flag && !path->is_set[flag]) flag = path->fn->jump_flags.items[flag].implied_by;
    return flag != 0;
}

static void pass_merges(Path *path, const Node *marker, int side) {
    for (VersionId id = path->versions->nodes[marker->id].merges; id;) {
        const NumberedVersion *merge = version_at(path->versions, id);
        VersionId *held = &path->held[ref_index(merge->local)];
        path->wrong |= merge->operands[side] && merge->operands[side] != *held;
        *held = id;
        path->undefined[ref_index(merge->local)] |= !merge->operands[side] && marker->op != OP_CATCH;
        id = merge->next_merge;
    }
}

/* Within one iteration, a location that keeps its version has not been written. */
static void check_heap(Path *path, const Node *node, Effects effects) {
    for (unsigned heap_class = 0; heap_class < HEAP_CLASS_COUNT; heap_class++) {
        if (effects.writes & HEAP_BIT(heap_class)) path->written_at[heap_class] = path->step;
        if (!op_location(node->op) || !((effects.reads | effects.writes) & HEAP_BIT(heap_class))) continue;
        uint32_t *seen = map_slot(&path->heap_seen_at, pair_key(heap_class, path->versions->nodes[node->id].heap));
        path->wrong |= *seen > path->last_back_edge && *seen < path->written_at[heap_class];
        *seen = path->step;
    }
}

static const Node *through_merges(Path *path, const Node *marker, int side) {
    pass_merges(path, marker, side);
    return marker;
}

static const Node *run_statement(Path *path, const Node *node) {
    Effects effects = node_effects(path->fn, node);
    bool panics = (effects.flags & EFFECT_NO_RETURN) ||
                  ((effects.flags & EFFECT_PANICS) && path->catches.count && random_percent(&path->random, 20));
    check_heap(path, node, effects);
    if (panics && !path->catches.count) return NULL;
    if (panics) node = through_merges(path, node_at(path->fn, VEC_POP(path->catches)), 0);
    path->held[ref_index(node->dst)] = path->versions->nodes[node->id].defined;
    path->undefined[ref_index(node->dst)] = false;
    return node;
}

static bool goes_in(Path *path, const Node *test, unsigned percent) {
    return ref_is_constant(test->args[0]) ? test->args[0] == REF_TRUE : random_percent(&path->random, percent);
}

/* Returns the node after which the path goes on, or NULL. */
static const Node *run_node(Path *path, const Node *node) {
    const Function *fn = path->fn;
    if (node->op == OP_WHILE && holds(path, node->flag)) return marker_next(fn, node);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        Ref operand = node_args(node)[i];
        if (ref_is_constant(operand) || local_at(fn, operand)->kind == LOCAL_FLAG) continue;
        path->wrong |= !path->held[ref_index(operand)] || path->undefined[ref_index(operand)] ||
                       version_used(path->versions, node, i) != path->held[ref_index(operand)];
    }
    switch (node->op) {
    case OP_ITE: return goes_in(path, node, 50) ? node : marker_next(fn, node);
    case OP_GUARD: return holds(path, node->flag) ? through_merges(path, marker_next(fn, node), 1) : node;
    case OP_CATCH: path->catches.count--; return through_merges(path, marker_next(fn, node), 0);
    case OP_ELSE: return through_merges(path, marker_next(fn, node), 0);
    case OP_END_GUARD: return through_merges(path, node, 0);
    case OP_END_ITE:
    case OP_END_TRAP: return through_merges(path, node, 1);
    case OP_LOOP: pass_merges(path, marker_next(fn, marker_next(fn, node)), 0); return node;
    case OP_WHILE: return goes_in(path, node, 70) ? node : marker_next(fn, node);
    case OP_CONTINUE: path->last_back_edge = path->step; return marker_next(fn, through_merges(path, node, 1));
    case OP_TRAP: VEC_PUSH(path->catches, node->aux); return node;
    case OP_CFVAR:
    case OP_KILL_FLAG:
    case OP_JTRUE: path->is_set[node->flag] = node->op == OP_JTRUE; return node;
    default: return run_statement(path, node);
    }
}

static void follow_paths(Module *module) {
    Diagnostic diagnostic = {0};
    CU_ASSERT_FATAL(nj_module(module, &diagnostic));
    FOR_EACH_FUNCTION (fn, module) {
        Versions *versions = versions_build(fn);
        for (uint64_t seed = 0; seed < PATHS; seed++) {
            Path path = {fn,
                         versions,
                         random_from(seed, fn->id),
                         .held = duplicate(versions->at_entry, fn->locals.count * sizeof(VersionId)),
                         .undefined = allocate(fn->locals.count, sizeof(bool)),
                         .is_set = allocate(fn->jump_flags.count, sizeof(bool))};
            for (const Node *node = function_first(fn); node && ++path.step < LONGEST_PATH;)
                if ((node = run_node(&path, node))) node = node_next(fn, node);
            if (path.wrong) fprintf(stderr, "wrong versions in %s\n", module_text(module, fn->name));
            CU_ASSERT_FALSE(path.wrong);
            free(path.held);
            free(path.undefined);
            free(path.is_set);
            VEC_FREE(path.catches);
            map_free(&path.heap_seen_at);
        }
        versions_free(versions);
    }
}

static void every_path_reads_the_versions_that_it_made(void) {
    for_each_corpus_module(follow_paths);
}

/* Each merge feeds a use, another merge or the result: there are none for dead locals. */
static void require_merges_to_be_read(Module *module) {
    Diagnostic diagnostic = {0};
    CU_ASSERT_FATAL(nj_module(module, &diagnostic));
    FOR_EACH_FUNCTION (fn, module) {
        Versions *versions = versions_build(fn);
        bool *is_read = allocate(versions->all.count, sizeof *is_read);
        for (uint32_t i = 0; i < versions->uses.count; i++) is_read[versions->uses.items[i]] = true;
        bool has_trap = false;
        FOR_EACH_NODE (node, fn) has_trap |= node->op == OP_TRAP;
        for (VersionId id = 1; id < versions->all.count; id++)
            is_read[version_at(versions, id)->operands[0]] = is_read[version_at(versions, id)->operands[1]] = true;
        /* A handler's join reads versions without naming them. */
        for (VersionId id = 1; id < versions->all.count && !has_trap; id++)
            CU_ASSERT(!version_at(versions, id)->is_merge || is_read[id] ||
                      version_at(versions, id)->local == fn->result);
        free(is_read);
        versions_free(versions);
    }
}

static void only_live_locals_are_merged(void) {
    for_each_corpus_module(require_merges_to_be_read);
}

SUITE(TEST(every_path_reads_the_versions_that_it_made), TEST(only_live_locals_are_merged));
