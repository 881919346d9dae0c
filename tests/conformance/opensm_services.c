/* Compares ClassPortInfo, counters and congestion control with OpenSM's structs. */
#include "tests/conformance/opensm.h"

static void *perf_data(struct sample *sample, ib_net16_t attribute_id, const char *place)
{
    sample_at(sample, "%s", place);
    return ((ib_perfmgt_mad_t *)sample_fill(sample, IB_MCLASS_PERF, cl_ntoh16(attribute_id)))->data;
}

static ib_cc_mad_t *cc_mad(struct sample *sample, ib_net16_t attribute_id)
{
    return sample_fill(sample, IB_MCLASS_CC, cl_ntoh16(attribute_id));
}

static void compare_counters(struct sample *sample)
{
    ib_class_port_info_t *info = perf_data(sample, IB_MAD_ATTR_CLASS_PORT_INFO, "class_port_info");
    SAME(capability_mask, info->cap_mask);
    same_number(sample, "capability_mask2", ib_class_cap_mask2(info));
    SAME(resp_time_value, ib_class_resp_time_val(info));

    const ib_port_counters_t *counters = perf_data(sample, IB_MAD_ATTR_PORT_CNTRS, "port_counters");
    SAME(symbol_error_counter, counters->symbol_err_cnt);
    same_number(sample, "local_link_integrity_errors", PC_LINK_INT(counters->link_int_buffer_overrun));
    same_number(sample, "excessive_buffer_overrun_errors", PC_BUF_OVERRUN(counters->link_int_buffer_overrun));
    SAME(qp1_dropped, counters->qp1_dropped);
    SAME(vl15_dropped, counters->vl15_dropped);
    SAME(port_xmit_wait, counters->xmit_wait);

    const ib_port_counters_ext_t *wide = perf_data(sample, IB_MAD_ATTR_PORT_CNTRS_EXT, "port_counters_extended");
    SAME(port_xmit_data, wide->xmit_data);
    SAME(symbol_error_counter, wide->symbol_err_cnt);
    SAME(port_xmit_wait, wide->xmit_wait);
    SAME(qp1_dropped, wide->qp1_dropped);
}

/* OpenSM and libibmad disagree on a CA's event, apart from its QPs and time. The tables follow libibmad. */
static void compare_congestion_log(struct sample *sample)
{
    ib_cong_log_t *log = ib_cc_mad_get_log_data_ptr(cc_mad(sample, IB_MAD_ATTR_CONG_LOG));
    log->log_type = 1;
    for (unsigned i = 0; i < G_N_ELEMENTS(log->log_details.log_sw.entry_list); i++) {
        sample_at(sample, "congestion_log.switch_events[%u]", i);
        SAME(slid, log->log_details.log_sw.entry_list[i].slid);
        SAME(timestamp, log->log_details.log_sw.entry_list[i].time_stamp);
    }
    log->log_type = 2;
    for (unsigned i = 0; i < G_N_ELEMENTS(log->log_details.log_ca.log_event); i++) {
        sample_at(sample, "congestion_log.ca_events[%u]", i);
        SAME_BITS(local_qp, log->log_details.log_ca.log_event[i].local_qp_resv0, 8, 24);
        SAME_BITS(remote_qp, log->log_details.log_ca.log_event[i].remote_qp_sl_service_type, 8, 24);
        SAME(timestamp, log->log_details.log_ca.log_event[i].time_stamp);
    }
}

static void compare_congestion_settings(struct sample *sample)
{
    const ib_sw_port_cong_setting_t *ports =
        ib_cc_mad_get_mgt_data_ptr(cc_mad(sample, IB_MAD_ATTR_SW_PORT_CONG_SETTING));
    for (unsigned i = 0; i < IB_CC_SW_PORT_SETTING_ELEMENTS; i++) {
        sample_at(sample, "switch_port_congestion_setting.entries[%u]", i);
        SAME(cong_parm, ports->block[i].cong_param);
    }
    const ib_ca_cong_setting_t *ca = ib_cc_mad_get_mgt_data_ptr(cc_mad(sample, IB_MAD_ATTR_CA_CONG_SETTING));
    for (unsigned i = 0; i < IB_CA_CONG_ENTRY_DATA_SIZE; i++) {
        sample_at(sample, "ca_congestion_setting.entries[%u]", i);
        SAME(ccti_timer, ca->entry_list[i].ccti_timer);
    }
    const ib_cc_tbl_t *table = ib_cc_mad_get_mgt_data_ptr(cc_mad(sample, IB_MAD_ATTR_CC_TBL));
    for (unsigned i = 0; i < IB_CC_TBL_ENTRY_LIST_MAX; i++) {
        sample_at(sample, "congestion_control_table.entries[%u]", i);
        SAME_BITS(cct_multiplier, table->entry_list[i].shift_multiplier, 0, 14);
    }
}

void compare_services_with_opensm(struct sample *sample)
{
    compare_counters(sample);
    compare_congestion_log(sample);
    compare_congestion_settings(sample);
}
