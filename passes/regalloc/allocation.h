/* The interface between register allocators and the x86-64 back end. An allocator is a pass that does this:
 *
 *   Allocation *allocation = allocation_begin(fn, registers);
 *   ... allocation->lifetimes[index].reg = ...;
 *   allocation_finish(allocation);
 *
 * There is one rule: locals whose spans overlap get different registers, out of allocation_choices. A local that is
 * given none lives in a stack slot. The back end copes with memory operands, calls and pinned registers by itself.
 *
 * The function is seen as a row of *steps*, its nodes in order without guards, cfvars and kills. *Gap* N lies just
 * before step N, and the last gap is the exit. Any later change to the function makes the allocation stale. */
#ifndef NJVL_PASSES_REGALLOC_ALLOCATION_H
#define NJVL_PASSES_REGALLOC_ALLOCATION_H

#include "passes/pass.h"
#include "passes/regalloc/registers.h"

enum { ENTRY_WEIGHT = 256 };

typedef struct Step {
    const Node *node;
    uint32_t partner;      /* a marker's next marker; for JTRUE, the KILL_FLAG */
    uint32_t loop;         /* the innermost, or 0 */
    uint32_t weight;       /* a guess at how often it runs: ENTRY_WEIGHT for once a call, and 0 on cold paths */
    RegisterSet held;      /* the registers that hold a value just after it; set by allocation_finish */
    RegisterSet clobbered; /* node_clobbers of the node */
    uint8_t op;            /* the node's, so that a walk need not touch most nodes */
    bool feeds_next;       /* its result is read by the next step, and by nothing else */
    /* On ITE and ELSE: the arm that it opens is cold, or leaves the loop. Where paths meet: only cold ones do. */
    bool out_of_line;
} Step;

/* A local is live in the gaps `from` up to but not including `to`. A step that sets the local starts a new span. */
typedef struct Span {
    uint32_t from, to;
    uint32_t next; /* the local's next later span, or 0 */
} Span;

typedef struct Lifetime {
    uint32_t first_span; /* 0 if the local never occurs, and so needs no home */
    uint32_t from, to;   /* the least range that covers its spans */
    uint32_t slot;       /* if it has no register; set by allocation_finish */
    uint8_t reg;         /* a Register, or NO_REGISTER */
    bool is_float;
    bool live_at_entry;
} Lifetime;

typedef struct Loop {
    uint32_t first, last; /* the steps of its LOOP and CONTINUE */
    uint32_t parent;
    uint32_t first_rehome; /* or 0 */
} Loop;

/* For the length of a loop, a local that lives in a slot has a register. It is loaded at the entry and, if the loop
 * sets it, stored on each edge that leaves the loop. */
typedef struct Rehome {
    Ref local;
    uint32_t loop;
    uint32_t next; /* of the same loop, or 0 */
    uint8_t reg;
    bool is_set;
} Rehome;

/* The first span, loop and rehome are unused. */
typedef struct Allocation {
    Function *fn;
    RegisterSet usable;
    bool moves_stack; /* the function does, so FRAME_BASE is not usable */
    VEC(Step) steps;
    VEC(Span) spans;
    VEC(Loop) loops;
    VEC(Rehome) rehomes;
    Lifetime *lifetimes; /* by ref_index of the local */
    /* Set by allocation_finish. */
    RegisterSet used;
    uint32_t slot_count;
} Allocation;

/* The options of every allocator: `registers`, which --registers sets. */
extern const PassOption ALLOCATOR_OPTIONS[];
enum { OPTION_REGISTERS };

/* Finds the steps, loops and lifetimes of a lowered function. No local has a register yet. Machine code may first get
 * more nodes and locals, for operations that x86-64 lacks. */
Allocation *allocation_begin(Function *fn, unsigned registers);
/* The register must be free from the gap `first` through the gap `last` of the loop. Returns the rehome's index. */
uint32_t allocation_rehome(Allocation *allocation, uint32_t loop, Ref local, Register reg, bool is_set);
/* Deals out the slots, moves everything to the function's arena, and sets fn->allocation. */
void allocation_finish(Allocation *allocation);
/* Appends the indexes of the locals that occur, in the order of their lifetimes' `from`. */
void allocation_order_by_start(const Allocation *allocation, Indexes *order);
/* Adds the finished allocation's figures to the pass's counters. */
void allocation_report(PassRun *run, const Allocation *allocation);

static inline RegisterSet allocation_choices(const Allocation *allocation, const Lifetime *lifetime) {
    return allocation->usable & (lifetime->is_float ? FLOAT_REGISTERS : WORD_REGISTERS);
}

#endif
