/* Packets and results as JSON. */
#ifndef IBS_RECORDS_RECORD_JSON_H
#define IBS_RECORDS_RECORD_JSON_H

#include "lib/records/column.h"
#include "lib/records/json.h"

/* An object of the record's columns; or those alone, inside an object that the caller begins and ends. */
void ibs_json_record(struct ibs_json *json, const char *key, const struct ibs_schema *schema, const void *record);
void ibs_json_record_members(struct ibs_json *json, const struct ibs_schema *schema, const void *record);
/* One value, as a visitor is told it. */
void ibs_json_cell(struct ibs_json *json, const char *key, enum ibs_unit unit, const struct ibs_cell *cell);

/* `frame`, `time` and every header, inside an object that the caller begins and ends. */
void ibs_json_packet_members(struct ibs_json *json, const struct ibs_packet *packet);

#endif
