/* Our constants and names against those of OpenSM's ib_types.h and of libibumad. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <iba/ib_types.h>
#include <infiniband/umad_cm.h>

#include "dissectors/mad/attributes.h"
#include "dissectors/mad/sa_records.h"

struct pair {
    const char *name;
    uint64_t ours, theirs;
};

static void assert_pairs(const struct pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pairs[i].ours != pairs[i].theirs)
            fail_msg("%s differs", pairs[i].name);
}

/* clang-format off */
#define PAIR(ours, theirs) {#ours, IBS_##ours, theirs}
#define SAME(name) {#name, IBS_##name, IB_##name}
#define BARE(name) {#name, IBS_##name, name}

/* All of ib_types.h but the bits of CapabilityMask2 from 6 up, which are newer than OpenSM 3.3.23. */
static void network_order_constants_equal_opensms(void **state)
{
    const struct pair pairs[] = {
        PAIR(QP1_PRIVILEGED_Q_KEY, IB_QP_PRIVILEGED_Q_KEY),
        SAME(QP1), SAME(QP1_WELL_KNOWN_Q_KEY), SAME(MAD_STATUS_BUSY), SAME(MAD_STATUS_REDIRECT),
        SAME(MAD_STATUS_UNSUP_CLASS_VER), SAME(MAD_STATUS_UNSUP_METHOD), SAME(MAD_STATUS_UNSUP_METHOD_ATTR),
        SAME(MAD_STATUS_INVALID_FIELD), SAME(MAD_STATUS_CLASS_MASK), SAME(SMP_DIRECTION), SAME(SMP_STATUS_MASK),
        SAME(CLASS_RESP_TIME_MASK), SAME(NODE_INFO_PORT_NUM_MASK), SAME(NODE_INFO_VEND_ID_MASK), SAME(PORT_CAP_RESV0),
        SAME(PORT_CAP_IS_SM), SAME(PORT_CAP_HAS_NOTICE), SAME(PORT_CAP_HAS_TRAP), SAME(PORT_CAP_HAS_IPD),
        SAME(PORT_CAP_HAS_AUTO_MIG), SAME(PORT_CAP_HAS_SL_MAP), SAME(PORT_CAP_HAS_NV_MKEY), SAME(PORT_CAP_HAS_NV_PKEY),
        SAME(PORT_CAP_HAS_LED_INFO), SAME(PORT_CAP_SM_DISAB), SAME(PORT_CAP_HAS_SYS_IMG_GUID),
        SAME(PORT_CAP_HAS_PKEY_SW_EXT_PORT_TRAP), SAME(PORT_CAP_HAS_CABLE_INFO), SAME(PORT_CAP_HAS_EXT_SPEEDS),
        SAME(PORT_CAP_HAS_CAP_MASK2), SAME(PORT_CAP_HAS_COM_MGT), SAME(PORT_CAP_HAS_SNMP), SAME(PORT_CAP_REINIT),
        SAME(PORT_CAP_HAS_DEV_MGT), SAME(PORT_CAP_HAS_VEND_CLS), SAME(PORT_CAP_HAS_DR_NTC), SAME(PORT_CAP_HAS_CAP_NTC),
        SAME(PORT_CAP_HAS_BM), SAME(PORT_CAP_HAS_LINK_RT_LATENCY), SAME(PORT_CAP_HAS_CLIENT_REREG),
        SAME(PORT_CAP_HAS_OTHER_LOCAL_CHANGES_NTC), SAME(PORT_CAP_HAS_LINK_SPEED_WIDTH_PAIRS_TBL),
        SAME(PORT_CAP_HAS_VEND_MADS), SAME(PORT_CAP_HAS_MCAST_PKEY_TRAP_SUPPRESS), SAME(PORT_CAP_HAS_MCAST_FDB_TOP),
        SAME(PORT_CAP_HAS_HIER_INFO), SAME(PORT_CAP2_IS_SET_NODE_DESC_SUPPORTED),
        SAME(PORT_CAP2_IS_PORT_INFO_EXT_SUPPORTED), SAME(PORT_CAP2_IS_VIRT_SUPPORTED),
        SAME(PORT_CAP2_IS_SWITCH_PORT_STATE_TBL_SUPP), SAME(PORT_CAP2_IS_LINK_WIDTH_2X_SUPPORTED),
        SAME(PORT_CAP2_IS_LINK_SPEED_HDR_SUPPORTED), SAME(SMINFO_ATTR_MOD_HANDOVER), SAME(SMINFO_ATTR_MOD_ACKNOWLEDGE),
        SAME(SMINFO_ATTR_MOD_DISABLE), SAME(SMINFO_ATTR_MOD_STANDBY), SAME(SMINFO_ATTR_MOD_DISCOVER),
        SAME(NOTICE_PRODUCER_TYPE_CA), SAME(NOTICE_PRODUCER_TYPE_SWITCH), SAME(NOTICE_PRODUCER_TYPE_ROUTER),
        SAME(NOTICE_PRODUCER_TYPE_CLASS_MGR), SAME(PKEY_BASE_MASK), SAME(PKEY_TYPE_MASK),
        BARE(TRAP_144_MASK_OTHER_LOCAL_CHANGES), BARE(TRAP_144_MASK_CAPABILITY_MASK2_CHANGE),
        BARE(TRAP_144_MASK_HIERARCHY_INFO_CHANGE), BARE(TRAP_144_MASK_SM_PRIORITY_CHANGE),
        BARE(TRAP_144_MASK_LINK_SPEED_ENABLE_CHANGE), BARE(TRAP_144_MASK_LINK_WIDTH_ENABLE_CHANGE),
        BARE(TRAP_144_MASK_NODE_DESCRIPTION_CHANGE), BARE(TRAP_259_MASK_SL), BARE(TRAP_259_MASK_QP),
    };
    assert_pairs(pairs, IBS_COUNT(pairs));
}

static void host_order_constants_equal_opensms(void **state)
{
    const struct pair pairs[] = {
        PAIR(CLASS_SMP, IB_MCLASS_SUBN_LID), PAIR(CLASS_SMP_DIRECTED, IB_MCLASS_SUBN_DIR),
        PAIR(CLASS_SA, IB_MCLASS_SUBN_ADM), PAIR(CLASS_PERF, IB_MCLASS_PERF), PAIR(CLASS_BASEBOARD, IB_MCLASS_BM),
        PAIR(CLASS_DEVICE, IB_MCLASS_DEV_MGMT), PAIR(CLASS_CM, IB_MCLASS_COMM_MGMT), PAIR(CLASS_SNMP, IB_MCLASS_SNMP),
        PAIR(CLASS_DEVICE_ADMIN, IB_MCLASS_DEV_ADM), PAIR(CLASS_BIS, IB_MCLASS_BIS), PAIR(CLASS_CC, IB_MCLASS_CC),
        PAIR(CLASS_VENDOR_OUI_FIRST, IB_MCLASS_VENDOR_HIGH_RANGE_MIN),
        PAIR(CLASS_VENDOR_OUI_LAST, IB_MCLASS_VENDOR_HIGH_RANGE_MAX), PAIR(METHOD_GET, IB_MAD_METHOD_GET),
        PAIR(METHOD_SET, IB_MAD_METHOD_SET), PAIR(METHOD_SEND, IB_MAD_METHOD_SEND),
        PAIR(METHOD_TRAP, IB_MAD_METHOD_TRAP), PAIR(METHOD_REPORT, IB_MAD_METHOD_REPORT),
        PAIR(METHOD_TRAP_REPRESS, IB_MAD_METHOD_TRAP_REPRESS), PAIR(METHOD_GET_TABLE, IB_MAD_METHOD_GETTABLE),
        PAIR(METHOD_GET_TRACE_TABLE, IB_MAD_METHOD_GETTRACETABLE),
        PAIR(METHOD_GET_MULTI_RESP, IB_MAD_METHOD_GETMULTI_RESP), PAIR(METHOD_DELETE, IB_MAD_METHOD_DELETE),
        PAIR(RMPP_DATA, IB_RMPP_TYPE_DATA), PAIR(RMPP_ABORT, IB_RMPP_TYPE_ABORT),
        PAIR(RMPP_ACTIVE, IB_RMPP_FLAG_ACTIVE), PAIR(RMPP_FIRST, IB_RMPP_FLAG_FIRST),
        PAIR(RMPP_LAST, IB_RMPP_FLAG_LAST), PAIR(NODE_CA, IB_NODE_TYPE_CA), PAIR(NODE_ROUTER, IB_NODE_TYPE_ROUTER),
        PAIR(SM_STANDBY, IB_SMINFO_STATE_STANDBY), PAIR(SM_MASTER, IB_SMINFO_STATE_MASTER),
        PAIR(PORT_DOWN, IB_LINK_DOWN), PAIR(PORT_ACTIVE, IB_LINK_ACTIVE), PAIR(WIDTH_1X, IB_LINK_WIDTH_ACTIVE_1X),
        PAIR(WIDTH_2X, IB_LINK_WIDTH_ACTIVE_2X), PAIR(WIDTH_4X, IB_LINK_WIDTH_ACTIVE_4X),
        PAIR(WIDTH_8X, IB_LINK_WIDTH_ACTIVE_8X), PAIR(WIDTH_12X, IB_LINK_WIDTH_ACTIVE_12X), PAIR(MLNX_FDR10, FDR10),
        PAIR(NOTICE_SECURITY, IB_NOTICE_TYPE_SECURITY), PAIR(NOTICE_INFO, IB_NOTICE_TYPE_INFO),
        PAIR(TRAP_UNPATH, SM_UNPATH_TRAP), PAIR(TRAP_REPATH, SM_REPATH_TRAP), PAIR(ATTR_CM_REQ, UMAD_CM_ATTR_REQ),
        PAIR(ATTR_CM_MRA, UMAD_CM_ATTR_MRA), PAIR(ATTR_CM_REJ, UMAD_CM_ATTR_REJ), PAIR(ATTR_CM_REP, UMAD_CM_ATTR_REP),
        PAIR(ATTR_CM_RTU, UMAD_CM_ATTR_RTU), PAIR(ATTR_CM_DREQ, UMAD_CM_ATTR_DREQ),
        PAIR(ATTR_CM_DREP, UMAD_CM_ATTR_DREP), PAIR(ATTR_CM_SIDR_REQ, UMAD_CM_ATTR_SIDR_REQ),
        PAIR(ATTR_CM_SIDR_REP, UMAD_CM_ATTR_SIDR_REP), PAIR(ATTR_CM_LAP, UMAD_CM_ATTR_LAP),
        PAIR(ATTR_CM_APR, UMAD_CM_ATTR_APR),
    };
    assert_pairs(pairs, IBS_COUNT(pairs));
}
/* clang-format on */

static void assert_components(ib_net16_t attribute_id, const struct ibs_name *theirs)
{
    const struct ibs_name *ours = ibs_find_attribute(IBS_CLASS_SA, cl_ntoh16(attribute_id))->components;
    for (; theirs->name; theirs++) {
        assert_non_null(ibs_name_of(ours, theirs->value));
        assert_string_equal(ibs_name_of(ours, theirs->value), theirs->name);
    }
}

/* clang-format off */
#define BIT(record, bit, field) {cl_ntoh64(IB_##record##_COMPMASK_##bit), #field}
#define SAME_COMPONENTS(record, ...) \
    assert_components(IB_MAD_ATTR_##record, (const struct ibs_name[]){__VA_ARGS__, {0}})

/* The bits follow the order of the fields, so one after each reserved field shows a slip anywhere before it. */
static void components_are_named_after_their_fields(void **state)
{
    SAME_COMPONENTS(NODE_RECORD,
        BIT(NR, LID, lid), BIT(NR, BASEVERSION, base_version), BIT(NR, CLASSVERSION, class_version),
        BIT(NR, NODETYPE, node_type), BIT(NR, NUMPORTS, num_ports), BIT(NR, SYSIMAGEGUID, system_image_guid),
        BIT(NR, NODEGUID, node_guid), BIT(NR, PORTGUID, port_guid), BIT(NR, PARTCAP, partition_cap),
        BIT(NR, DEVID, device_id), BIT(NR, REV, revision), BIT(NR, PORTNUM, local_port_num), BIT(NR, VENDID, vendor_id),
        BIT(NR, NODEDESC, node_string));
    SAME_COMPONENTS(PORTINFO_RECORD,
        BIT(PIR, LID, endport_lid), BIT(PIR, PORTNUM, port_num), BIT(PIR, BASELID, lid),
        BIT(PIR, CAPMASK, capability_mask), BIT(PIR, PORTSTATE, port_state), BIT(PIR, LMC, lmc),
        BIT(PIR, MTUCAP, mtu_cap), BIT(PIR, CLIENTREREG, client_reregister), BIT(PIR, SUBNTO, subnet_timeout),
        BIT(PIR, RESPTIME, resp_time_value), BIT(PIR, LINKRTLAT, link_round_trip_latency),
        BIT(PIR, CAPMASK2, capability_mask2), BIT(PIR, LINKSPDEXTENAB, link_speed_ext_enabled));
    SAME_COMPONENTS(PATH_RECORD,
        BIT(PR, SERVICEID_MSB, service_id_8msb), BIT(PR, DGID, dgid), BIT(PR, SGID, sgid), BIT(PR, DLID, dlid),
        BIT(PR, SLID, slid), BIT(PR, FLOWLABEL, flow_label), BIT(PR, REVERSIBLE, reversible),
        BIT(PR, NUMBPATH, numb_path), BIT(PR, PKEY, p_key), BIT(PR, SL, sl), BIT(PR, MTU, mtu), BIT(PR, RATE, rate),
        BIT(PR, PKTLIFETIME, packet_life_time));
    SAME_COMPONENTS(MULTIPATH_RECORD,
        BIT(MPR, RAWTRAFFIC, raw_traffic), BIT(MPR, PKEY, p_key), BIT(MPR, INDEPSELEC, independence_selector),
        BIT(MPR, SGIDCOUNT, sgid_count), BIT(MPR, SERVICEID_LSB, service_id_56lsb));
    SAME_COMPONENTS(MCMEMBER_RECORD,
        BIT(MCR, MGID, mgid), BIT(MCR, PORT_GID, port_gid), BIT(MCR, QKEY, q_key), BIT(MCR, MTU, mtu),
        BIT(MCR, PKEY, p_key), BIT(MCR, RATE, rate), BIT(MCR, SL, sl), BIT(MCR, SCOPE, scope),
        BIT(MCR, JOIN_STATE, join_state), BIT(MCR, PROXY, proxy_join));
    SAME_COMPONENTS(SERVICE_RECORD,
        BIT(SR, SID, service_id), BIT(SR, SLEASE, service_lease), BIT(SR, SNAME, service_name),
        BIT(SR, SDATA16_0, service_data16_0), BIT(SR, SDATA64_1, service_data64_1));
    SAME_COMPONENTS(LINK_RECORD,
        BIT(LR, FROM_LID, from_lid), BIT(LR, FROM_PORT, from_port), BIT(LR, TO_PORT, to_port), BIT(LR, TO_LID, to_lid));
    SAME_COMPONENTS(VLARB_RECORD,
        BIT(VLA, OUT_PORT, output_port_num), BIT(VLA, BLOCK, block_num));
    SAME_COMPONENTS(SLVL_RECORD,
        BIT(SLVL, IN_PORT, input_port_num), BIT(SLVL, OUT_PORT, output_port_num));
    SAME_COMPONENTS(PKEY_TBL_RECORD,
        BIT(PKEY, BLOCK, block_num), BIT(PKEY, PORT, port_num));
    SAME_COMPONENTS(SWITCH_INFO_RECORD,
        BIT(SWIR, LID, lid));
    SAME_COMPONENTS(LFT_RECORD,
        BIT(LFTR, BLOCK, block_num));
    SAME_COMPONENTS(MFT_RECORD,
        BIT(MFTR, POSITION, position), BIT(MFTR, BLOCK, block_num));
    SAME_COMPONENTS(GUIDINFO_RECORD,
        BIT(GIR, BLOCKNUM, block_num), BIT(GIR, GID7, guid7));
    SAME_COMPONENTS(SMINFO_RECORD,
        BIT(SMIR, GUID, guid), BIT(SMIR, SMSTATE, sm_state));
    SAME_COMPONENTS(INFORM_INFO_RECORD,
        BIT(IIR, ENUM, enumeration), BIT(IIR, GID, gid), BIT(IIR, TRAPNUMB, trap_number),
        BIT(IIR, PRODTYPE, producer_type));
}
/* clang-format on */

static void assert_sa_status(ib_net16_t status, const char *words)
{
    assert_string_equal(ibs_mad_status_name(IBS_CLASS_SA, cl_ntoh16(status)), words);
}

static void statuses_have_their_words(void **state)
{
    assert_sa_status(IB_SA_MAD_STATUS_NO_RESOURCES, "no resources");
    assert_sa_status(IB_SA_MAD_STATUS_REQ_INVALID, "request invalid");
    assert_sa_status(IB_SA_MAD_STATUS_NO_RECORDS, "no records");
    assert_sa_status(IB_SA_MAD_STATUS_TOO_MANY_RECORDS, "too many records");
    assert_sa_status(IB_SA_MAD_STATUS_INVALID_GID, "invalid GID");
    assert_sa_status(IB_SA_MAD_STATUS_INSUF_COMPS, "insufficient components");
    assert_sa_status(IB_SA_MAD_STATUS_DENIED | IB_MAD_STATUS_BUSY, "request denied");
    assert_sa_status(IB_MAD_STATUS_UNSUP_METHOD | IB_MAD_STATUS_BUSY, "method not supported");
    assert_string_equal(ibs_mad_status_name(IBS_CLASS_DEVICE, cl_ntoh16(IB_DM_MAD_STATUS_NO_SVC_ENTRIES)),
                        "no service entries");
    assert_null(ibs_mad_status_name(IBS_CLASS_PERF, cl_ntoh16(IB_SA_MAD_STATUS_NO_RECORDS)));
}

static void all_32_capability_bits_are_named(void **state)
{
    for (unsigned bit = 0; bit < 32; bit++)
        assert_non_null(ibs_name_of(ibs_port_capability_names, UINT64_C(1) << bit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(network_order_constants_equal_opensms),   cmocka_unit_test(host_order_constants_equal_opensms),
        cmocka_unit_test(components_are_named_after_their_fields), cmocka_unit_test(statuses_have_their_words),
        cmocka_unit_test(all_32_capability_bits_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
