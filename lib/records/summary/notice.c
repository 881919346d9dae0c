/* Words for notices, and for subscriptions to them. */
#include "dissectors/mad/notice.h"
#include "lib/records/summary/mad.h"
#include "lib/records/summary/words.h"

enum {
    ANY = 0xFFFF
};

static void say_local_change(GString *out, const uint8_t *details)
{
    uint32_t changes = ibs_trap_change_other_local_changes(details) ? ibs_trap_change_change_flags(details) : 0;
    uint32_t capabilities = ibs_trap_change_capability_mask(details);
    ibs_say_number(out, "lid", ibs_trap_change_lid(details));
    const char *before = " changed ";
    for (const struct ibs_name *flag = ibs_local_change_names; (flag = ibs_next_flag(flag, changes)); flag++) {
        ibs_append(g_string_append(out, before), flag->name);
        before = ",";
    }
    ibs_say_hex(out, "capabilities", capabilities, 8);
    if (capabilities & IBS_NTOH32(IBS_PORT_CAP_IS_SM))
        ibs_say(out, "(runs an SM)");
}

static void say_refused(GString *out, uint32_t mgmt_class, uint32_t method, uint32_t attribute_id)
{
    ibs_say_name(out, ibs_mad_method_names(mgmt_class), "method", method);
    ibs_say_name(out, ibs_mad_attribute_names(mgmt_class), "attribute", attribute_id);
}

static void say_bad_m_key(GString *out, const struct ibs_header *details)
{
    const struct ibs_field *path = ibs_layout_field(details->layout, "dr_notice_return_path");
    struct ibs_value value;
    say_refused(out, IBS_CLASS_SMP, ibs_trap_m_key_method(details->bytes), ibs_trap_m_key_attribute_id(details->bytes));
    if (ibs_field_read(path, details, &value)) {
        ibs_append(out, " by directed route, return path ");
        ibs_append_plain_value(out, path, &value);
    } else if (ibs_trap_m_key_lid(details->bytes)) {
        ibs_say_number(out, "sent by lid", ibs_trap_m_key_lid(details->bytes));
    }
}

/* The traps for a bad B_Key and a bad CC_Key begin alike. */
static void say_bad_class_key(GString *out, const struct ibs_header *details)
{
    const uint8_t *bytes = details->bytes;
    say_refused(out, ibs_header_class(details), ibs_trap_b_key_method(bytes), ibs_trap_b_key_attribute_id(bytes));
    ibs_say_number(out, "sent by lid", ibs_trap_b_key_lid(bytes));
}

struct refused_packet {
    uint32_t key, sl, lid1, qp1, lid2, qp2;
};

static void say_packet(GString *out, struct refused_packet packet)
{
    ibs_say_hex(out, "key", packet.key, 4);
    ibs_say_number(out, "sl", packet.sl);
    ibs_say_number(out, "lid", packet.lid1);
    ibs_say_hex(out, "qp", packet.qp1, 1);
    ibs_say_number(out, "> lid", packet.lid2);
    ibs_say_hex(out, "qp", packet.qp2, 1);
}

static void say_bad_key(GString *out, const uint8_t *details)
{
    say_packet(out, (struct refused_packet){ibs_trap_key_key(details), ibs_trap_key_sl(details),
                                            ibs_trap_key_lid1(details), ibs_trap_key_qp1(details),
                                            ibs_trap_key_lid2(details), ibs_trap_key_qp2(details)});
}

static void say_bad_switch_key(GString *out, const uint8_t *details)
{
    say_packet(out, (struct refused_packet){ibs_trap_switch_key_key(details), ibs_trap_switch_key_sl(details),
                                            ibs_trap_switch_key_lid1(details), ibs_trap_switch_key_qp1(details),
                                            ibs_trap_switch_key_lid2(details), ibs_trap_switch_key_qp2(details)});
    ibs_say_number(out, "at switch lid", ibs_trap_switch_key_switch_lid(details));
    ibs_say_number(out, "port", ibs_trap_switch_key_port(details));
}

static void say_details(GString *out, const struct ibs_header *details)
{
    const struct ibs_layout *layout = details->layout;
    const uint8_t *bytes = details->bytes;
    if (layout == &ibs_trap_gid_layout) {
        ibs_say_gid(out, ibs_trap_gid_gid(bytes));
    } else if (layout == &ibs_trap_link_layout) {
        ibs_say_number(out, "a port of switch lid", ibs_trap_link_lid(bytes));
    } else if (layout == &ibs_trap_port_layout) {
        ibs_say_number(out, "lid", ibs_trap_port_lid(bytes));
        ibs_say_number(out, "port", ibs_trap_port_port(bytes));
    } else if (layout == &ibs_trap_change_layout) {
        say_local_change(out, bytes);
    } else if (layout == &ibs_trap_guid_layout) {
        ibs_say_number(out, "lid", ibs_trap_guid_lid(bytes));
        ibs_say_hex(out, "now", ibs_trap_guid_system_image_guid(bytes), 16);
    } else if (layout == &ibs_trap_m_key_layout) {
        say_bad_m_key(out, details);
    } else if (layout == &ibs_trap_key_layout) {
        say_bad_key(out, bytes);
    } else if (layout == &ibs_trap_switch_key_layout) {
        say_bad_switch_key(out, bytes);
    } else {
        say_bad_class_key(out, details);
    }
}

static void append_trap(GString *out, const struct ibs_name *names, uint32_t trap)
{
    ibs_append(out, "trap ");
    ibs_append_decimal(out, trap);
    ibs_say_remark(out, ibs_name_of(names, trap));
}

void ibs_append_notice(GString *out, const struct ibs_header *notice)
{
    const uint8_t *bytes = notice->bytes;
    if (ibs_notice_is_generic(bytes)) {
        append_trap(out, ibs_notice_trap_names(notice), ibs_notice_trap_number(bytes));
        ibs_say(out, "from");
        ibs_say_name(out, ibs_producer_type_names, "producer", ibs_notice_producer_type(bytes));
    } else {
        /* A vendor's IDs take the place of the producer and the trap number. */
        ibs_append(out, "notice");
        ibs_say_hex(out, "of vendor", ibs_notice_producer_type(bytes), 6);
        ibs_say_hex(out, "device", ibs_notice_trap_number(bytes), 4);
        ibs_say(out, "from");
    }
    ibs_say_number(out, "lid", ibs_notice_issuer_lid(bytes));

    struct ibs_header details = ibs_notice_details_header(notice);
    if (details.layout != &ibs_trap_raw_layout && details.layout != &ibs_trap_secret_layout &&
        details.layout != &ibs_trap_path_layout) {
        ibs_append_char(out, ':');
        say_details(out, &details);
    }
}

void ibs_say_subscription(GString *out, const uint8_t *inform_info)
{
    uint32_t trap = ibs_inform_info_trap_number(inform_info);
    ibs_append(out, ibs_inform_info_subscribe(inform_info) ? " subscribe to " : " unsubscribe from ");
    if (!ibs_inform_info_is_generic(inform_info))
        ibs_append(out, "vendor notices");
    else if (trap == ANY)
        ibs_append(out, "all traps");
    else
        append_trap(out, ibs_trap_names, trap);
}
