/* Decides which steps run, in what order, and what happens between them. */
#include "passes/manager.h"

#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "ir/callgraph.h"
#include "ir/language.h"
#include "ir/njvl/real_flags.h"
#include "ir/verify.h"
#include "passes/pass_run.h"

void census_add(Census *census, const Function *fn) {
    bool *counted = allocate(fn->locals.count, sizeof *counted);
    FOR_EACH_NODE (node, fn) {
        census->nodes++;
        census->operations += op_is_computation(node->op);
        census->cfvars += node->op == OP_CFVAR;
        if (!ref_is_flag(fn, node->dst) || counted[ref_index(node->dst)]) continue;
        counted[ref_index(node->dst)] = true;
        census->cfvars++;
        census->materialized_cfvars++;
    }
    census->functions++;
    free(counted);
}

Census module_census(const Module *module) {
    Census census = {0};
    FOR_EACH_FUNCTION (fn, module) census_add(&census, fn);
    return census;
}

/* With the children that have ended, since C is read in one. */
static double spent_seconds(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return cpu_seconds() + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

void manager_begin(Manager *manager, const char *name) {
    if (!manager->measure) return;
    VEC_PUSH(manager->records, (StepRecord){.name = name});
    manager->step_started = spent_seconds();
}

bool manager_end(Manager *manager, const char *name, Module *module, Diagnostic *diagnostic) {
    if (manager->measure) {
        VEC_TOP(manager->records).seconds = spent_seconds() - manager->step_started;
        if (module) VEC_TOP(manager->records).after = module_census(module);
    }
    if (!module) return true;
    Diagnostic fault = {0};
    if (manager->verify_each && !module_verify(module, STATUS_INTERNAL, &fault))
        return fail(diagnostic, fault.status, "after %s: %s", name, fault.message);
    return !manager->after_step || manager->after_step(manager->context, name, module, diagnostic);
}

void manager_free(Manager *manager) {
    for (uint32_t index = 0; index < manager->records.count; index++) VEC_FREE(manager->records.items[index].counters);
    VEC_FREE(manager->records);
}

void manager_prepare_flags(const Manager *manager, Module *module) {
    if (!manager->plain_guards || module->form != FORM_NJVL) return;
    FOR_EACH_BODY (fn, module) tree_materialize_flags(fn);
}

typedef struct Schedule {
    Manager *manager;
    const Pipeline *pipeline;
    Module *module;
    Goal goal;
    Diagnostic *diagnostic;
    VEC(StepRun) waiting; /* steps on single functions that have not run yet */
    const char *allocator, *last_stage_change;
    bool summaries_are_fresh, flags_are_settled;
    uint64_t summarized_at, pruned_at; /* the manager's count of rewrites. With no more, there is nothing to gain. */
} Schedule;

static void refresh_summaries(Schedule *schedule) {
    if (schedule->summaries_are_fresh) return;
    module_summarize(schedule->module, NULL);
    schedule->summaries_are_fresh = true;
    schedule->summarized_at = schedule->manager->rewrites;
}

static void prune(Schedule *schedule) {
    const Manager *manager = schedule->manager;
    Module *module = schedule->module;
    if (manager->pruning == PRUNE_NOTHING || (module->stage != STAGE_HIGH && !module_is_open(module)) ||
        schedule->pruned_at == manager->rewrites)
        return;
    module_prune(module, manager->pruning == PRUNE_PRIVATE);
    schedule->pruned_at = manager->rewrites;
}

/* A step may make new jump flags, which the next must not see either. */
static bool hides_jumps(const Schedule *schedule) {
    return schedule->manager->plain_guards && schedule->module->form == FORM_NJVL && !schedule->flags_are_settled;
}

/* Takes each function through all the waiting steps while it is in the cache. */
static void run_waiting(Schedule *schedule) {
    if (!schedule->waiting.count) return;
    refresh_summaries(schedule);
    bool materializes = hides_jumps(schedule);
    FOR_EACH_BODY (fn, schedule->module) {
        for (uint32_t index = 0; index < schedule->waiting.count; index++) {
            step_run_on_function(&schedule->waiting.items[index], fn);
            if (materializes) tree_materialize_flags(fn);
        }
    }
    while (schedule->waiting.count) step_run_end(&VEC_POP(schedule->waiting));
}

static bool is_watched(const Manager *manager) {
    return manager->verify_each || manager->measure || manager->has_limit || manager->remarks || manager->after_step;
}

/* Gives the module the cfvars that it ends with. */
static bool settle_flags(Schedule *schedule, bool for_back_end) {
    Manager *manager = schedule->manager;
    Module *module = schedule->module;
    bool changes = manager->real_flags || (manager->plain_guards && for_back_end);
    if (!changes || module->form != FORM_NJVL || schedule->flags_are_settled) return true;
    run_waiting(schedule);
    schedule->flags_are_settled = true;
    manager_begin(manager, "flags");
    FOR_EACH_BODY (fn, module) {
        if (manager->real_flags)
            tree_materialize_flags(fn);
        else if (!tree_collapse_flags(fn, schedule->diagnostic))
            return false;
    }
    return manager_end(manager, "flags", module, schedule->diagnostic);
}

static bool run_step(Schedule *schedule, const PipelineStep *step) {
    Manager *manager = schedule->manager;
    Module *module = schedule->module;
    const Pass *pass = step->passes->pass;
    if (pass_is_allocator(pass)) schedule->allocator = pass->name;
    if (schedule->allocator && !settle_flags(schedule, true)) return false;
    StepRun run = step_run_begin(manager, step, module, schedule->pipeline->registers);
    if (!pass->run_module && !is_watched(manager)) {
        VEC_PUSH(schedule->waiting, run);
        return true;
    }
    run_waiting(schedule);
    manager_begin(manager, step->name);
    if (pass->wants_exact_summaries && schedule->summarized_at != manager->rewrites)
        schedule->summaries_are_fresh = false;
    refresh_summaries(schedule);
    Stage before = module->stage;
    bool done = step_run_on_module(&run, module, schedule->diagnostic);
    step_run_end(&run);
    if (!done) return false;
    if (hides_jumps(schedule)) manager_prepare_flags(manager, module);
    if (module->stage != before) schedule->last_stage_change = pass->name;
    if (pass->run_module && (!pass->adds_no_effects || module->stage != before)) schedule->summaries_are_fresh = false;
    if (pass->run_module) prune(schedule);
    return manager_end(manager, step->name, module, schedule->diagnostic);
}

static bool run_added(Schedule *schedule, const char *name) {
    Pipeline added = {.registry = schedule->pipeline->registry, .form = FORM_NJVL};
    bool done = pipeline_add(&added, "a required step", name, schedule->diagnostic);
    if (done) {
        added.steps.items->name = name; /* records outlive this pipeline */
        done = run_step(schedule, added.steps.items);
    }
    pipeline_free(&added);
    return done;
}

static unsigned stages_of(const PipelineStep *step) {
    unsigned stages = STAGES_ALL;
    for (uint32_t index = 0; index < step->pass_count; index++) stages &= step->passes[index].pass->stages;
    return stages;
}

static bool accepts(unsigned stages, const Module *module) {
    return stages >> module->stage & 1;
}

/* Takes the module forward to the first of `stages` that is still ahead, if it is not in one. */
static bool advance_to(Schedule *schedule, unsigned stages) {
    const Module *module = schedule->module;
    const char *const *next_stage = module->language->next_stage;
    if (module->stage == STAGE_HIGH && stages && !accepts(stages, module) &&
        !run_added(schedule, next_stage[STAGE_HIGH]))
        return false;
    if (module->stage == STAGE_OWNED && (stages & STAGES_LOWERED) && !accepts(stages, module))
        return run_added(schedule, next_stage[STAGE_OWNED]);
    return true;
}

static bool refuse_late(const Schedule *schedule, const PipelineStep *step) {
    if (schedule->allocator)
        return fail(schedule->diagnostic, STATUS_BAD_INPUT,
                    "%s: '%s' cannot run after '%s': register allocation must be the last step", step->place,
                    step->name, schedule->allocator);
    const char *needed = stages_text(stages_of(step)), *stage = stages_text(1U << schedule->module->stage);
    if (!schedule->last_stage_change)
        return fail(schedule->diagnostic, STATUS_BAD_INPUT, "%s: '%s' needs the %s stage, but the input is %s",
                    step->place, step->name, needed, stage);
    return fail(schedule->diagnostic, STATUS_BAD_INPUT,
                "%s: '%s' cannot run after '%s': it needs the %s stage, and the module is %s by then", step->place,
                step->name, schedule->last_stage_change, needed, stage);
}

static bool is_past_goal(const Schedule *schedule, const PipelineStep *step) {
    if (schedule->goal >= GOAL_LOWERED) return false;
    bool is_level = schedule->pipeline->is_level;
    Stage leads_to = step->passes->pass->leads_to;
    if (is_level && leads_to != STAGE_HIGH) return true;
    /* A machine module is as high as it will ever be. */
    if (module_is_open(schedule->module) && !is_level)
        return schedule->goal == GOAL_UNLOWERED && pass_is_allocator(step->passes->pass);
    bool lowers = leads_to == STAGE_LOWERED || stages_of(step) == STAGES_LOWERED;
    return lowers && (is_level || schedule->goal == GOAL_UNLOWERED);
}

static bool step_suits(const PipelineStep *step, const Module *module) {
    for (uint32_t index = 0; index < step->pass_count; index++)
        if (pass_suits(step->passes[index].pass, module)) return true;
    return false;
}

static bool run_steps(Schedule *schedule) {
    const Pipeline *pipeline = schedule->pipeline;
    for (uint32_t index = 0; index < pipeline->steps.count; index++) {
        const PipelineStep *step = &pipeline->steps.items[index];
        if (is_past_goal(schedule, step)) break;
        if (!step_suits(step, schedule->module)) continue;
        if (schedule->allocator) return refuse_late(schedule, step);
        if (schedule->goal == GOAL_LOWERED && pass_is_allocator(step->passes->pass)) continue;
        if (!advance_to(schedule, stages_of(step))) return false;
        if (accepts(stages_of(step), schedule->module)) {
            if (!run_step(schedule, step)) return false;
        } else if (!pipeline->is_level) {
            return refuse_late(schedule, step);
        }
    }
    if (schedule->goal >= GOAL_LOWERED && !advance_to(schedule, STAGES_LOWERED)) return false;
    return schedule->goal != GOAL_ALLOCATED || schedule->allocator || run_added(schedule, "regalloc");
}

bool manager_run(Manager *manager, const Pipeline *pipeline, Module *module, Goal goal, Diagnostic *diagnostic) {
    Schedule schedule = {manager, pipeline, module, goal, .diagnostic = diagnostic};
    manager_prepare_flags(manager, module);
    bool done = run_steps(&schedule) && settle_flags(&schedule, goal >= GOAL_LOWERED);
    run_waiting(&schedule);
    VEC_FREE(schedule.waiting);
    return done;
}
