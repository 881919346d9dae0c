/* Compares SA records, and the tables inside them, with OpenSM's structs. */
#include <infiniband/umad_sa.h>

#include "tests/conformance/opensm.h"

static void compare_node_records(struct sample *sample)
{
    const ib_node_record_t *node = sa_data(sample, IB_MAD_ATTR_NODE_RECORD, "node_record");
    SAME(lid, node->lid);
    sample_at(sample, "node_record.node_info");
    SAME(port_guid, node->node_info.port_guid);
    sample_at(sample, "node_record.node_description");
    SAME_BYTES(node_string, node->node_desc);

    const ib_switch_info_record_t *record = sa_data(sample, IB_MAD_ATTR_SWITCH_INFO_RECORD, "switch_info_record");
    SAME(lid, record->lid);
    sample_at(sample, "switch_info_record.switch_info");
    SAME(linear_fdb_top, record->switch_info.lin_top);
    SAME(multicast_fdb_top, record->switch_info.mcast_top);
    same_number(sample, "port_state_change", ib_switch_info_get_state_change(&record->switch_info) != 0);
    same_number(sample, "enhanced_port0", ib_switch_info_is_enhanced_port0(&record->switch_info) != 0);

    const ib_sminfo_record_t *sm = sa_data(sample, IB_MAD_ATTR_SMINFO_RECORD, "sm_info_record");
    SAME(lid, sm->lid);
    sample_at(sample, "sm_info_record.sm_info");
    SAME(guid, sm->sm_info.guid);
    SAME(sm_key, sm->sm_info.sm_key);
    SAME(act_count, sm->sm_info.act_count);
    SAME(priority, ib_sminfo_get_priority(&sm->sm_info));
    SAME(sm_state, ib_sminfo_get_state(&sm->sm_info));
}

static void compare_port_records(struct sample *sample)
{
    const ib_portinfo_record_t *port = sa_data(sample, IB_MAD_ATTR_PORTINFO_RECORD, "port_info_record");
    SAME(endport_lid, port->lid);
    SAME(port_num, port->port_num);
    SAME(options, port->options);
    sample_at(sample, "port_info_record.port_info");
    const ib_port_info_t aligned = port->port_info;
    same_port_info(sample, &aligned);

    const ib_portinfoext_record_t *extended =
        sa_data(sample, cl_hton16(UMAD_SA_ATTR_PORT_INFO_EXT_REC), "port_info_extended_record");
    SAME(endport_lid, extended->lid);
    SAME(port_num, extended->port_num);
    SAME(options, extended->options);
    sample_at(sample, "port_info_extended_record.port_info_extended");
    same_port_info_extended(sample, &extended->port_info_ext);

    const ib_link_record_t *link = sa_data(sample, IB_MAD_ATTR_LINK_RECORD, "link_record");
    SAME(from_lid, link->from_lid);
    SAME(from_port, link->from_port_num);
    SAME(to_port, link->to_port_num);
    SAME(to_lid, link->to_lid);
}

static void compare_forwarding_records(struct sample *sample)
{
    const ib_lft_record_t *linear = sa_data(sample, IB_MAD_ATTR_LFT_RECORD, "linear_forwarding_table_record");
    SAME(lid, linear->lid);
    SAME(block_num, linear->block_num);
    for (unsigned i = 0; i < IB_SMP_DATA_SIZE; i++) {
        sample_at(sample, "linear_forwarding_table_record.linear_forwarding_table.entries[%u]", i);
        SAME(port, linear->lft[i]);
        same_number(sample, "lid", cl_ntoh16(linear->block_num) * IB_SMP_DATA_SIZE + i);
    }

    const ib_mft_record_t *multicast = sa_data(sample, IB_MAD_ATTR_MFT_RECORD, "multicast_forwarding_table_record");
    unsigned block = cl_ntoh16(multicast->position_block_num) & IB_MCAST_BLOCK_ID_MASK_HO;
    unsigned position = cl_ntoh16(multicast->position_block_num) >> 12;
    SAME(lid, multicast->lid);
    same_number(sample, "position", position);
    same_number(sample, "block_num", block);
    sample_at(sample, "multicast_forwarding_table_record.multicast_forwarding_table");
    same_number(sample, "first_port", (uint64_t)position * IB_MCAST_MASK_SIZE);
    for (unsigned i = 0; i < IB_MCAST_BLOCK_SIZE; i++) {
        sample_at(sample, "multicast_forwarding_table_record.multicast_forwarding_table.entries[%u]", i);
        SAME(port_mask, multicast->mft[i]);
        same_number(sample, "lid", IB_LID_MCAST_START_HO + block * IB_MCAST_BLOCK_SIZE + i);
    }
}

static void compare_identity_records(struct sample *sample)
{
    const ib_guidinfo_record_t *guids = sa_data(sample, IB_MAD_ATTR_GUIDINFO_RECORD, "guid_info_record");
    SAME(lid, guids->lid);
    SAME(block_num, guids->block_num);
    for (unsigned i = 0; i < GUID_TABLE_MAX_ENTRIES; i++) {
        sample_at(sample, "guid_info_record.guid_info.entries[%u]", i);
        SAME(guid, guids->guid_info.guid[i]);
        same_number(sample, "index", guids->block_num * GUID_TABLE_MAX_ENTRIES + i);
    }

    const ib_pkey_table_record_t *keys = sa_data(sample, IB_MAD_ATTR_PKEY_TBL_RECORD, "p_key_table_record");
    SAME(lid, keys->lid);
    SAME(block_num, keys->block_num);
    SAME(port_num, keys->port_num);
    for (unsigned i = 0; i < IB_NUM_PKEY_ELEMENTS_IN_BLOCK; i++) {
        ib_net16_t p_key = keys->pkey_tbl.pkey_entry[i];
        sample_at(sample, "p_key_table_record.p_key_table.entries[%u]", i);
        SAME(p_key, p_key);
        same_number(sample, "index", cl_ntoh16(keys->block_num) * IB_NUM_PKEY_ELEMENTS_IN_BLOCK + i);
        if (!ib_pkey_is_invalid(p_key))
            same_number(sample, "membership", ib_pkey_is_full_member(p_key) != 0);
    }
}

static void compare_qos_records(struct sample *sample)
{
    const ib_slvl_table_record_t *map = sa_data(sample, IB_MAD_ATTR_SLVL_RECORD, "sl_to_vl_mapping_table_record");
    SAME(lid, map->lid);
    SAME(input_port_num, map->in_port_num);
    SAME(output_port_num, map->out_port_num);
    sample_at(sample, "sl_to_vl_mapping_table_record.sl_to_vl_mapping_table");
    for (unsigned sl = 0; sl < IB_MAX_NUM_VLS; sl++) {
        g_autofree char *name = g_strdup_printf("sl%u_to_vl", sl);
        same_number(sample, name, ib_slvl_table_get(&map->slvl_tbl, sl));
    }

    const ib_vl_arb_table_record_t *weights = sa_data(sample, IB_MAD_ATTR_VLARB_RECORD, "vl_arbitration_table_record");
    SAME(lid, weights->lid);
    SAME(output_port_num, weights->port_num);
    SAME(block_num, weights->block_num);
    for (unsigned i = 0; i < IB_NUM_VL_ARB_ELEMENTS_IN_BLOCK; i++) {
        sample_at(sample, "vl_arbitration_table_record.vl_arbitration_table.entries[%u]", i);
        SAME_BITS(vl, weights->vl_arb_tbl.vl_entry[i].vl, 0, 4);
        SAME(weight, weights->vl_arb_tbl.vl_entry[i].weight);
    }
}

static void compare_path(struct sample *sample)
{
    const ib_path_rec_t *path = sa_data(sample, IB_MAD_ATTR_PATH_RECORD, "path_record");
    SAME(service_id, path->service_id);
    SAME_BYTES(dgid, path->dgid);
    SAME_BYTES(sgid, path->sgid);
    SAME(dlid, path->dlid);
    SAME(slid, path->slid);
    SAME_BITS(raw_traffic, path->hop_flow_raw, 31, 1);
    same_number(sample, "flow_label", ib_path_rec_flow_lbl(path));
    SAME(hop_limit, ib_path_rec_hop_limit(path));
    SAME(t_class, path->tclass);
    SAME_BITS(reversible, path->num_path, 7, 1);
    SAME(numb_path, ib_path_rec_num_path(path));
    SAME(p_key, path->pkey);
    same_number(sample, "qos_class", ib_path_rec_qos_class(path));
    SAME(sl, ib_path_rec_sl(path));
    SAME(mtu_selector, ib_path_rec_mtu_sel(path));
    SAME(mtu, ib_path_rec_mtu(path));
    SAME(rate_selector, ib_path_rec_rate_sel(path));
    SAME(rate, ib_path_rec_rate(path));
    SAME(packet_life_time_selector, ib_path_rec_pkt_life_sel(path));
    SAME(packet_life_time, ib_path_rec_pkt_life(path));
    SAME(preference, path->preference);
}

static void compare_multi_path(struct sample *sample)
{
    ib_multipath_rec_t *path = sa_data(sample, IB_MAD_ATTR_MULTIPATH_RECORD, "multi_path_record");
    SAME_BITS(raw_traffic, path->hop_flow_raw, 31, 1);
    SAME_BITS(flow_label, path->hop_flow_raw, 8, 20);
    SAME_BITS(hop_limit, path->hop_flow_raw, 0, 8);
    SAME(t_class, path->tclass);
    SAME_BITS(reversible, path->num_path, 7, 1);
    SAME(p_key, path->pkey);
    same_number(sample, "qos_class", ib_multipath_rec_qos_class(path));
    SAME(sl, ib_multipath_rec_sl(path));
    SAME(mtu_selector, ib_multipath_rec_mtu_sel(path));
    SAME(mtu, ib_multipath_rec_mtu(path));
    SAME(rate_selector, ib_multipath_rec_rate_sel(path));
    SAME(rate, ib_multipath_rec_rate(path));
    SAME(packet_life_time_selector, ib_multipath_rec_pkt_life_sel(path));
    SAME(packet_life_time, ib_multipath_rec_pkt_life(path));
    SAME(service_id_8msb, path->service_id_8msb);
    SAME_BITS(independence_selector, path->independence, 6, 2);
    SAME_BYTES(service_id_56lsb, path->service_id_56lsb);
    path->sgid_count = 1;
    path->dgid_count = IB_MULTIPATH_MAX_GIDS - 1;
    for (unsigned i = 0; i < IB_MULTIPATH_MAX_GIDS; i++) {
        sample_at(sample, "multi_path_record.gids[%u]", i);
        SAME_BYTES(gid, path->gids[i]);
    }
}

static void compare_membership(struct sample *sample)
{
    const ib_member_rec_t *member = sa_data(sample, IB_MAD_ATTR_MCMEMBER_RECORD, "mc_member_record");
    uint8_t sl, hop_limit, scope, state;
    uint32_t flow_label;
    ib_member_get_sl_flow_hop(member->sl_flow_hop, &sl, &flow_label, &hop_limit);
    ib_member_get_scope_state(member->scope_state, &scope, &state);
    SAME_BITS(mtu_selector, member->mtu, 6, 2);
    SAME_BITS(rate_selector, member->rate, 6, 2);
    SAME_BITS(packet_life_time_selector, member->pkt_life, 6, 2);
    SAME_BITS(packet_life_time, member->pkt_life, 0, 6);
    SAME(sl, sl);
    same_number(sample, "flow_label", flow_label);
    SAME(hop_limit, hop_limit);
    SAME(scope, scope);
    SAME(join_state, state);
}

static void compare_service(struct sample *sample)
{
    const ib_service_record_t *service = sa_data(sample, IB_MAD_ATTR_SERVICE_RECORD, "service_record");
    SAME(service_id, service->service_id);
    SAME_BYTES(service_key, service->service_key);
    SAME_BYTES(service_name, service->service_name);
    SAME_BYTES(service_data8, service->service_data8);
    SAME_BYTES(service_data16, service->service_data16);
    SAME_BYTES(service_data32, service->service_data32);
    SAME_BYTES(service_data64, service->service_data64);
}

static void compare_subscriptions(struct sample *sample)
{
    same_inform_info(sample, sa_data(sample, IB_MAD_ATTR_INFORM_INFO, "inform_info"));
    ib_inform_info_record_t *record = sa_data(sample, IB_MAD_ATTR_INFORM_INFO_RECORD, "inform_info_record");
    SAME_BYTES(subscriber_gid, record->subscriber_gid);
    SAME(enumeration, record->subscriber_enum);
    sample_at(sample, "inform_info_record.inform_info");
    same_inform_info(sample, &record->inform_info);
}

void compare_records_with_opensm(struct sample *sample)
{
    compare_node_records(sample);
    compare_port_records(sample);
    compare_forwarding_records(sample);
    compare_identity_records(sample);
    compare_qos_records(sample);
    compare_path(sample);
    compare_multi_path(sample);
    compare_membership(sample);
    compare_service(sample);
    compare_subscriptions(sample);
}
