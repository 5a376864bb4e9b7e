#include "ir/njvl/snapshots.h"

void snapshots_init(Snapshots *table, uint32_t expected_changes) {
    *table = (Snapshots){0};
    VEC_RESERVE(table->changes, (size_t)expected_changes + 1);
    VEC_PUSH(table->changes, (Change){0});
}

void snapshots_free(Snapshots *table) {
    VEC_FREE(table->cells);
    VEC_FREE(table->changes);
    VEC_FREE(table->path);
    VEC_FREE(table->passed);
}

void snapshots_set_always(Snapshots *table, uint32_t cell, uint32_t value) {
    VEC_EXTEND(table->cells, (size_t)cell + 1);
    table->cells.items[cell] = value;
}

void snapshots_clear_always(Snapshots *table, bool (*is_chosen)(uint32_t cell)) {
    for (uint32_t cell = 0; cell < table->cells.count; cell++)
        if (is_chosen(cell)) table->cells.items[cell] = 0;
    for (Change *change = table->changes.items; change < table->changes.items + table->changes.count; change++)
        if (is_chosen(change->cell)) change->before = change->after = 0;
}

void snapshots_restore(Snapshots *table, State state) {
    const Change *changes = table->changes.items;
    State from = table->now;
    for (State to = state; from != to;) {
        if (from > to) {
            table->cells.items[changes[from].cell] = changes[from].before;
            from = changes[from].parent;
        } else {
            VEC_PUSH(table->path, to);
            to = changes[to].parent;
        }
    }
    while (table->path.count) {
        const Change *redone = &changes[VEC_POP(table->path)];
        table->cells.items[redone->cell] = redone->after;
    }
    table->now = state;
}

void snapshots_restore_common(Snapshots *table, const State *states, uint32_t count, Indexes *since) {
    const Change *changes = table->changes.items;
    VEC_EXTEND(table->passed, table->changes.count);
    bool *passed = table->passed.items;
    State common = states[0];
    since->count = 0;
    for (uint32_t i = 1; i < count; i++) {
        for (State state = states[i]; state != common && !passed[state];) {
            State later = state > common ? state : common;
            passed[later] = true;
            VEC_PUSH(*since, later);
            if (later == state)
                state = changes[later].parent;
            else
                common = changes[later].parent;
        }
    }
    for (uint32_t i = 0; i < since->count; i++) passed[since->items[i]] = false;
    snapshots_restore(table, common);
}
