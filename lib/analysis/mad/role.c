/* Which MADs ask, which answer, and which refusals are routine. */
#include "lib/analysis/mad/role.h"

#include "dissectors/mad/mad.h"

enum {
    ATTR_MC_MEMBER_RECORD = 0x38,
    NO_SUCH_REGISTER = 0x14,
    SA_REQUEST_INVALID = 0x0200,
    SA_INSUFFICIENT_COMPONENTS = 0x0600,
    SA_PRIORITY_SUGGESTED = 0x0800,
};

/* The first packet of data can stand in for an RTU. */
static const struct ibs_role cm_roles[] = {
    [IBS_ATTR_CM_REQ] = {.opens = IBS_EXCHANGE_CONNECT},
    [IBS_ATTR_CM_MRA] = {.answers = IBS_EXCHANGE_CONNECT | IBS_EXCHANGE_ACCEPT | IBS_EXCHANGE_NEW_PATH,
                         .only_delays = true},
    [IBS_ATTR_CM_REJ] = {.answers = IBS_EXCHANGE_CONNECT | IBS_EXCHANGE_ACCEPT},
    [IBS_ATTR_CM_REP] = {.answers = IBS_EXCHANGE_CONNECT, .opens = IBS_EXCHANGE_ACCEPT, .answer_optional = true},
    [IBS_ATTR_CM_RTU] = {.answers = IBS_EXCHANGE_ACCEPT},
    [IBS_ATTR_CM_DREQ] = {.opens = IBS_EXCHANGE_DISCONNECT},
    [IBS_ATTR_CM_DREP] = {.answers = IBS_EXCHANGE_DISCONNECT},
    [IBS_ATTR_CM_SIDR_REQ] = {.opens = IBS_EXCHANGE_RESOLVE},
    [IBS_ATTR_CM_SIDR_REP] = {.answers = IBS_EXCHANGE_RESOLVE},
    [IBS_ATTR_CM_LAP] = {.opens = IBS_EXCHANGE_NEW_PATH},
    [IBS_ATTR_CM_APR] = {.answers = IBS_EXCHANGE_NEW_PATH},
};

struct ibs_role ibs_role_of(const struct ibs_mad_topic *topic)
{
    if (topic->method & IBS_METHOD_RESPONSE)
        return (struct ibs_role){.answers = IBS_EXCHANGE_QUERY};
    switch (topic->method) {
    case IBS_METHOD_SEND:
        if (topic->mgmt_class == IBS_CLASS_CM && topic->attribute_id < IBS_COUNT(cm_roles))
            return cm_roles[topic->attribute_id];
        return (struct ibs_role){0};
    case IBS_METHOD_TRAP:
        return (struct ibs_role){.opens = IBS_EXCHANGE_TRAP,
                                 .answer_optional = !ibs_mad_class_is_smp(topic->mgmt_class)};
    case IBS_METHOD_TRAP_REPRESS:
        return (struct ibs_role){.answers = IBS_EXCHANGE_TRAP};
    case IBS_METHOD_GET:
    case IBS_METHOD_SET:
    case IBS_METHOD_REPORT:
        return (struct ibs_role){.opens = IBS_EXCHANGE_QUERY};
    default:
        return (struct ibs_role){.opens = IBS_EXCHANGE_QUERY,
                                 .answer_optional = !ibs_mad_method_name(topic->mgmt_class, topic->method)};
    }
}

struct ibs_mad_topic ibs_topic_asked(const struct ibs_mad_topic *answer)
{
    struct ibs_mad_topic asked = *answer;
    asked.method =
        (uint8_t)(answer->method == IBS_METHOD_TRAP_REPRESS ? IBS_METHOD_TRAP : answer->method & ~IBS_METHOD_RESPONSE);
    return asked;
}

static bool is_everyday_for_sa(const struct ibs_mad_topic *request, uint32_t status)
{
    if (status == IBS_SA_STATUS_NO_RECORDS || status == SA_PRIORITY_SUGGESTED)
        return true;
    /* IPoIB tries to join groups that nobody has created, and leaves groups that are gone. */
    return request->attribute_id == ATTR_MC_MEMBER_RECORD &&
           status == (request->method == IBS_METHOD_DELETE ? SA_REQUEST_INVALID : SA_INSUFFICIENT_COMPONENTS);
}

bool ibs_status_is_everyday(const struct ibs_mad_topic *request, uint32_t status)
{
    if (status == IBS_NTOH16(IBS_MAD_STATUS_BUSY) || status == IBS_NTOH16(IBS_MAD_STATUS_REDIRECT))
        return true;
    if (request->mgmt_class == IBS_CLASS_SA && is_everyday_for_sa(request, status))
        return true;
    /* Asking is the only way to learn whether a device has an optional attribute. */
    bool unsupported = status == IBS_NTOH16(IBS_MAD_STATUS_UNSUP_CLASS_VER) ||
                       status == IBS_NTOH16(IBS_MAD_STATUS_UNSUP_METHOD) ||
                       status == IBS_NTOH16(IBS_MAD_STATUS_UNSUP_METHOD_ATTR);
    bool vendor_probe =
        ibs_mad_class_is_smp(request->mgmt_class) && request->attribute_id == IBS_ATTR_MLNX_EXT_PORT_INFO;
    bool register_probe = request->mgmt_class == IBS_CLASS_NVIDIA &&
                          request->attribute_id == IBS_ATTR_ACCESS_REGISTER && status == NO_SUCH_REGISTER;
    return request->method == IBS_METHOD_GET && (unsupported || vendor_probe || register_probe);
}
