/* The class, method and attribute of a management request. */
#ifndef IBS_EVENTS_MAD_TOPIC_H
#define IBS_EVENTS_MAD_TOPIC_H

#include <glib.h>
#include <stdint.h>

/* What a request asks. The method has no response bit. */
struct ibs_mad_topic {
    uint16_t attribute_id;
    uint8_t mgmt_class, method;
};

/* Names as the decoder gives them, such as "SubnAdm", "GetTable" and "PathRecord", or the number in hexadecimal. */
void ibs_append_topic_class(GString *text, const struct ibs_mad_topic *topic);
void ibs_append_topic_method(GString *text, const struct ibs_mad_topic *topic);
void ibs_append_topic_attribute(GString *text, const struct ibs_mad_topic *topic);
void ibs_append_topic_status(GString *text, const struct ibs_mad_topic *topic, uint32_t status);
/* The three together: "SubnAdm GetTable(PathRecord)". */
void ibs_append_topic(GString *text, const struct ibs_mad_topic *topic);

#endif
