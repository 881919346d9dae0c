/* A MAD of seeded random bytes, and the comparison of its decoded fields with what an oracle reads. */
#ifndef IBS_TESTS_CONFORMANCE_SAMPLE_H
#define IBS_TESTS_CONFORMANCE_SAMPLE_H

#include <glib.h>

#include "dissectors/field.h"

struct sample {
    GRand *random;
    _Alignas(8) uint8_t mad[256];
    char place[128];      /* the header that field names are relative to */
    GHashTable *compared; /* of struct ibs_field */
    unsigned comparisons, mismatches;
};

/* Fills the MAD anew, as a successful GetResp outside RMPP. The caller may then change what selects a layout. */
void *sample_fill(struct sample *sample, uint8_t mgmt_class, uint16_t attribute_id);
/* Moves to a header by its path in JSON: "node_record.node_info", or "p_key_table.entries[3]". */
G_GNUC_PRINTF(2, 3) void sample_at(struct sample *sample, const char *format, ...);
/* The bits that we take a field to have. */
uint32_t sample_width(struct sample *sample, const char *field);

void same_number(struct sample *sample, const char *field, uint64_t expected);
/* Of the field named by a stem and a number. */
void same_nth(struct sample *sample, const char *stem, unsigned index, uint64_t expected);
void same_bytes(struct sample *sample, const char *field, const void *expected);

void compare_with_libibmad(struct sample *sample);
void compare_smps_with_opensm(struct sample *sample);
void compare_records_with_opensm(struct sample *sample);
void compare_services_with_opensm(struct sample *sample);

#endif
