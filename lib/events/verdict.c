/* The verdict's fields. None is on the wire: each is computed from the struct that the header points to. */
#include "lib/events/verdict.h"

#include <string.h>

static const struct ibs_verdict *verdict_in(const struct ibs_header *header)
{
    return (const void *)header->bytes;
}

/* clang-format off */
#define MARKS(X) \
    X(retransmission,      RETRANSMISSION,      "Retransmission") \
    X(retry_after_nak,     RETRY_AFTER_NAK,     "A retry starts here, after a NAK") \
    X(retry_after_rnr,     RETRY_AFTER_RNR,     "A retry starts here, after an RNR NAK") \
    X(retry_after_timeout, RETRY_AFTER_TIMEOUT, "A retry starts here, after a timeout") \
    X(psn_gap,             PSN_GAP,             "PSNs before this one are missing") \
    X(reordered,           REORDERED,           "Arrived after a later packet") \
    X(duplicate,           DUPLICATE,           "The capture's second copy of a packet") \
    X(nak,                 NAK,                 "NAK") \
    X(rnr_nak,             RNR_NAK,             "RNR NAK: the receiver was not ready") \
    X(bad_icrc,            BAD_ICRC,            "Bad ICRC") \
    X(bad_vcrc,            BAD_VCRC,            "Bad VCRC") \
    X(cnp,                 CNP,                 "Congestion notification") \
    X(congested,           CONGESTED,           "Marked by a congested switch") \
    X(consumes_receive,    CONSUMES_RECEIVE,    "Completes a receive") \
    X(truncated,           TRUNCATED,           "Cut by the capture") \
    X(malformed,           MALFORMED,           "Too short for its own headers") \
    X(mad_retry,           MAD_RETRY,           "Repeats a management request") \
    X(notice,              NOTICE,              "First sight of a notice") \
    X(notice_copy,         NOTICE_COPY,         "Copy of a notice already seen")

/* Name, kind, label, when it is present, its value. */
#define NUMBERS(X) \
    X(connection,    NUMBER,   "Connection index",     verdict->connection,   verdict->connection) \
    X(source_qp,     HEX,      "Source QP",            verdict->marks & IBS_MARK_SOURCE_QP_KNOWN, verdict->source_qp) \
    X(acknowledges,  FRAME,    "Acknowledges frame",   verdict->acknowledges, verdict->acknowledges) \
    X(ack_latency_ns, DURATION, "Time since the acknowledged frame", verdict->acknowledges, verdict->latency_ns) \
    X(response_to,   FRAME,    "Response to frame",    answers(verdict),      verdict->request) \
    X(response_time_ns, DURATION, "Time since the request", answers(verdict), verdict->latency_ns) \
    X(retry_of,      FRAME,    "Repeats frame",        verdict->request && !answers(verdict), verdict->request) \
    X(skipped_psns,  NUMBER,   "Missing PSNs",         verdict->marks & IBS_MARK_PSN_GAP,  verdict->skipped_psns) \
    X(computed_icrc, HEX,      "Computed ICRC",        verdict->marks & IBS_MARK_BAD_ICRC, verdict->computed_icrc) \
    X(reassembled_length, NUMBER, "Length of the reassembled MAD", verdict->reassembled_size, verdict->reassembled_size)
/* clang-format on */

static bool answers(const struct ibs_verdict *verdict)
{
    return verdict->request && !(verdict->marks & IBS_MARK_MAD_RETRY);
}

#define READER(field, kind, label, condition, expression) \
    static bool read_##field(const struct ibs_header *header, struct ibs_value *value) \
    { \
        const struct ibs_verdict *verdict = verdict_in(header); \
        value->number = (uint64_t)(expression); \
        return (condition) != 0; \
    }
#define MARK_READER(field, MARK, label) READER(field, MARK, label, verdict->marks &IBS_MARK_##MARK, 1)

NUMBERS(READER)
MARKS(MARK_READER)

static bool read_findings(const struct ibs_header *header, struct ibs_value *value)
{
    const struct ibs_finding_set *findings = &verdict_in(header)->findings;
    *value = (struct ibs_value){findings->words[0], (const uint8_t *)findings->words, sizeof findings->words};
    return !ibs_finding_set_is_empty(findings);
}

static bool read_violation(const struct ibs_header *header, struct ibs_value *value)
{
    const char *violation = verdict_in(header)->violation;
    value->bytes = (const uint8_t *)violation;
    value->size = violation ? (uint32_t)strlen(violation) : 0;
    return violation != NULL;
}

#define FINDING_NAME(KIND, key, ...) {(uint64_t)(IBS_FINDING_##KIND < 32) << IBS_FINDING_##KIND % 32, #key},
static const struct ibs_name finding_names[] = {IBS_FINDING_TABLE(FINDING_NAME){0, NULL}};

#define NUMBER_ROW(field, kind, label, ...) \
    IBS_DERIVED_ROW(verdict, field, IBS_NOWHERE, kind, label, .compute = read_##field)
#define MARK_ROW(field, BIT, label) NUMBER_ROW(field, MARK, label, 0)

/* clang-format off */
static const struct ibs_field fields[] = {
    NUMBERS(NUMBER_ROW)
    MARKS(MARK_ROW)
    IBS_DERIVED_ROW(verdict, violation, IBS_NOWHERE, TEXT, "How it breaks the protocol", .compute = read_violation)
    IBS_DERIVED_ROW(verdict, findings, IBS_NOWHERE, FLAGS, "Findings that it is evidence of", .compute = read_findings,
                    .names = finding_names, .traits = IBS_TRAIT_FLAG_SET)
};
/* clang-format on */

const struct ibs_layout ibs_verdict_layout = {"analysis", "Analysis", 0, fields, IBS_COUNT(fields)};

struct ibs_header ibs_verdict_header(const struct ibs_verdict *verdict)
{
    return (struct ibs_header){.layout = &ibs_verdict_layout, .bytes = (const uint8_t *)verdict};
}

void ibs_verdict_revise(struct ibs_verdict *verdict, const struct ibs_revision *revision)
{
    verdict->open_questions &= ~(uint32_t)revision->question;
    if (verdict->marks & revision->marks_cleared)
        verdict->marks = (verdict->marks & ~revision->marks_cleared) | revision->marks_set;
    if (revision->finding != IBS_FINDING_KINDS)
        ibs_finding_set_add(&verdict->findings, revision->finding);
}
