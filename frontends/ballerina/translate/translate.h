/* The one translation from jballerina's instructions to ir/ops.def, which both readers drive.
 *
 * A reader declares every global and function, then gives each body block by block. Failure is sticky: after one,
 * every call is still safe, so a reader need only test translate_failed now and then. */
#ifndef NJVL_BALLERINA_TRANSLATE_TRANSLATE_H
#define NJVL_BALLERINA_TRANSLATE_TRANSLATE_H

#include "frontends/ballerina/ballerina.h"
#include "frontends/ballerina/translate/instruction.h"
#include "frontends/ballerina/translate/library.h"
#include "ir/cfg/cfg.h"

enum { RECENT_LOCALS = 64, MAX_TYPE_DEPTH = 1000 };
#define NO_SCOPE UINT32_MAX

/* Of a type that a reader decodes at its first use. One that is met again meanwhile gets its id in advance. */
typedef enum Progress { UNDECODED, DECODING, DECODING_RESERVED, DECODED } Progress;

/* What is known of a declared local at the current instruction. */
typedef struct Slot {
    Operand known; /* the constant, type or function last assigned, whose assignment has been put off */
    BlockId assigned_in;
    TypeId cast_from; /* the value's type before a cast, if it had one */
    TypeId holds;     /* the value's true type, if the declared one is false: see hints.c */
    TypeId widened;   /* one that holds all its values so far, which it gets at the end of the body */
    Ref copied_from;  /* by a move, or by a cast that checks nothing */
    Operand typedesc; /* the type descriptor, or the global with one, that the value certainly is */
    bool only_shape;  /* the value is like its declared type, but was made with another */
    bool is_rest;     /* the value is a slice of a tuple, or of a list that a pattern matched */
    bool needed;      /* some read was not forwarded, so the assignments that were put off must be made */
    bool unread;      /* since it was last assigned */
} Slot;

typedef struct Deferred {
    NodeId after;
    Ref local;
    Operand value;
    TypeId type;
    Position position;
} Deferred;

/* A call of cloneWithType or the like, which gets its defaults once all types and functions are known. */
typedef struct Conversion {
    Function *fn;
    Node *call;
    Operand typedesc;
} Conversion;

/* A row of the error table, with block numbers. Old dumps have no target, which is then the block after the last. */
#define TRAP_FALLS_THROUGH UINT32_MAX
typedef struct Trap {
    uint32_t first, last, target;
    Ref error;
} Trap;

typedef struct Translator {
    Module *module;
    Diagnostic *diagnostic;
    Sources *sources;
    const char *path;
    bool from_text;
    size_t place;      /* for messages: the line of a dump, or else the offset */
    Position position; /* of the current instruction */
    uint32_t scope;    /* which module is being read */
    Indexes prefixes;  /* by scope, where there is one: the Name that goes before those of its functions and globals */

    Library library;
    Map functions, globals; /* by scope and Name */
    Map described;          /* the type in each global that holds a type descriptor */
    Map defaults;           /* by record type and field: the Name of the function that gives its default */
    Map default_scopes;     /* and that function's scope, plus one */
    Map spread_defaults;    /* and the function that calls it unless a spread gives the field */
    Map default_lists;      /* by a conversion's target type: the function that lists its defaults, plus one */
    Map initializers;       /* by record Name: the function that sets its defaults in older formats */
    Map wrappers;           /* by library function and type */
    Map constructors;       /* by class: its $init$ */
    Map final_fields;       /* by Name and 0: how many classes have one. By Name and each number: the class. */
    Map fill_functions;     /* by container type */
    Indexes undeclared;     /* globals that were used with no declaration */
    Indexes filled_classes; /* those that are to get TYPE_HAS_FILLER */
    Indexes initializations, starts, stops;
    VEC(Conversion) conversions;
    Text configuration_keys;

    /* The current body. */
    Function *body; /* the builder is in another function while the translator writes one of its own */
    Builder builder;
    BlockId block;
    bool block_open;
    const Instruction *instruction;
    VEC(Slot) slots;
    VEC(Deferred) deferred;
    VEC(Trap) traps;
    Map lock_roles;  /* by block number */
    Map shape_tests; /* the types that `isLike` has been asked about */
    Indexes refs;    /* scratch */
    SourceRange function_range;
    bool function_was_searched, function_lacks_spreads;
    Ref recent[RECENT_LOCALS];
    uint32_t recent_count;
} Translator;

/* module.c */

void translate_begin(Translator *translator, const char *path, bool from_text, Sources *sources,
                     Diagnostic *diagnostic);
/* Releases the translator. Gives the module, or NULL after a failure. */
Module *translate_end(Translator *translator);
/* Reports bad input at the current place. Returns false. */
bool translate_fail(Translator *translator, const char *format, ...) __attribute__((format(printf, 2, 3)));
Name translate_phrase(Translator *translator, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool translate_failed(const Translator *translator) {
    return translator->diagnostic->status != STATUS_OK;
}

/* A method of `owner`, or with TYPE_NEVER a function of the current scope. The reader adds its result and parameters;
 * a method comes with its receiver. A record's method is the initializer of its fields. */
Function *translate_declare_function(Translator *translator, Name name, TypeId owner, Name owner_name);
void translate_declare_global(Translator *translator, Name name, TypeId type);
/* With NO_SCOPE, the function is in a module that is not here. */
void translate_declare_default(Translator *translator, TypeId record, Name field, uint32_t scope, Name function);
void translate_declare_final(Translator *translator, TypeId owner, Name field);
/* 0 if there is none. */
FunctionId translate_find_function(const Translator *translator, uint32_t scope, Name name);
/* A variable or constant. One that was not declared has `type`, and must be assigned somewhere. */
Operand translate_global(Translator *translator, uint32_t scope, Name name, TypeId type);
/* An identifier as its text: content\-length is content-length. */
Name translate_unescape(Translator *translator, Name identifier);
/* Fails on text that is not UTF-8. */
Operand translate_string(Translator *translator, Name text);

/* entries.c */

/* The current scope's initializer, start and stop functions become entries, and its main too if it is the root. */
void translate_add_entries(Translator *translator, bool is_root);
/* Puts an opaque node at the start of the current scope's initializer. */
void translate_refuse_start(Translator *translator, Name what);

/* translate.c */

/* The function's locals must all have been added. */
void translate_begin_body(Translator *translator, Function *fn);
void translate_block(Translator *translator, uint32_t number);
void translate_instruction(Translator *translator, const Instruction *instruction);
void translate_trap(Translator *translator, Trap trap);
void translate_end_body(Translator *translator);
/* What was last put in the operand, in the order of the text, if that was a constant, a type or a function. Only for
 * temporaries that the compiler assigns just ahead of their use. */
Operand translate_peek(const Translator *translator, Operand operand);
/* Appends the locals that were assigned lately and not read since: what an instruction with lost operands may read. */
void translate_unread_locals(const Translator *translator, Operands *operands);

/* positions.c */

/* After the instruction has been translated. */
void translate_compare_with_source(Translator *translator, const Instruction *instruction);

#endif
