/* The source and the severity of a notice. */
#include "lib/events/notice.h"

#include "lib/base/aging_table.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

static uint8_t trap_class(const struct ibs_header *notice)
{
    uint32_t mgmt_class = ibs_header_class(notice);
    return (uint8_t)(mgmt_class == IBS_CLASS_SA || ibs_mad_class_is_smp(mgmt_class) ? IBS_CLASS_SMP : mgmt_class);
}

static void name_lid(struct ibs_notice_source *source, uint32_t lid)
{
    source->lid = (uint16_t)lid;
    source->has_lid = true;
}

static void name_port(struct ibs_notice_source *source, uint32_t port)
{
    source->port = (uint8_t)port;
    source->has_port = true;
}

/* A packet without a GRH leaves the GIDs of a key violation zero. */
static void name_gid(struct ibs_notice_source *source, const uint8_t *gid)
{
    memcpy(source->gid, gid, sizeof source->gid);
    source->has_gid = ibs_be64(gid) || ibs_be64(gid + sizeof(uint64_t));
}

static void name_culprit(struct ibs_notice_source *source, const struct ibs_layout *layout, const uint8_t *details)
{
    if (layout == &ibs_trap_link_layout) {
        name_lid(source, ibs_trap_link_lid(details));
    } else if (layout == &ibs_trap_port_layout) {
        name_lid(source, ibs_trap_port_lid(details));
        name_port(source, ibs_trap_port_port(details));
    } else if (layout == &ibs_trap_gid_layout) {
        name_gid(source, ibs_trap_gid_gid(details));
    } else if (layout == &ibs_trap_change_layout) {
        name_lid(source, ibs_trap_change_lid(details));
    } else if (layout == &ibs_trap_guid_layout) {
        name_lid(source, ibs_trap_guid_lid(details));
    } else if (layout == &ibs_trap_m_key_layout) {
        name_lid(source, ibs_trap_m_key_lid(details));
    } else if (layout == &ibs_trap_key_layout) {
        name_lid(source, ibs_trap_key_lid1(details));
        name_gid(source, ibs_trap_key_gid1(details));
    } else if (layout == &ibs_trap_switch_key_layout) {
        name_lid(source, ibs_trap_switch_key_lid1(details));
        name_gid(source, ibs_trap_switch_key_gid1(details));
        name_port(source, ibs_trap_switch_key_port(details));
    } else if (layout == &ibs_trap_b_key_layout) {
        name_lid(source, ibs_trap_b_key_lid(details));
    } else if (layout == &ibs_trap_cc_key_layout) {
        name_lid(source, ibs_trap_cc_key_lid(details));
    }
}

void ibs_notice_source_of(const struct ibs_header *notice, struct ibs_notice_source *source)
{
    bool generic = ibs_notice_is_generic(notice->bytes);
    *source = (struct ibs_notice_source){.vendor_id = generic ? 0 : ibs_notice_producer_type(notice->bytes),
                                         .trap_number = (uint16_t)ibs_notice_trap_number(notice->bytes),
                                         .issuer_lid = (uint16_t)ibs_notice_issuer_lid(notice->bytes),
                                         .mgmt_class = trap_class(notice),
                                         .generic = generic};
    struct ibs_header details = ibs_notice_details_header(notice);
    name_culprit(source, details.layout, details.bytes);
}

static enum ibs_severity severity_by_type(uint32_t type)
{
    switch (type) {
    case IBS_NOTICE_FATAL:
        return IBS_CRITICAL;
    case IBS_NOTICE_URGENT:
        return IBS_ERROR;
    case IBS_NOTICE_SECURITY:
        return IBS_WARNING;
    default:
        return IBS_INFO;
    }
}

enum ibs_severity ibs_notice_severity(const struct ibs_header *notice)
{
    uint32_t type = ibs_notice_type(notice->bytes);
    if (type == IBS_NOTICE_FATAL || !ibs_notice_is_generic(notice->bytes) || trap_class(notice) != IBS_CLASS_SMP)
        return severity_by_type(type);
    switch (ibs_notice_trap_number(notice->bytes)) {
    case IBS_TRAP_GID_IN_SERVICE:
    case IBS_TRAP_GROUP_CREATED:
    case IBS_TRAP_GROUP_DELETED:
    case IBS_TRAP_REPATH:
    case IBS_TRAP_LOCAL_CHANGE:
    case IBS_TRAP_SYSTEM_IMAGE_GUID:
        return IBS_INFO;
    case IBS_TRAP_GID_OUT_OF_SERVICE:
    case IBS_TRAP_UNPATH:
    case IBS_TRAP_LINK_STATE:
    case IBS_TRAP_BAD_P_KEY:
    case IBS_TRAP_BAD_Q_KEY:
    case IBS_TRAP_BAD_SWITCH_P_KEY:
        return IBS_WARNING;
    case IBS_TRAP_LINK_INTEGRITY:
    case IBS_TRAP_BUFFER_OVERRUN:
    case IBS_TRAP_FLOW_CONTROL_WATCHDOG:
    case IBS_TRAP_BAD_M_KEY:
        return IBS_ERROR;
    default:
        return severity_by_type(type);
    }
}

/* Leaves out the toggle, the count and the issuer's GID, in which a copy may differ. */
static uint32_t digest_of(const uint8_t *notice)
{
    uint64_t sum = ibs_hash_word(0, ibs_le64(notice)) + ibs_hash_word(1, ibs_be64(notice + sizeof sum) << 16);
#pragma GCC unroll 8
    for (size_t offset = 2 * sizeof sum; offset < IBS_SMP_NOTICE_SIZE; offset += sizeof sum)
        sum += ibs_hash_word(offset * UINT64_C(0x9E3779B97F4A7C15), ibs_le64(notice + offset));
    return (uint32_t)(sum >> 32);
}

bool ibs_notice_view_of(const uint8_t *mad, uint32_t size, struct ibs_notice_view *notice)
{
    if (!ibs_mad_notice(mad, size, &notice->header) || notice->header.size < IBS_SMP_NOTICE_SIZE)
        return false;
    ibs_notice_source_of(&notice->header, &notice->source);
    notice->digest = digest_of(notice->header.bytes);
    notice->severity = ibs_notice_severity(&notice->header);
    notice->source_hash = ibs_aging_hash(&notice->source, sizeof notice->source);
    return true;
}

void ibs_append_notice_title(GString *text, const struct ibs_notice_source *source)
{
    if (!source->generic) {
        g_string_append_printf(text, "vendor 0x%06x notice 0x%04x", source->vendor_id, source->trap_number);
        return;
    }
    uint8_t mad[ibs_mad_size] = {0};
    ibs_mad_set_mgmt_class(mad, source->mgmt_class);
    const struct ibs_name *names = ibs_notice_trap_names(&(struct ibs_header){.mad = mad});
    const char *name = names ? ibs_name_of(names, source->trap_number) : NULL;
    ibs_append(text, name ? name : "unknown trap");
}

static void append_numbered(GString *text, const char *label, uint32_t number)
{
    ibs_append(text, label);
    ibs_append_decimal(text, number);
}

void ibs_append_notice_source(GString *text, const struct ibs_notice_source *source)
{
    append_numbered(text, "lid:", source->issuer_lid);
    bool other_lid = source->has_lid && source->lid != source->issuer_lid;
    /* Trap 259 names the issuer's port, and the sender's LID. */
    bool others_port = other_lid && source->trap_number != IBS_TRAP_BAD_SWITCH_P_KEY;
    if (source->has_port && !others_port)
        append_numbered(text, " port ", source->port);
    if (other_lid || source->has_gid)
        ibs_append(text, " about");
    if (other_lid)
        append_numbered(text, " lid:", source->lid);
    if (source->has_port && others_port)
        append_numbered(text, " port ", source->port);
    if (source->has_gid) {
        ibs_append_char(text, ' ');
        ibs_append_gid(text, source->gid);
    }
}
