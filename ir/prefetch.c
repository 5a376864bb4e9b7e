/* A module outgrows the cache, and a loop over its bodies would wait for one line after another. */
#include "ir/module.h"

enum { CACHE_LINE = 64, MOST_NODES = 4 * NODE_CHUNK, MOST_LOCALS = 64 };

static void prefetch(const void *items, uint32_t count, uint32_t most, size_t size) {
    for (size_t at = 0; at < (count < most ? count : most) * size; at += CACHE_LINE)
        __builtin_prefetch((const char *)items + at);
}

static const Function *function_or_null(const Module *module, FunctionId id) {
    return id < module->functions.count ? module->functions.items[id] : NULL;
}

/* Each of the three follows the pointers that the call before has fetched. */
void module_prefetch(const Module *module, FunctionId next, FunctionId second, FunctionId third) {
    const Function *fn = function_or_null(module, third);
    if (fn) prefetch(fn, 1, 1, sizeof *fn);
    fn = function_or_null(module, second);
    if (fn) __builtin_prefetch((const void *)fn->node_chunks.items);
    fn = function_or_null(module, next);
    if (!fn) return;
    for (NodeId id = 0; id < fn->node_count && id < MOST_NODES; id += NODE_CHUNK)
        prefetch(fn->node_chunks.items[id / NODE_CHUNK], fn->node_count - id, NODE_CHUNK, sizeof(Node));
    prefetch(fn->locals.items, fn->locals.count, MOST_LOCALS, sizeof(Local));
}

void module_prefetch_list(const Module *module, const Indexes *ids, uint32_t place) {
    const FunctionId *at = ids->items + place;
    if (place + 3 < ids->count) module_prefetch(module, at[1], at[2], at[3]);
}
