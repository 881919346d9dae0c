/* One line that tells what a MAD asks or answers. No management key is ever part of it. */
#ifndef IBS_RECORDS_SUMMARY_MAD_H
#define IBS_RECORDS_SUMMARY_MAD_H

#include <glib.h>

#include "dissectors/field.h"

/* "SubnDR GetResp(PortInfo) port 3 route 0,1,11: Active LinkUp 4x HDR". `size` is as for ibs_mad_headers(). */
void ibs_append_mad_summary(GString *out, const uint8_t *mad, uint32_t size);

/* "trap 130 (buffer overrun threshold reached) from Switch lid 2: lid 2 port 4", of a header from ibs_mad_notice(). */
void ibs_append_notice(GString *out, const struct ibs_header *notice);

#endif
