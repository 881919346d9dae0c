/* The part that a MAD plays in a transaction. */
#ifndef IBS_ANALYSIS_MAD_ROLE_H
#define IBS_ANALYSIS_MAD_ROLE_H

#include "lib/analysis/mad/transactions.h"

/* One transaction ID can serve several of these at once, as it does for a CM connection's whole life. */
enum ibs_exchange {
    IBS_EXCHANGE_QUERY = 1 << 0,
    IBS_EXCHANGE_TRAP = 1 << 1,
    IBS_EXCHANGE_CONNECT = 1 << 2,
    IBS_EXCHANGE_ACCEPT = 1 << 3,
    IBS_EXCHANGE_DISCONNECT = 1 << 4,
    IBS_EXCHANGE_RESOLVE = 1 << 5,
    IBS_EXCHANGE_NEW_PATH = 1 << 6,
};

/* With neither `opens` nor `answers`, it is a message that needs no answer. */
struct ibs_role {
    uint8_t opens;        /* an enum ibs_exchange, or 0 */
    uint8_t answers;      /* each enum ibs_exchange that it may answer */
    bool answer_optional; /* silence is no fault, unless the sender keeps asking */
    bool only_delays;     /* it says that the answer will come later */
};

/* The topic has its response bit. */
struct ibs_role ibs_role_of(const struct ibs_mad_topic *topic);
/* What an answer most likely answers, where its request was not seen. */
struct ibs_mad_topic ibs_topic_asked(const struct ibs_mad_topic *answer);
/* Whether a healthy fabric gives this error status in the normal course of things. */
bool ibs_status_is_everyday(const struct ibs_mad_topic *request, uint32_t status);

#endif
