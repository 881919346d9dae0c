/* Compares SMP attributes and notices with OpenSM's structs. */
#include <infiniband/umad_sm.h>

#include "tests/conformance/opensm.h"

static void compare_header(struct sample *sample)
{
    const ib_smp_t *smp = sample_fill(sample, IB_MCLASS_SUBN_LID, (uint16_t)g_rand_int(sample->random));
    ib_mad_t *mad = (ib_mad_t *)sample->mad;
    mad->method = (uint8_t)g_rand_int(sample->random);
    mad->status = (uint16_t)g_rand_int(sample->random);
    sample_at(sample, "mad");
    SAME(method, mad->method);
    SAME(status, mad->status);
    SAME(class_specific, mad->class_spec);
    SAME(transaction_id, mad->trans_id);
    SAME(attribute_id, mad->attr_id);
    SAME(attribute_modifier, mad->attr_mod);
    sample_at(sample, "smp");
    SAME(m_key, smp->m_key);

    mad->mgmt_class = IB_MCLASS_SUBN_DIR;
    same_number(sample, "direction", ib_smp_is_d(smp));
    sample_at(sample, "mad");
    SAME(status, ib_smp_get_status(smp));
}

static void compare_node(struct sample *sample)
{
    const ib_node_info_t *node = smp_data(sample, IB_MAD_ATTR_NODE_INFO, "node_info");
    SAME(node_type, node->node_type);
    SAME(num_ports, node->num_ports);
    SAME(system_image_guid, node->sys_guid);
    SAME(node_guid, node->node_guid);
    SAME(port_guid, node->port_guid);
    SAME(device_id, node->device_id);
    SAME(local_port_num, ib_node_info_get_local_port_num(node));
    SAME(vendor_id, ib_node_info_get_vendor_id(node));

    const ib_mlnx_ext_port_info_t *mlnx = smp_data(sample, IB_MAD_ATTR_MLNX_EXTENDED_PORT_INFO, "mlnx_ext_port_info");
    SAME(link_speed_supported, mlnx->link_speed_supported);
    SAME(link_speed_enabled, mlnx->link_speed_enabled);
    SAME(link_speed_active, mlnx->link_speed_active);
}

void same_port_info(struct sample *sample, const ib_port_info_t *port)
{
    SAME(m_key, port->m_key);
    SAME(lid, port->base_lid);
    SAME(master_sm_lid, port->master_sm_base_lid);
    SAME(capability_mask, port->capability_mask);
    SAME(capability_mask2, port->capability_mask2);
    SAME(link_width_active, port->link_width_active);
    SAME(port_state, ib_port_info_get_port_state(port));
    SAME(port_physical_state, ib_port_info_get_port_phys_state(port));
    SAME(lmc, ib_port_info_get_lmc(port));
    SAME(neighbor_mtu, ib_port_info_get_neighbor_mtu(port));
    SAME(hoq_life, ib_port_info_get_hoq_lifetime(port));
    SAME(link_speed_active, ib_port_info_get_link_speed_active(port));
    SAME(link_speed_ext_active, ib_port_info_get_link_speed_ext_active(port));
    SAME(link_speed_ext_enabled, ib_port_info_get_link_speed_ext_enabled(port));
}

void same_port_info_extended(struct sample *sample, const ib_port_info_ext_t *port)
{
    SAME(capability_mask, port->cap_mask);
    SAME(fec_mode_active, port->fec_mode_active);
    SAME(hdr_fec_mode_supported, port->hdr_fec_mode_sup);
    SAME(hdr_fec_mode_enabled, port->hdr_fec_mode_enable);
}

void same_inform_info(struct sample *sample, ib_inform_info_t *inform)
{
    ib_net32_t qpn;
    uint8_t response_time;
    ib_inform_info_get_qpn_resp_time(inform->g_or_v.generic.qpn_resp_time_val, &qpn, &response_time);
    SAME_BYTES(gid, inform->gid);
    SAME(lid_range_begin, inform->lid_range_begin);
    SAME(lid_range_end, inform->lid_range_end);
    SAME(is_generic, inform->is_generic);
    SAME(subscribe, inform->subscribe);
    SAME(type, inform->trap_type);
    SAME(qpn, qpn);
    SAME(resp_time_value, response_time);
    inform->is_generic = 1;
    SAME(trap_number, inform->g_or_v.generic.trap_num);
    SAME(producer_type, ib_inform_info_get_prod_type(inform));
    inform->is_generic = 0;
    SAME(device_id, inform->g_or_v.vend.dev_id);
    SAME(vendor_id, ib_inform_info_get_vend_id(inform));
}

static ib_mad_notice_attr_t *trap(struct sample *sample, uint16_t number)
{
    ib_mad_notice_attr_t *notice = smp_data(sample, IB_MAD_ATTR_NOTICE, "notice.details");
    notice->generic_type |= 0x80;
    notice->g_or_v.generic.trap_num = cl_hton16(number);
    return notice;
}

static void compare_notice(struct sample *sample)
{
    ib_mad_notice_attr_t *notice = sa_data(sample, IB_MAD_ATTR_NOTICE, "notice");
    same_number(sample, "is_generic", ib_notice_is_generic(notice) != 0);
    SAME(type, ib_notice_get_type(notice));
    SAME(issuer_lid, notice->issuer_lid);
    SAME_BYTES(issuer_gid, notice->issuer_gid);
    notice->generic_type |= 0x80;
    SAME(producer_type, ib_notice_get_prod_type(notice));
    SAME(trap_number, notice->g_or_v.generic.trap_num);
    notice->generic_type &= 0x7F;
    SAME(vendor_id, ib_notice_get_vend_id(notice));
    SAME(device_id, notice->g_or_v.vend.dev_id);
}

static void compare_event_traps(struct sample *sample)
{
    const ib_mad_notice_attr_t *notice;
    for (int number = SM_GID_IN_SERVICE_TRAP; number <= SM_MGID_DESTROYED_TRAP; number++)
        SAME_BYTES(gid, trap(sample, number)->data_details.ntc_64_67.gid);
    for (int number = SM_LINK_INTEGRITY_THRESHOLD_TRAP; number <= SM_WATCHDOG_TIMER_EXPIRED_TRAP; number++) {
        notice = trap(sample, number);
        SAME(lid, notice->data_details.ntc_129_131.lid);
        SAME(port, notice->data_details.ntc_129_131.port_num);
    }
    notice = trap(sample, SM_LINK_STATE_CHANGED_TRAP);
    SAME(switch_lid, notice->data_details.ntc_128.sw_lid);

    notice = trap(sample, SM_LOCAL_CHANGES_TRAP);
    SAME(lid, notice->data_details.ntc_144.lid);
    same_number(sample, "other_local_changes",
                notice->data_details.ntc_144.local_changes & TRAP_144_MASK_OTHER_LOCAL_CHANGES);
    SAME(capability_mask, notice->data_details.ntc_144.new_cap_mask);
    SAME(change_flags, notice->data_details.ntc_144.change_flgs);
    SAME(capability_mask2, notice->data_details.ntc_144.cap_mask2);

    notice = trap(sample, SM_SYS_IMG_GUID_CHANGED_TRAP);
    SAME(lid, notice->data_details.ntc_145.lid);
    SAME(system_image_guid, notice->data_details.ntc_145.new_sys_guid);
}

static void compare_m_key_trap(struct sample *sample)
{
    struct _ntc_256 *details = &trap(sample, SM_BAD_MKEY_TRAP)->data_details.ntc_256;
    SAME(lid, details->lid);
    SAME(dr_slid, details->dr_slid);
    SAME(method, details->method);
    SAME(attribute_id, details->attr_id);
    SAME(attribute_modifier, details->attr_mod);
    SAME(m_key, details->mkey);
    SAME_BITS(dr_notice, details->dr_trunc_hop, 7, 1);
    SAME_BITS(dr_path_truncated, details->dr_trunc_hop, 6, 1);
    SAME_BITS(dr_hop_count, details->dr_trunc_hop, 0, 6);
    details->dr_trunc_hop |= 0x80;
    SAME_BYTES(dr_notice_return_path, details->dr_rtn_path);
}

static void compare_key_trap(struct sample *sample, uint16_t number)
{
    const struct _ntc_257_258 *details = &trap(sample, number)->data_details.ntc_257_258;
    SAME(lid1, details->lid1);
    SAME(lid2, details->lid2);
    SAME(key, details->key);
    SAME_BITS(sl, details->qp1, 28, 4);
    SAME_BITS(qp1, details->qp1, 0, 24);
    SAME_BITS(qp2, details->qp2, 0, 24);
    SAME_BYTES(gid1, details->gid1);
    SAME_BYTES(gid2, details->gid2);
}

static void compare_switch_key_trap(struct sample *sample)
{
    const struct _ntc_259 *details = &trap(sample, SM_BAD_SWITCH_PKEY_TRAP)->data_details.ntc_259;
    SAME(data_valid, details->data_valid);
    SAME(lid1, details->lid1);
    SAME(lid2, details->lid2);
    SAME(key, details->pkey);
    SAME_BITS(sl, details->sl_qp1 & TRAP_259_MASK_SL, 28, 4);
    SAME(qp1, details->sl_qp1 & TRAP_259_MASK_QP);
    SAME(qp2, details->qp2 & TRAP_259_MASK_QP);
    SAME_BYTES(gid1, details->gid1);
    SAME_BYTES(gid2, details->gid2);
    SAME(switch_lid, details->sw_lid);
    SAME(port, details->port_no);
}

/* These classes keep their data where SMPs do. */
static void compare_class_key_traps(struct sample *sample)
{
    ib_mad_t *mad = (ib_mad_t *)sample->mad;
    const struct _ntc_bkey_259 *baseboard = &trap(sample, 259)->data_details.ntc_bkey_259;
    mad->mgmt_class = IB_MCLASS_BM;
    SAME(lid, baseboard->lidaddr);
    SAME(method, baseboard->method);
    SAME(attribute_id, baseboard->attribute_id);
    SAME(attribute_modifier, baseboard->attribute_modifier);
    SAME_BITS(qp, baseboard->qp, 0, 24);
    SAME(b_key, baseboard->bkey);
    SAME_BYTES(gid, baseboard->gid);

    const struct _ntc_cckey_0 *congestion = &trap(sample, 0)->data_details.ntc_cckey_0;
    mad->mgmt_class = IB_MCLASS_CC;
    SAME(lid, congestion->slid);
    SAME(method, congestion->method);
    SAME(attribute_id, congestion->attribute_id);
    SAME(attribute_modifier, congestion->attribute_modifier);
    SAME_BITS(qp, congestion->qp, 0, 24);
    SAME(cc_key, congestion->cc_key);
    SAME_BYTES(gid, congestion->source_gid);
}

void compare_smps_with_opensm(struct sample *sample)
{
    compare_header(sample);
    compare_node(sample);
    same_port_info(sample, smp_data(sample, IB_MAD_ATTR_PORT_INFO, "port_info"));
    same_port_info_extended(sample, smp_data(sample, cl_hton16(UMAD_SM_ATTR_PORT_INFO_EXT), "port_info_extended"));
    compare_notice(sample);
    compare_event_traps(sample);
    compare_m_key_trap(sample);
    compare_key_trap(sample, SM_BAD_PKEY_TRAP);
    compare_key_trap(sample, SM_BAD_QKEY_TRAP);
    compare_switch_key_trap(sample);
    compare_class_key_traps(sample);
}
