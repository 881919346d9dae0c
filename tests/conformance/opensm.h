/* Compares a field with a member of one of OpenSM's packed structs. The macros use a variable named `sample`. */
#ifndef IBS_TESTS_CONFORMANCE_OPENSM_H
#define IBS_TESTS_CONFORMANCE_OPENSM_H

#include <iba/ib_types.h>

#include "tests/conformance/sample.h"

/* The value of a member or an expression in network order. */
#define HOST(value) host_order(value, sizeof(value))

static inline uint64_t host_order(uint64_t value, size_t size)
{
    if (size == sizeof(ib_net16_t))
        return cl_ntoh16(value);
    if (size == sizeof(ib_net32_t))
        return cl_ntoh32(value);
    return size == sizeof(ib_net64_t) ? cl_ntoh64(value) : value;
}

#define SAME(field, value) same_number(sample, #field, HOST(value))
/* `width` bits of it, the lowest being bit `shift`. */
#define SAME_BITS(field, value, shift, width) \
    same_number(sample, #field, HOST(value) >> (shift) & ((UINT64_C(1) << (width)) - 1))
#define SAME_BYTES(field, member) same_bytes(sample, #field, &(member))

static inline void *smp_data(struct sample *sample, ib_net16_t attribute_id, const char *place)
{
    sample_at(sample, "%s", place);
    return ((ib_smp_t *)sample_fill(sample, IB_MCLASS_SUBN_LID, cl_ntoh16(attribute_id)))->data;
}

static inline void *sa_data(struct sample *sample, ib_net16_t attribute_id, const char *place)
{
    sample_at(sample, "%s", place);
    return ((ib_sa_mad_t *)sample_fill(sample, IB_MCLASS_SUBN_ADM, cl_ntoh16(attribute_id)))->data;
}

/* Attributes that travel both alone and inside a record. */
void same_port_info(struct sample *sample, const ib_port_info_t *port);
void same_port_info_extended(struct sample *sample, const ib_port_info_ext_t *port);
void same_inform_info(struct sample *sample, ib_inform_info_t *inform);

#endif
