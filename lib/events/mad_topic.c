/* The names of a request's class, method, attribute and status. */
#include "lib/events/mad_topic.h"

#include "dissectors/mad/mad.h"
#include "lib/base/text.h"

static void append_name(GString *text, const char *name, uint32_t number, unsigned digits)
{
    if (name)
        ibs_append(text, name);
    else
        ibs_append_hex(text, number, digits);
}

void ibs_append_topic_class(GString *text, const struct ibs_mad_topic *topic)
{
    append_name(text, ibs_mad_class_name(topic->mgmt_class), topic->mgmt_class, 2);
}

void ibs_append_topic_method(GString *text, const struct ibs_mad_topic *topic)
{
    append_name(text, ibs_mad_method_name(topic->mgmt_class, topic->method), topic->method, 2);
}

void ibs_append_topic_attribute(GString *text, const struct ibs_mad_topic *topic)
{
    append_name(text, ibs_mad_attribute_name(topic->mgmt_class, topic->attribute_id), topic->attribute_id, 4);
}

void ibs_append_topic_status(GString *text, const struct ibs_mad_topic *topic, uint32_t status)
{
    append_name(text, ibs_mad_status_name(topic->mgmt_class, status), status, 4);
}

void ibs_append_topic(GString *text, const struct ibs_mad_topic *topic)
{
    ibs_append_topic_class(text, topic);
    ibs_append_char(text, ' ');
    ibs_append_topic_method(text, topic);
    ibs_append_char(text, '(');
    ibs_append_topic_attribute(text, topic);
    ibs_append_char(text, ')');
}
