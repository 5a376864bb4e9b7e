/* The types that every language shares, and how a value is held.
 *
 * An int of any width is a signed number: a narrow one is the 64-bit int of the same value. So a narrow int may stand
 * wherever a wider one is wanted, constants need no width, and only an operation's result says how far it wraps. */
#ifndef NJVL_BASE_MACHINE_TYPES_H
#define NJVL_BASE_MACHINE_TYPES_H

#include <stdbool.h>
#include <stdint.h>

/* A language numbers its own types from TYPE_MACHINE_COUNT on. */
typedef uint32_t TypeId;

enum {
    TYPE_NEVER, /* has no value; also stands for no type */
    TYPE_NIL,   /* has one value: the result of what gives nothing */
    TYPE_BOOLEAN,
    TYPE_INT,   /* 64 bits */
    TYPE_FLOAT, /* 64 bits */
    /* These exist only in a module whose language is MACHINE. */
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_F32,
    /* An int that is an address. A sum or difference of this type, or an access, stays with the object of its one
     * operand of this type; so a pass may not give it to the result of arithmetic that had none. */
    TYPE_POINTER,
    TYPE_MACHINE_COUNT
};

/* REP_VALUE is a word that only the language understands, such as a tagged value. */
typedef enum Rep { REP_INT, REP_FLOAT, REP_BOOLEAN, REP_VALUE, REP_I8, REP_I16, REP_I32, REP_F32 } Rep;

static inline Rep machine_type_rep(TypeId type) {
    static const uint8_t REPS[TYPE_MACHINE_COUNT] = {REP_VALUE, REP_VALUE, REP_BOOLEAN, REP_INT, REP_FLOAT,
                                                     REP_I8,    REP_I16,   REP_I32,     REP_F32, REP_INT};
    return (Rep)REPS[type];
}

static inline bool rep_is_float(Rep rep) {
    return rep == REP_FLOAT || rep == REP_F32;
}

static inline bool rep_is_narrow(Rep rep) {
    return rep >= REP_I8 && rep <= REP_I32;
}

static inline bool rep_is_int(Rep rep) {
    return rep == REP_INT || rep_is_narrow(rep);
}

/* A boolean fills a whole word. */
static inline unsigned rep_bits(Rep rep) {
    return rep == REP_F32 ? 32 : rep_is_narrow(rep) ? 8U << (rep - REP_I8) : 64;
}

/* Whether every word that is held as `inner` is also one of `outer`. */
static inline bool rep_contains(Rep outer, Rep inner) {
    return !rep_is_narrow(outer) || inner == REP_BOOLEAN || rep_bits(inner) <= rep_bits(outer);
}

/* The low bits of a word, as a signed and as an unsigned number. */
static inline int64_t rep_wrap(Rep rep, uint64_t word) {
    unsigned unused = 64 - rep_bits(rep);
    return (int64_t)(word << unused) >> unused;
}

static inline uint64_t rep_unsigned(Rep rep, uint64_t word) {
    return word & UINT64_MAX >> (64 - rep_bits(rep));
}

#endif
