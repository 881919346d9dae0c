/* The layouts of the common MAD header and of the class headers. */
#include "dissectors/mad/mad.h"

#include "dissectors/mad/attributes.h"

static const struct ibs_name direction_names[] = {{0, "outbound"}, {1, "returning"}, {0}};
static const struct ibs_name rmpp_flag_names[] = {
    {IBS_RMPP_ACTIVE, "Active"}, {IBS_RMPP_FIRST, "First"}, {IBS_RMPP_LAST, "Last"}, {0}};

static const struct ibs_name *method_names(const struct ibs_header *header)
{
    return ibs_mad_method_names(ibs_mad_mgmt_class(header->bytes));
}

static const struct ibs_name *status_names(const struct ibs_header *header)
{
    return ibs_mad_status_names(ibs_mad_mgmt_class(header->bytes));
}

static const struct ibs_name *attribute_names(const struct ibs_header *header)
{
    return ibs_mad_attribute_names(ibs_mad_mgmt_class(header->bytes));
}

static const struct ibs_name *component_names(const struct ibs_header *header)
{
    return header->mad ? ibs_find_attribute(IBS_CLASS_SA, ibs_mad_attribute_id(header->mad))->components : NULL;
}

static bool status(const struct ibs_header *header, struct ibs_value *value)
{
    value->number = ibs_mad_status(header->bytes);
    return true;
}

static bool is_not_directed(const struct ibs_header *header)
{
    return ibs_mad_mgmt_class(header->bytes) != IBS_CLASS_SMP_DIRECTED;
}

static bool hops_in_use(const struct ibs_header *header, struct ibs_value *value)
{
    value->size = ibs_at_most(ibs_dr_smp_hop_count(header->bytes), IBS_SMP_MAX_HOPS) + 1;
    return true;
}

static bool is_ack(const struct ibs_header *header)
{
    return ibs_rmpp_type(header->bytes) == IBS_RMPP_ACK;
}

static bool is_not_ended(const struct ibs_header *header)
{
    return ibs_rmpp_type(header->bytes) <= IBS_RMPP_ACK;
}

static bool is_data(const struct ibs_header *header)
{
    return ibs_rmpp_type(header->bytes) <= IBS_RMPP_DATA;
}

bool ibs_whole_header(const struct ibs_header *header, struct ibs_value *value)
{
    value->size = header->size;
    return true;
}

IBS_DEFINE_LAYOUTS(mad, IBS_MAD_LAYOUTS);
