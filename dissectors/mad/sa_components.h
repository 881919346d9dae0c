/* The bits of the component mask of each SA record, each named after the field that it selects. */
#ifndef IBS_DISSECTORS_MAD_SA_COMPONENTS_H
#define IBS_DISSECTORS_MAD_SA_COMPONENTS_H

#include "dissectors/field.h"

extern const struct ibs_name ibs_node_record_components[];
extern const struct ibs_name ibs_port_info_record_components[];
extern const struct ibs_name ibs_port_info_extended_record_components[];
extern const struct ibs_name ibs_sl_to_vl_record_components[];
extern const struct ibs_name ibs_switch_info_record_components[];
extern const struct ibs_name ibs_forwarding_record_components[];
extern const struct ibs_name ibs_multicast_forwarding_record_components[];
extern const struct ibs_name ibs_sm_info_record_components[];
extern const struct ibs_name ibs_inform_info_record_components[];
extern const struct ibs_name ibs_link_record_components[];
extern const struct ibs_name ibs_guid_info_record_components[];
extern const struct ibs_name ibs_service_record_components[];
extern const struct ibs_name ibs_service_association_record_components[];
extern const struct ibs_name ibs_p_key_record_components[];
extern const struct ibs_name ibs_vl_arbitration_record_components[];
extern const struct ibs_name ibs_path_record_components[];
extern const struct ibs_name ibs_mc_member_record_components[];
extern const struct ibs_name ibs_multi_path_record_components[];

#endif
