/* What the files that write MAD summaries share. Each function puts a space before every word that it appends. */
#ifndef IBS_RECORDS_SUMMARY_WORDS_H
#define IBS_RECORDS_SUMMARY_WORDS_H

#include "lib/records/value.h"

IBS_INLINE void ibs_say(GString *out, const char *word)
{
    ibs_text_commit(out, ibs_put(ibs_put(ibs_text_reserve(out, 1 + strlen(word)), " "), word));
}

IBS_INLINE void ibs_say_number(GString *out, const char *caption, uint64_t number)
{
    char *at = ibs_put(ibs_text_reserve(out, 2 + strlen(caption) + IBS_DECIMAL_ROOM), " ");
    ibs_text_commit(out, ibs_put_decimal(ibs_put(ibs_put(at, caption), " "), number));
}

static inline void ibs_say_hex(GString *out, const char *caption, uint64_t number, unsigned digits)
{
    ibs_say(out, caption);
    ibs_append_char(out, ' ');
    ibs_append_hex(out, number, digits);
}

static inline void ibs_say_gid(GString *out, const uint8_t *gid)
{
    ibs_append_char(out, ' ');
    ibs_append_gid(out, gid);
}

/* In brackets; nothing for NULL. */
static inline void ibs_say_remark(GString *out, const char *name)
{
    if (name) {
        ibs_append(out, " (");
        ibs_append(out, name);
        ibs_append_char(out, ')');
    }
}

/* The value's name; where it has none, the caption and the number. */
static inline void ibs_say_name(GString *out, const struct ibs_name *names, const char *caption, uint64_t value)
{
    const char *name = ibs_name_of(names, value);
    if (name)
        ibs_say(out, name);
    else
        ibs_say_number(out, caption, value);
}

/* Each returns false, and appends nothing, where it has no words of its own for the header's layout. */
bool ibs_say_subnet_attribute(GString *out, const struct ibs_header *attribute);
bool ibs_say_nvidia_attribute(GString *out, const struct ibs_header *attribute);
bool ibs_say_cm_message(GString *out, const struct ibs_header *message);

/* The gist of any attribute or record. */
void ibs_say_attribute(GString *out, const struct ibs_header *attribute);
/* The fields of an SA query that its component mask selects. */
void ibs_say_components(GString *out, const struct ibs_header *query);
/* What an SMP's attribute modifier selects: a port, a block or a control packet. */
void ibs_say_smp_modifier(GString *out, const struct ibs_layout *layout, uint32_t modifier);
void ibs_say_register(GString *out, uint32_t id);
void ibs_say_subscription(GString *out, const uint8_t *inform_info);

#endif
