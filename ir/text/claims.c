/* Checks the versions that a text gives against those that `vl` finds. Any numbering will do, so each number is first
 * bound to the version that `vl` has at its definition. A mention with no version is not checked. */
#include "ir/callgraph.h"
#include "ir/njvl/versions.h"
#include "ir/text/parser.h"

/* What the number of a merge is bound to if the local is dead there. */
enum { DEAD_VERSION = INT32_MAX };

typedef struct Checker {
    Parser *parser;
    Function *fn;
    const Versions *versions;
    Map bound;            /* from a local and a number to a VersionId */
    Map merge_at;         /* from a marker and a local to a VersionId */
    Map mentioned;        /* the locals and numbers that are used or merged */
    Map heap;             /* from the hash of a location and a number to its true version plus 1 */
    const Claim **namers; /* by VersionId: the claim that gives it its number */
    VersionId *same_as;   /* by VersionId: for a join that the text leaves out, its one defined operand */
    bool *versioned;      /* by local index: whether the text numbers any definition of it */
} Checker;

static uint64_t number_key(Ref local, int32_t number) {
    return pair_key(local, (uint32_t)number);
}

static const Sexp *label_in(const Claim *claim) {
    return cursor_open(claim->written).item;
}

static void bind(Checker *checker, const Claim *claim, VersionId version) {
    uint64_t key = number_key(claim->local, claim->number);
    if (map_get(&checker->bound, key))
        parse_fail(checker->parser, claim->written, "version %+d of %.*s is defined twice", claim->number,
                   SEXP_TEXT(label_in(claim)));
    map_put(&checker->bound, key, version ? version : DEAD_VERSION);
}

static VersionId true_merge(const Checker *checker, const Claim *claim) {
    return map_get(&checker->merge_at, pair_key(claim->node, claim->local));
}

static void bind_definition(Checker *checker, const Claim *claim) {
    const Versions *versions = checker->versions;
    if (claim->local && local_at(checker->fn, claim->local)->kind == LOCAL_FLAG)
        parse_fail(checker->parser, claim->written, "a cfvar has no versions");
    if (claim->kind == CLAIM_USE) map_put(&checker->mentioned, number_key(claim->local, claim->number), 1);
    for (size_t i = 0; claim->kind == CLAIM_MERGE && i < COUNT_OF(claim->merged); i++)
        map_put(&checker->mentioned, number_key(claim->local, claim->merged[i]), 1);
    if (claim->kind == CLAIM_USE || claim->kind == CLAIM_HEAP) return;
    VersionId version = claim->kind == CLAIM_ENTRY        ? versions->at_entry[ref_index(claim->local)]
                        : claim->kind == CLAIM_DEFINITION ? versions->nodes[claim->node].defined
                                                          : true_merge(checker, claim);
    checker->versioned[ref_index(claim->local)] = true;
    if (claim->kind == CLAIM_MERGE && !version) return;
    if (version && checker->namers[version] && claim->kind == CLAIM_MERGE)
        parse_fail(checker->parser, claim->written, "%.*s is merged twice here", SEXP_TEXT(label_in(claim)));
    if (version) checker->namers[version] = claim;
    bind(checker, claim, version);
}

/* Unless the text uses +0 otherwise, it is the version at the entry. */
static VersionId resolve(const Checker *checker, Ref local, int32_t number) {
    VersionId version = map_get(&checker->bound, number_key(local, number));
    if (version || number) return version;
    VersionId at_entry = checker->versions->at_entry[ref_index(local)];
    return at_entry ? at_entry : DEAD_VERSION;
}

static uint32_t line_of(const Checker *checker, NodeId id) {
    return checker->fn->module->positions.items[id ? node_at(checker->fn, id)->position : checker->fn->position].line;
}

/* Fails unless `number` names the version `wanted`. */
static void require_version(Checker *checker, const Claim *claim, int32_t number, VersionId wanted) {
    Parser *parser = checker->parser;
    const Sexp *label = label_in(claim);
    VersionId named = number == UNDEFINED_VERSION ? DEAD_VERSION : resolve(checker, claim->local, number);
    if (!named) parse_fail(parser, claim->written, "nothing defines version %+d of %.*s", number, SEXP_TEXT(label));
    wanted = checker->same_as[wanted];
    if (!wanted || named == wanted) return;
    const Claim *namer = checker->namers[wanted];
    uint32_t line = namer ? namer->written->line : line_of(checker, version_at(checker->versions, wanted)->origin);
    Text current = {0};
    text_printf(&current, namer ? "%+d" : "the one", namer ? namer->number : 0);
    if (number == UNDEFINED_VERSION)
        parse_fail(parser, claim->written, "%.*s is not undefined on that path: its version is %s, from line %u",
                   SEXP_TEXT(label), text_string(&current), line);
    else
        parse_fail(parser, claim->written, "version %+d of %.*s is stale %s: the current one is %s, from line %u",
                   number, SEXP_TEXT(label), claim->kind == CLAIM_USE ? "here" : "on that path", text_string(&current),
                   line);
    VEC_FREE(current);
}

/* A join with only one defined operand may be left out, since no other version can arrive. */
static void require_merges(Checker *checker) {
    const Versions *versions = checker->versions;
    for (VersionId id = 1; id < versions->all.count; id++) {
        const NumberedVersion *version = version_at(versions, id);
        checker->same_as[id] = id;
        if (!version->is_merge || checker->namers[id] || !checker->versioned[ref_index(version->local)]) continue;
        const Node *marker = node_at(checker->fn, version->origin);
        VersionId first = checker->same_as[version->operands[0]];
        VersionId second = checker->same_as[version->operands[1]];
        if (marker->op == OP_CONTINUE ? !version->operands[1]
                                      : marker->op != OP_CATCH && (!first || !second || first == second)) {
            checker->same_as[id] = first ? first : second;
            continue;
        }
        Position position = checker->fn->module->positions.items[marker->position];
        Name name = local_at(checker->fn, version->local)->name;
        parse_fail(checker->parser, &(Sexp){.line = position.line, .column = position.column},
                   "this %s lacks %s for %s, which it assigns and which is read later",
                   marker->op == OP_CONTINUE   ? "loop"
                   : marker->op == OP_CATCH    ? "catch"
                   : marker->op == OP_END_TRAP ? "trap"
                                               : "ite",
                   marker->op == OP_CONTINUE ? "an either" : "a join",
                   name ? module_text(checker->fn->module, name) : "a temporary");
    }
}

/* A merge that `vl` does not have is of a local that is dead there, or that has one version on both paths. */
static void bind_extra_merge(Checker *checker, const Claim *claim) {
    VersionId merged[2] = {0};
    for (size_t i = 0; i < COUNT_OF(merged); i++)
        if (claim->merged[i] != UNDEFINED_VERSION && claim->merged[i] != claim->number)
            merged[i] = resolve(checker, claim->local, claim->merged[i]);
    bool agree = !merged[0] || !merged[1] || merged[0] == merged[1];
    if (!map_get(&checker->mentioned, number_key(claim->local, claim->number)) && claim->local != checker->fn->result)
        parse_fail(checker->parser, claim->written, "nothing reads this version of %.*s, so it needs no merge",
                   SEXP_TEXT(label_in(claim)));
    bind(checker, claim, !agree ? 0 : merged[0] ? merged[0] : merged[1]);
}

static void check_heap_claim(Checker *checker, const Claim *claim) {
    const Node *node = node_at(checker->fn, claim->node);
    Op location = op_location(node->op);
    uint64_t key = hash_mix(hash_mix(0, pair_key(location, node->aux)), (uint64_t)claim->number);
    key = hash_mix(key, location == OP_LOAD ? node->access.heap_class : node->type);
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (location == node->op || i != stored_operand(node))
            key = hash_mix(key, pair_key(node_args(node)[i], version_used(checker->versions, node, i)));
    uint32_t *earlier = map_slot(&checker->heap, key);
    if (!*earlier) *earlier = node->id;
    if (checker->versions->nodes[*earlier].heap != checker->versions->nodes[node->id].heap)
        parse_fail(
            checker->parser, claim->written,
            "this location also has version %+d at line %u, but something that may alias it is written in between",
            claim->number, line_of(checker, *earlier));
}

static void check_claim(Checker *checker, const Claim *claim) {
    if (claim->kind == CLAIM_USE) {
        const Node *node = node_at(checker->fn, claim->node);
        /* A loop's condition can have been moved into an operation, when its flag was materialized. */
        if (node_args(node)[claim->operand] != claim->local) node = node_previous(checker->fn, node);
        uint32_t operand = node->id == claim->node ? claim->operand : 1;
        require_version(checker, claim, claim->number, version_used(checker->versions, node, operand));
    } else if (claim->kind == CLAIM_HEAP) {
        check_heap_claim(checker, claim);
    } else if (claim->kind == CLAIM_MERGE) {
        const NumberedVersion *merge = version_at(checker->versions, true_merge(checker, claim));
        for (size_t i = 0; i < COUNT_OF(claim->merged); i++)
            require_version(checker, claim, claim->merged[i], merge->operands[i]);
    }
}

typedef VEC(const Claim *) ClaimList;

static void check_function(Parser *parser, Function *fn, const ClaimList *claims) {
    Versions *versions = versions_build(fn);
    Checker checker = {parser,
                       fn,
                       versions,
                       .namers = allocate(versions->all.count, sizeof *checker.namers),
                       .same_as = allocate(versions->all.count, sizeof *checker.same_as),
                       .versioned = allocate(fn->locals.count, sizeof *checker.versioned)};
    for (VersionId id = 1; id < versions->all.count; id++) {
        const NumberedVersion *version = version_at(versions, id);
        if (version->is_merge) map_put(&checker.merge_at, pair_key(version->origin, version->local), id);
    }
    for (uint32_t i = 0; i < claims->count; i++) bind_definition(&checker, claims->items[i]);
    require_merges(&checker);
    for (uint32_t i = 0; i < claims->count; i++)
        if (claims->items[i]->kind == CLAIM_MERGE && !true_merge(&checker, claims->items[i]))
            bind_extra_merge(&checker, claims->items[i]);
    for (uint32_t i = 0; i < claims->count && !parser_failed(parser); i++) check_claim(&checker, claims->items[i]);
    map_free(&checker.bound);
    map_free(&checker.merge_at);
    map_free(&checker.mentioned);
    map_free(&checker.heap);
    free((void *)checker.namers);
    free(checker.same_as);
    free(checker.versioned);
    versions_free(versions);
}

void check_claims(Parser *parser) {
    if (!parser->claims.count) return;
    Module *module = parser->module;
    module_summarize(module, NULL);
    ClaimList *by_function = allocate(module->functions.count, sizeof *by_function);
    for (uint32_t i = 0; i < parser->claims.count; i++)
        VEC_PUSH(by_function[parser->claims.items[i].function], &parser->claims.items[i]);
    FOR_EACH_FUNCTION (fn, module) {
        if (by_function[fn->id].count && !parser_failed(parser)) check_function(parser, fn, &by_function[fn->id]);
        VEC_FREE(by_function[fn->id]);
    }
    free(by_function);
}
