/* OpenSM answers SMInfo and ClassPortInfo without the lock that it holds while it routes. Its SA drops a request with
 * a wrong key, and takes one with none. A port says IsSM for as long as an SM's process has it open. */
#include "lib/sources/subscription/inquiry.h"

#include "dissectors/mad/common.h"
#include "dissectors/mad/node.h"
#include "dissectors/mad/port.h"

static void ask_by_smp(struct ibs_inquiry *inquiry, enum ibs_inquiry_question question, uint32_t lid,
                       uint32_t attribute_id, int timeout_ms)
{
    inquiry->requests[question] = ibs_mad_port_smp_get(inquiry->port, lid, attribute_id, inquiry->m_key);
    if (ibs_mad_port_sends_smps(inquiry->port))
        ibs_mad_port_send(inquiry->port, &inquiry->requests[question], timeout_ms);
}

static void ask_sa(struct ibs_inquiry *inquiry, enum ibs_inquiry_question question,
                   const struct ibs_mad_port_status *status, uint64_t key, int timeout_ms)
{
    struct ibs_datagram *request = &inquiry->requests[question];
    *request = ibs_mad_port_request(inquiry->port, IBS_CLASS_SA, IBS_METHOD_GET, IBS_ATTR_CLASS_PORT_INFO);
    request->lid = status->master_lid;
    request->sl = status->master_sl;
    ibs_sa_set_sm_key(request->mad + IBS_SA_OFFSET, key);
    inquiry->facts.port_refuses = !ibs_mad_port_send(inquiry->port, request, timeout_ms);
}

void ibs_inquiry_ask(struct ibs_inquiry *inquiry, const struct ibs_mad_port_status *status, int timeout_ms)
{
    inquiry->facts = (struct ibs_inquiry_facts){.port_is_down = status->state <= IBS_PORT_DOWN};
    ask_by_smp(inquiry, IBS_ASK_OWN_PORT, 0, IBS_ATTR_PORT_INFO, timeout_ms);
    if (inquiry->facts.port_is_down || !status->master_lid)
        return;
    ask_by_smp(inquiry, IBS_ASK_SM_PORT, status->master_lid, IBS_ATTR_PORT_INFO, timeout_ms);
    ask_by_smp(inquiry, IBS_ASK_SM, status->master_lid, IBS_ATTR_SM_INFO, timeout_ms);
    ask_sa(inquiry, IBS_ASK_SA, status, 0, timeout_ms);
    if (inquiry->sa_key)
        ask_sa(inquiry, IBS_ASK_SA_WITH_KEY, status, inquiry->sa_key, timeout_ms);
}

bool ibs_inquiry_take(struct ibs_inquiry *inquiry, const struct ibs_datagram *datagram)
{
    struct ibs_inquiry_facts *facts = &inquiry->facts;
    const uint8_t *attribute = datagram->mad + IBS_SMP_DATA_OFFSET;
    enum ibs_inquiry_question question = 0;
    while (question < IBS_INQUIRY_QUESTIONS && !ibs_datagram_answers(datagram, &inquiry->requests[question]))
        question++;
    if (question == IBS_ASK_SA)
        facts->sa_answers = true;
    else if (question == IBS_ASK_SA_WITH_KEY)
        facts->sa_takes_key = true;
    if (ibs_mad_status(datagram->mad) != 0)
        return question < IBS_INQUIRY_QUESTIONS;
    if (question == IBS_ASK_OWN_PORT) {
        facts->port_is_down = ibs_port_info_port_state(attribute) == IBS_PORT_DOWN;
    } else if (question == IBS_ASK_SM_PORT) {
        facts->port_has_no_sm = !(ibs_port_info_capability_mask(attribute) & IBS_NTOH32(IBS_PORT_CAP_IS_SM));
    } else if (question == IBS_ASK_SM) {
        facts->sm_is_starting = ibs_sm_info_sm_state(attribute) == IBS_SM_DISCOVERING;
        facts->sm_is_master = ibs_sm_info_sm_state(attribute) == IBS_SM_MASTER;
    }
    return question < IBS_INQUIRY_QUESTIONS;
}

enum ibs_silence ibs_inquiry_verdict(const struct ibs_inquiry *inquiry)
{
    const struct ibs_inquiry_facts *facts = &inquiry->facts;
    if (facts->sa_answers && inquiry->sa_key && !facts->sa_takes_key)
        return IBS_SILENCE_WRONG_KEY;
    if (facts->sa_answers || facts->sa_takes_key)
        return IBS_SILENCE_SM_BUSY;
    if (facts->port_is_down)
        return IBS_SILENCE_PORT_DOWN;
    if (facts->port_refuses)
        return IBS_SILENCE_PORT_REFUSES;
    if (facts->sm_is_master || facts->sm_is_starting)
        return IBS_SILENCE_SM_BUSY;
    return facts->port_has_no_sm ? IBS_SILENCE_SM_GONE : IBS_SILENCE_UNEXPLAINED;
}
