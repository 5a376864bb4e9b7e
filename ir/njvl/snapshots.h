/* An array of cells whose every past state can be returned to. States form a tree of single changes, so saving one
 * is free, and moving or merging costs only the changes since the states parted. */
#ifndef NJVL_IR_NJVL_SNAPSHOTS_H
#define NJVL_IR_NJVL_SNAPSHOTS_H

#include "base/memory.h"

typedef uint32_t State;

/* A state is the index of its last change, and so is greater than those that it comes from. */
typedef struct Change {
    State parent;
    uint32_t cell, before, after;
} Change;

typedef struct Snapshots {
    Indexes cells; /* those past the end hold 0 */
    VEC(Change) changes;
    State now;
    Indexes path;
    VEC(bool) passed; /* by state; all false between calls */
} Snapshots;

void snapshots_init(Snapshots *table, uint32_t expected_changes);
void snapshots_free(Snapshots *table);

static inline uint32_t snapshots_get(const Snapshots *table, uint32_t cell) {
    return cell < table->cells.count ? table->cells.items[cell] : 0;
}

/* Sets an unused cell in every state, past ones too. */
void snapshots_set_always(Snapshots *table, uint32_t cell, uint32_t value);
/* Makes the chosen cells 0 in every state. */
void snapshots_clear_always(Snapshots *table, bool (*is_chosen)(uint32_t cell));

static inline void snapshots_set(Snapshots *table, uint32_t cell, uint32_t value) {
    uint32_t before = snapshots_get(table, cell);
    if (before == value) return;
    VEC_PUSH(table->changes, (Change){table->now, cell, before, value});
    table->now = table->changes.count - 1;
    if (cell < table->cells.count)
        table->cells.items[cell] = value;
    else
        snapshots_set_always(table, cell, value);
}

void snapshots_restore(Snapshots *table, State state);
/* Moves to the latest state that all the `states` come from, and sets `since` to the states between it and them. */
void snapshots_restore_common(Snapshots *table, const State *states, uint32_t count, Indexes *since);

/* Gives up every state but the present one, so that their memory serves again while it is in the cache. */
static inline void snapshots_forget_past(Snapshots *table) {
    table->changes.count = 1;
    table->now = 0;
}

#endif
