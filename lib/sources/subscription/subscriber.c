/* The Sets of InformInfo: one for generic notices, then one for those of vendors. */
#include "lib/sources/subscription/subscriber.h"

#include "dissectors/mad/node.h"
#include "dissectors/mad/port.h"

enum {
    ANSWER_MS = 1000,
    TRIES = 2, /* before the SA counts as gone */
    ANY = 0xFFFF,
    ANY_PRODUCER = 0xFFFFFF,
    RESPONSE_TIME = 19 /* 4.096 us times 2 to this power: about 2 s to answer a Report */
};

static void send_request(struct ibs_subscriber *subscriber)
{
    struct ibs_datagram *request = &subscriber->request;
    *request = ibs_mad_port_request(subscriber->port, IBS_CLASS_SA, IBS_METHOD_SET, IBS_ATTR_INFORM_INFO);
    request->lid = subscriber->status.master_lid;
    request->sl = subscriber->status.master_sl;
    ibs_sa_set_sm_key(request->mad + IBS_SA_OFFSET, subscriber->sa_key);

    uint8_t *info = request->mad + IBS_SA_DATA_OFFSET;
    ibs_inform_info_set_lid_range_begin(info, ANY);
    ibs_inform_info_set_is_generic(info, !subscriber->for_vendors);
    ibs_inform_info_set_subscribe(info, !subscriber->leaving);
    ibs_inform_info_set_type(info, ANY);
    ibs_inform_info_set_trap_number(info, ANY);
    ibs_inform_info_set_qpn(info, request->qp);
    ibs_inform_info_set_resp_time_value(info, RESPONSE_TIME);
    ibs_inform_info_set_producer_type(info, ANY_PRODUCER);
    if (request->lid)
        ibs_mad_port_send(subscriber->port, request, ANSWER_MS);
}

static void tell_of_master(const struct ibs_subscriber *subscriber)
{
    struct ibs_event event = {.time_ns = ibs_wall_time_ns(),
                              .time_digits = IBS_WALL_TIME_DIGITS,
                              .subject = {IBS_ABOUT_PORT, .port = {subscriber->request.lid, IBS_NO_PORT}}};
    ibs_event_set_sm(&event, IBS_SM_MASTER, subscriber->missed);
    if (!subscriber->leaving)
        subscriber->host->tell(subscriber->host->context, &event);
}

static void note_silence(struct ibs_subscriber *subscriber)
{
    const char *port = ibs_mad_port_name(subscriber->port);
    if (++subscriber->missed == TRIES) {
        subscriber->subscribed_lid = 0;
        subscriber->left = subscriber->leaving;
        if (subscriber->leaving)
            ibs_say(&subscriber->host->messenger, "could not unsubscribe: the SA at LID %u does not answer",
                    subscriber->request.lid);
        else if (subscriber->status.state != IBS_PORT_ACTIVE || !subscriber->request.lid)
            ibs_say(&subscriber->host->messenger, "%s is not active: check its cable and that an SM runs; trying on",
                    port);
        else
            ibs_say(&subscriber->host->messenger, "the SA at LID %u does not answer %s; trying on",
                    subscriber->request.lid, port);
    }
    tell_of_master(subscriber);
}

void ibs_subscriber_work(struct ibs_subscriber *subscriber, int64_t now_us)
{
    if (subscriber->left || now_us < subscriber->due_us)
        return;
    if (subscriber->waiting)
        note_silence(subscriber);
    if (subscriber->left)
        return;
    subscriber->status = ibs_mad_port_status(subscriber->port);
    bool may_be_new = subscriber->missed || subscriber->status.master_lid != subscriber->request.lid;
    if (may_be_new && !subscriber->leaving)
        subscriber->for_vendors = false;
    send_request(subscriber);
    subscriber->waiting = true;
    subscriber->due_us = now_us + ANSWER_MS * 1000;
}

static void note_answer(struct ibs_subscriber *subscriber, uint32_t status)
{
    uint32_t lid = subscriber->request.lid;
    const char *reason = ibs_mad_status_name(IBS_CLASS_SA, status);
    if (status && status != subscriber->refusal_told[subscriber->for_vendors])
        ibs_say(&subscriber->host->messenger,
                "the SA at LID %u refuses a subscription to %s notices (status 0x%04x, %s): it may want --sa-key; "
                "trying on",
                lid, subscriber->for_vendors ? "vendors'" : "generic", status, reason ? reason : "unknown");
    subscriber->refusal_told[subscriber->for_vendors] = status;
    subscriber->ever_accepted |= !status;
    if (!subscriber->for_vendors) {
        subscriber->generic_accepted = !status;
        return;
    }
    if (subscriber->generic_accepted && subscriber->subscribed_lid != lid)
        ibs_say(&subscriber->host->messenger, "subscribed from %s with the SA at LID %u",
                ibs_mad_port_name(subscriber->port), lid);
    subscriber->subscribed_lid = subscriber->generic_accepted ? lid : 0;
}

bool ibs_subscriber_take(struct ibs_subscriber *subscriber, const struct ibs_datagram *datagram, int64_t now_us)
{
    if (!subscriber->waiting || !ibs_datagram_answers(datagram, &subscriber->request))
        return false;
    subscriber->waiting = false;
    subscriber->missed = 0;
    if (!subscriber->leaving)
        note_answer(subscriber, ibs_mad_status(datagram->mad));
    if (!subscriber->for_vendors)
        tell_of_master(subscriber);
    subscriber->left = subscriber->leaving && subscriber->for_vendors;
    subscriber->due_us = now_us + (subscriber->for_vendors ? subscriber->renew_us : 0);
    subscriber->for_vendors = !subscriber->for_vendors;
    return true;
}

void ibs_subscriber_leave(struct ibs_subscriber *subscriber)
{
    if (subscriber->leaving)
        return;
    subscriber->leaving = true;
    subscriber->left = !subscriber->ever_accepted && !(subscriber->waiting && !subscriber->missed);
    subscriber->waiting = subscriber->for_vendors = false;
    subscriber->missed = 0;
    subscriber->due_us = 0;
}
