/* The values that fill the gaps in lists and mappings. */
#include "frontends/ballerina/types/types_part.h"
#include "runtime/error.h"
#include "runtime/number.h"
#include "runtime/strings.h"
#include "runtime/type_info.h"

static RtValue mapping_filler(Rt *rt, TypeId type) {
    const RtTypeInfo *info = rt_info(rt, type);
    bool needs_defaults = false;
    for (uint32_t i = 0; i < info->field_count; i++) {
        if (!(info->fields[i].flags & (MEMBER_OPTIONAL | MEMBER_HAS_DEFAULT))) return RT_ABSENT;
        needs_defaults |= !(info->fields[i].flags & MEMBER_OPTIONAL);
    }
    if (needs_defaults)
        rt_refuse(rt, "cannot fill in a value of type '%s', which has default fields", rt_type_name(rt, type));
    return rt_new_map(rt, type);
}

/* For a type with one alternative that holds none of the usual zeros. */
static RtValue sole_filler(Rt *rt, TypeId id) {
    const Types *types = rt_types(rt);
    Type type = *type_at(types, id);
    bool singleton = type.flags & TYPE_IS_SINGLETON;
    switch (type.kind) {
    case KIND_BOOLEAN: return RT_TRUE;
    case KIND_INT: return type.min == type.max ? rt_box_int(rt, type.min) : RT_ABSENT;
    case KIND_FLOAT: return singleton ? rt_box_float(rt, rt_bits_float((uint64_t)type.min)) : RT_ABSENT;
    case KIND_DECIMAL: {
        Decimal only;
        return type_decimal_value(types, &type, &only) ? rt_box_decimal(rt, only) : RT_ABSENT;
    }
    case KIND_STRING:
        return rt_new_string(rt, name_text(types->names, type.name), name_length(types->names, type.name));
    case KIND_MAPPING: return mapping_filler(rt, id);
    case KIND_OBJECT:
        if (type.flags & (TYPE_HAS_FILLER | TYPE_IS_INEXACT))
            rt_refuse(rt, "cannot fill in an object of class '%s' here", rt_type_name(rt, id));
        return RT_ABSENT;
    case KIND_LIST: {
        if (!rt_check_stack(rt)) return RT_NIL;
        RtValue list = rt_new_list(rt, id, 0);
        rt_list_finish(rt, list);
        return list;
    }
    default: return RT_ABSENT;
    }
}

RtValue rt_filler(Rt *rt, TypeId type) {
    const Types *types = rt_types(rt);
    unsigned basics = type_at(types, type)->basics;
    if (type_at(types, type)->kind == KIND_UNKNOWN)
        rt_refuse(rt, "cannot fill in a value of a type that the dump has lost");
    if (basics & BASIC_NIL) return RT_NIL;
    RtValue zero = basics == BASIC_BOOLEAN   ? RT_FALSE
                   : basics == BASIC_INT     ? rt_small_int(0)
                   : basics == BASIC_FLOAT   ? rt_box_float(rt, 0)
                   : basics == BASIC_DECIMAL ? rt_box_decimal(rt, decimal_from_int(0))
                   : basics == BASIC_STRING  ? RT_EMPTY_STRING
                                             : RT_NIL;
    if (zero && rt_is(rt, zero, type)) return zero;
    rt_release(rt, zero);
    return alternative_count(types, type) == 1 ? sole_filler(rt, alternative_at(types, type, 0)) : RT_ABSENT;
}
