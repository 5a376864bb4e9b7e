/* Ballerina's types. The compiler and running programs share this table and its subtype relation, so they cannot
 * disagree. Types refer to each other by index and may form cycles; a program embeds the arrays as they are. */
#ifndef NJVL_BALLERINA_TYPES_H
#define NJVL_BALLERINA_TYPES_H

#include "base/machine_types.h"
#include "base/names.h"

/* Every table starts with the machine's types, and then these. */
enum {
    TYPE_BYTE = TYPE_MACHINE_COUNT,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_CHAR,
    TYPE_ERROR,
    TYPE_FUNCTION, /* every function */
    TYPE_ANY,
    TYPE_ANYDATA,
    TYPE_JSON,
    TYPE_READONLY,
    TYPE_VALUE,       /* any|error */
    TYPE_UNKNOWN,     /* lost by the dump: may hold anything, and nothing is known to belong to it */
    TYPE_ANY_LIST,    /* (any|error)[] */
    TYPE_ANY_MAPPING, /* map<any|error> */
    TYPE_BUILTIN_COUNT
};

typedef enum TypeKind {
    KIND_NEVER,
    KIND_NIL,
    KIND_BOOLEAN, /* min to max, within 0 to 1 */
    KIND_INT,     /* min to max */
    KIND_FLOAT,   /* with TYPE_IS_SINGLETON, min holds the bits of its one value */
    KIND_DECIMAL, /* with TYPE_IS_SINGLETON, name is its digits */
    KIND_STRING,  /* with TYPE_IS_SINGLETON, name is its one value */
    KIND_CHAR,
    KIND_ANY,
    KIND_ANYDATA,
    KIND_JSON,
    KIND_READONLY,
    KIND_UNKNOWN,
    KIND_UNION,    /* members, which once settled are distinct and are not unions */
    KIND_LIST,     /* members, then `rest` (never: no more). T[N] has no members, rest T, and min = max = N */
    KIND_MAPPING,  /* members are the fields in declared order; `rest` is the type of others (never: closed) */
    KIND_OBJECT,   /* members are fields, methods and distinct identities; every class has its own TypeId */
    KIND_ERROR,    /* `rest` is the detail type; members are distinct identities */
    KIND_FUNCTION, /* members are parameters, `rest` the rest parameter's list type, and `result` */
    KIND_TYPEDESC, /* `rest` is the described type */
    KIND_FOREIGN,  /* xml, table, stream, future, handle or regexp, by name: no running program holds one */
} TypeKind;

enum {
    TYPE_IS_READONLY = 1 << 0,
    TYPE_IS_SINGLETON = 1 << 1,
    TYPE_IS_FIXED_LENGTH = 1 << 2, /* T[N] */
    TYPE_IS_INEXACT = 1 << 3,      /* the dump lost part of it, such as whether a record is open */
    TYPE_IS_CLASS = 1 << 4,
    TYPE_HAS_FILLER = 1 << 5, /* of a class: its initializer needs no argument, and cannot fail */
};

/* The basic types, as a set. */
enum {
    BASIC_NIL = 1 << 0,
    BASIC_BOOLEAN = 1 << 1,
    BASIC_INT = 1 << 2,
    BASIC_FLOAT = 1 << 3,
    BASIC_DECIMAL = 1 << 4,
    BASIC_STRING = 1 << 5,
    BASIC_LIST = 1 << 6,
    BASIC_MAPPING = 1 << 7,
    BASIC_OBJECT = 1 << 8,
    BASIC_ERROR = 1 << 9,
    BASIC_FUNCTION = 1 << 10,
    BASIC_TYPEDESC = 1 << 11,
    BASIC_FOREIGN = 1 << 12,
    BASIC_ALL = (1 << 13) - 1,
};

enum {
    MEMBER_OPTIONAL = 1 << 0,
    MEMBER_READONLY = 1 << 1,
    MEMBER_PRIVATE = 1 << 2,
    MEMBER_METHOD = 1 << 3,
    MEMBER_IDENTITY = 1 << 4, /* of a distinct type; only the name counts */
    MEMBER_HAS_DEFAULT = 1 << 5,
};

typedef struct Member {
    Name name;
    TypeId type;
    uint32_t flags;
} Member;

typedef struct Type {
    uint8_t kind;    /* TypeKind */
    uint8_t flags;   /* TYPE_IS_... */
    uint16_t basics; /* the basic types that it may hold; filled in by the table */
    Name name;       /* as declared, if it was; it does not affect subtyping */
    TypeId rest, result;
    uint32_t first_member, member_count;
    int64_t min, max;
} Type;

typedef struct Types {
    Names *names; /* of the whole module or program, which owns them */
    VEC(Type) all;
    VEC(Member) members;
    Map index, subtype_cache; /* may start empty */
    TypeId first_unsettled;   /* the first id reserved since types_settle, or 0 */
} Types;

void types_init(Types *types, Names *names);
void types_copy(Types *to, const Types *from, Names *names);
void types_free(Types *types);

/* Both are good until the next type is added. */
static inline const Type *type_at(const Types *types, TypeId id) {
    return &types->all.items[id];
}

static inline const Member *type_members(const Types *types, TypeId id) {
    return types->members.items + types->all.items[id].first_member;
}

static inline Rep type_rep(const Types *types, TypeId id) {
    unsigned basics = type_at(types, id)->basics;
    return basics == BASIC_INT       ? REP_INT
           : basics == BASIC_FLOAT   ? REP_FLOAT
           : basics == BASIC_BOOLEAN ? REP_BOOLEAN
                                     : REP_VALUE;
}

/* The type with this shape and its shape.member_count members. Equal descriptions give equal ids. */
TypeId type_intern(Types *types, Type shape, const Member *members);
/* For cycles: reserve an id, use it, then define it. Call types_settle once all reserved ids are defined. */
TypeId type_reserve(Types *types);
void type_define(Types *types, TypeId reserved, Type shape, const Member *members);
void types_settle(Types *types);

TypeId type_int_range(Types *types, int64_t min, int64_t max);
TypeId type_array(Types *types, TypeId member);
TypeId type_map(Types *types, TypeId member);
TypeId type_union(Types *types, const TypeId *alternatives, uint32_t count);

/* True only if every value of `sub` certainly belongs to `super`. Neither this nor the next adds a type. */
bool type_is_subtype(Types *types, TypeId sub, TypeId super);
/* False only if certainly no value belongs to both. */
bool type_may_overlap(Types *types, TypeId a, TypeId b);
/* A type that holds every value of `from` that is not in `removed`. */
TypeId type_without(Types *types, TypeId from, TypeId removed);
/* Whether no part of the type, at any depth, is unknown or inexact. */
bool type_is_exact(Types *types, TypeId id);
/* A record of such a type belongs to other types by the values of those fields, as a frozen one does by all. */
bool type_has_readonly_field(const Types *types, TypeId id);

/* A type that holds any member of any list in `container`, which may be a union or unknown. */
TypeId type_of_element(Types *types, TypeId container);
/* The same for the field `name` of its mappings and objects, and for all fields of its mappings. */
TypeId type_of_field(Types *types, TypeId container, Name name);
TypeId type_of_any_field(Types *types, TypeId container);
/* The least and greatest int in the type; false if it holds none. */
bool type_int_bounds(const Types *types, TypeId id, int64_t *min, int64_t *max);

#endif
