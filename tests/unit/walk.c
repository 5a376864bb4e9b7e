/* The forward walk's budget for joins. */
#include "ir/njvl/walk.h"

#include "tests/support/modules.h"
#include "tests/support/unit.h"

/* Each of the nested arms assigns a local of its own, and all of those are read at the end. */
static Module *nest(int depth) {
    Text text = {0};
    text_add(&text, "(njvl 1 high) (proc f (params (n int)) (result r int)");
    for (int i = 0; i < depth; i++) text_printf(&text, "(var x%d +0)", i);
    for (int i = 0; i < depth; i++) text_printf(&text, "(ite (lt +%d n) (stmts (asgn x%d +1)", i, i);
    for (int i = 0; i < depth; i++) text_add(&text, ") .)");
    for (int i = 0; i < depth; i++) text_printf(&text, "(asgn r (add r x%d))", i);
    text_add(&text, ")");
    Module *module = parse_or_fail(text_string(&text));
    VEC_FREE(text);
    return module;
}

typedef struct Reads {
    int joined, constant;
    Version latest;
} Reads;

static Reads read_at_end(int depth) {
    Module *module = nest(depth);
    Reads reads = {0};
    Walk *walk = walk_begin(module->functions.items[1]);
    for (const Node *node; (node = walk_next(walk));) {
        if (node->op != OP_ADD) continue;
        reads.latest = walk_version(walk, node->args[1]);
        reads.joined += walk_origin(walk, reads.latest).joined_count == 2;
        reads.constant += walk_constant(walk, reads.latest) != 0;
    }
    walk_end(walk);
    module_free(module);
    return reads;
}

static void a_shallow_nest_joins_every_local(void) {
    CU_ASSERT_EQUAL(read_at_end(100).joined, 100);
}

static void a_deep_nest_forgets_its_locals_in_every_state(void) {
    Reads reads = read_at_end(2000);
    CU_ASSERT_EQUAL(reads.constant, 0);
    /* Joining each local at each level would make two million. */
    CU_ASSERT(ref_index(reads.latest) < 200000);
}

SUITE(TEST(a_shallow_nest_joins_every_local), TEST(a_deep_nest_forgets_its_locals_in_every_state));
