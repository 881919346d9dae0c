/* The Sets of InformInfo: one for generic notices, then one for those of vendors. */
#include "lib/sources/subscription/subscriber.h"

#include "dissectors/mad/node.h"
#include "dissectors/mad/port.h"

enum {
    ANSWER_MS = 1000,
    TRIES = 2, /* before the SA counts as gone */
    /* A lost route or a loaded SM can leave all questions unanswered, for as long as it takes to route. */
    UNEXPLAINED_US = 30 * G_USEC_PER_SEC,
    BUSY_US = 120 * G_USEC_PER_SEC,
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

static struct ibs_event event_at(uint32_t lid)
{
    return (struct ibs_event){.time_ns = ibs_wall_time_ns(),
                              .time_digits = IBS_WALL_TIME_DIGITS,
                              .subject = {IBS_ABOUT_PORT, .port = {lid, IBS_NO_PORT}}};
}

static void tell_of_master(const struct ibs_subscriber *subscriber, uint32_t missed)
{
    struct ibs_event event = event_at(subscriber->request.lid);
    ibs_event_set_sm(&event, IBS_SM_MASTER, missed);
    subscriber->host->tell(subscriber->host->context, &event);
}

static void tell_hindrance(const struct ibs_subscriber *subscriber, const char *kind, enum ibs_severity severity)
{
    struct ibs_event event = event_at(subscriber->status.lid);
    ibs_event_set_sm(&event, IBS_SM_STATE_UNKNOWN, 0);
    event.kind = kind;
    event.severity = severity;
    event.sm.hindrance = subscriber->hindrance;
    subscriber->host->tell(subscriber->host->context, &event);
}

static void end_hindrance(struct ibs_subscriber *subscriber)
{
    if (*subscriber->hindrance)
        tell_hindrance(subscriber, IBS_SM_UNHINDERED, IBS_INFO);
    *subscriber->hindrance = '\0';
}

/* What keeps notices from us while the SM may be well. It takes the place of any other. */
G_GNUC_PRINTF(3, 4)
static void hinder(struct ibs_subscriber *subscriber, enum ibs_severity severity, const char *format, ...)
{
    char text[sizeof subscriber->hindrance];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (strcmp(text, subscriber->hindrance) == 0)
        return;
    end_hindrance(subscriber);
    memcpy(subscriber->hindrance, text, sizeof text);
    ibs_say(&subscriber->host->messenger, "%s", text);
    tell_hindrance(subscriber, IBS_SM_HINDERED, severity);
}

static void name_cause(struct ibs_subscriber *subscriber, int64_t lasted_us)
{
    const char *port = ibs_mad_port_name(subscriber->port);
    uint32_t lid = subscriber->request.lid;
    enum ibs_silence silence = subscriber->silence;
    if (subscriber->inquiry.facts.sm_is_master || subscriber->inquiry.facts.sa_answers)
        tell_of_master(subscriber, 0);
    if (silence == IBS_SILENCE_PORT_DOWN) {
        hinder(subscriber, IBS_ERROR,
               "this host's own %s is down, so the subnet is unwatched: check its cable and its switch", port);
    } else if (silence == IBS_SILENCE_PORT_REFUSES) {
        hinder(subscriber, IBS_ERROR,
               "this host's own %s refuses to send, so the subnet is unwatched: read the kernel's log", port);
    } else if (silence == IBS_SILENCE_WRONG_KEY && lasted_us > 0) {
        hinder(subscriber, IBS_ERROR,
               "the SA at LID %u answers, but not to this --sa-key: give the SM's sa_key, or none", lid);
    } else if (silence == IBS_SILENCE_SM_BUSY && lasted_us >= BUSY_US) {
        hinder(subscriber, IBS_ERROR,
               "the SM at LID %u is alive, but has taken no subscription for minutes: read its log", lid);
    } else if (silence == IBS_SILENCE_SM_GONE || (silence == IBS_SILENCE_UNEXPLAINED && lasted_us >= UNEXPLAINED_US)) {
        end_hindrance(subscriber);
        tell_of_master(subscriber, subscriber->missed);
    }
}

static void say_silence(const struct ibs_subscriber *subscriber)
{
    const struct ibs_messenger *messenger = &subscriber->host->messenger;
    const char *port = ibs_mad_port_name(subscriber->port);
    uint32_t lid = subscriber->request.lid;
    if (subscriber->silence == IBS_SILENCE_SM_BUSY)
        ibs_say(messenger, "the SM at LID %u is alive but busy, as while it routes; trying on", lid);
    else if (subscriber->silence == IBS_SILENCE_SM_GONE)
        ibs_say(messenger, "no SM runs at LID %u any more; trying on", lid);
    else if (subscriber->silence == IBS_SILENCE_UNEXPLAINED && (subscriber->status.state != IBS_PORT_ACTIVE || !lid))
        ibs_say(messenger, "%s is not active: check that an SM runs; trying on", port);
    else if (subscriber->silence == IBS_SILENCE_UNEXPLAINED)
        ibs_say(messenger, "the SA at LID %u does not answer %s; trying on", lid, port);
}

/* From the second try on, an inquiry has gone along with the request. */
static void note_silence(struct ibs_subscriber *subscriber, int64_t now_us)
{
    subscriber->waiting = false;
    if (++subscriber->missed < TRIES)
        return;
    subscriber->subscribed_lid = 0;
    subscriber->left = subscriber->leaving;
    if (subscriber->leaving) {
        ibs_say(&subscriber->host->messenger, "could not unsubscribe: the SA at LID %u does not answer",
                subscriber->request.lid);
        return;
    }
    enum ibs_silence silence = ibs_inquiry_verdict(&subscriber->inquiry);
    if (silence != subscriber->silence) {
        subscriber->silence = silence;
        subscriber->silence_since_us = now_us;
        say_silence(subscriber);
    }
    name_cause(subscriber, now_us - subscriber->silence_since_us);
    /* The SM logs an error for each such request. */
    if (silence == IBS_SILENCE_WRONG_KEY && *subscriber->hindrance)
        subscriber->due_us = now_us + subscriber->renew_us;
}

void ibs_subscriber_work(struct ibs_subscriber *subscriber, int64_t now_us)
{
    if (subscriber->waiting && now_us >= subscriber->due_us)
        note_silence(subscriber, now_us);
    if (subscriber->left || now_us < subscriber->due_us)
        return;
    subscriber->status = ibs_mad_port_status(subscriber->port);
    bool may_be_new = subscriber->missed || subscriber->status.master_lid != subscriber->request.lid;
    if (may_be_new && !subscriber->leaving)
        subscriber->for_vendors = false;
    if (subscriber->missed && !subscriber->leaving)
        ibs_inquiry_ask(&subscriber->inquiry, &subscriber->status, ANSWER_MS);
    send_request(subscriber);
    subscriber->waiting = true;
    subscriber->due_us = now_us + ANSWER_MS * 1000;
}

/* OpenSM forwards a trap only where its issuer and the subscriber share a P_Key, which two limited members do not. */
static void note_acceptance(struct ibs_subscriber *subscriber)
{
    const char *port = ibs_mad_port_name(subscriber->port);
    if (subscriber->subscribed_lid != subscriber->request.lid)
        ibs_say(&subscriber->host->messenger, "subscribed from %s with the SA at LID %u", port,
                subscriber->request.lid);
    subscriber->subscribed_lid = subscriber->request.lid;
    if (!subscriber->status.is_limited)
        end_hindrance(subscriber);
    else
        hinder(subscriber, IBS_WARNING,
               "%s is a limited member of the default partition, so the SM may forward no switch's trap%s: make it a "
               "full member",
               port, ibs_mad_port_sends_smps(subscriber->port) ? ", and the switches are polled instead" : "");
}

static void note_answer(struct ibs_subscriber *subscriber, uint32_t status)
{
    const char *reason = ibs_mad_status_name(IBS_CLASS_SA, status);
    g_autofree char *refusal = g_strdup_printf(
        "the SA at LID %u refuses a subscription to %s notices (status 0x%04x, %s): it may want --sa-key",
        subscriber->request.lid, subscriber->for_vendors ? "vendors'" : "generic", status, reason ? reason : "unknown");
    subscriber->ever_accepted |= !status;
    if (!subscriber->for_vendors) {
        subscriber->generic_accepted = !status;
        tell_of_master(subscriber, 0);
        if (status) {
            subscriber->subscribed_lid = 0;
            hinder(subscriber, IBS_ERROR, "%s", refusal);
        }
        return;
    }
    if (status && status != subscriber->vendors_refusal)
        ibs_say(&subscriber->host->messenger, "%s", refusal);
    subscriber->vendors_refusal = status;
    if (subscriber->generic_accepted)
        note_acceptance(subscriber);
}

bool ibs_subscriber_take(struct ibs_subscriber *subscriber, const struct ibs_datagram *datagram, int64_t now_us)
{
    if (!subscriber->waiting || !ibs_datagram_answers(datagram, &subscriber->request))
        return ibs_inquiry_take(&subscriber->inquiry, datagram);
    subscriber->waiting = false;
    subscriber->missed = 0;
    subscriber->silence = IBS_SILENCE_NONE;
    if (!subscriber->leaving)
        note_answer(subscriber, ibs_mad_status(datagram->mad));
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
