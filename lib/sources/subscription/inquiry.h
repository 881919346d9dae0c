/* Why the SA leaves a request unanswered: a few Gets, sent side by side, and what their answers mean. */
#ifndef IBS_SOURCES_SUBSCRIPTION_INQUIRY_H
#define IBS_SOURCES_SUBSCRIPTION_INQUIRY_H

#include "lib/sources/subscription/mad_port.h"

enum ibs_silence {
    IBS_SILENCE_NONE,
    IBS_SILENCE_PORT_DOWN,    /* our own */
    IBS_SILENCE_PORT_REFUSES, /* to send */
    IBS_SILENCE_WRONG_KEY,
    IBS_SILENCE_SM_BUSY, /* as while it routes */
    IBS_SILENCE_SM_GONE, /* its port says that none runs there */
    IBS_SILENCE_UNEXPLAINED
};

enum ibs_inquiry_question {
    IBS_ASK_OWN_PORT,
    IBS_ASK_SM_PORT,
    IBS_ASK_SM,
    IBS_ASK_SA,
    IBS_ASK_SA_WITH_KEY,
    IBS_INQUIRY_QUESTIONS
};

/* The caller sets the first three members, and the rest to zero. */
struct ibs_inquiry {
    struct ibs_mad_port *port;
    uint64_t sa_key, m_key;

    struct ibs_datagram requests[IBS_INQUIRY_QUESTIONS];
    struct ibs_inquiry_facts {
        bool port_is_down, port_refuses, port_has_no_sm;
        bool sm_is_starting, sm_is_master;
        bool sa_answers, sa_takes_key;
    } facts;
};

/* Forgets the answers so far. */
void ibs_inquiry_ask(struct ibs_inquiry *inquiry, const struct ibs_mad_port_status *status, int timeout_ms);
/* False where the datagram is no answer of its own. */
bool ibs_inquiry_take(struct ibs_inquiry *inquiry, const struct ibs_datagram *datagram);
/* For when the time to answer is over. */
enum ibs_silence ibs_inquiry_verdict(const struct ibs_inquiry *inquiry);

#endif
