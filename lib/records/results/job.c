/* The columns of a job. */
#include "lib/analysis/job/job.h"
#include "lib/records/results.h"

IBS_READER(read_finding_key, struct ibs_finding_type *const, *it &&ibs_cell_set_text(cell, (*it)->key))
IBS_WORDS_READER(read_options, ibs_append_job_qp_options)
IBS_WORDS_READER(read_filter, ibs_append_job_qp_filter)
IBS_TEXT_READER(read_meaning, struct ibs_job_error, ibs_status_of(it->status)->meaning)

/* A capture tells which QP it was where just one fits. */
static bool read_qpn(const void *member, struct ibs_cell *cell)
{
    const struct ibs_job_error *error = member;
    const struct ibs_job_qp *qp = error->qps && error->qps->len == 1 && error->finding ? error->qps->pdata[0] : NULL;
    return ibs_cell_set_signed(cell, qp && error->near.qpn < 0 ? qp->near.qpn : error->near.qpn);
}

/* clang-format off */
#define NONZERO .traits = IBS_COLUMN_NONZERO

#define QP(member) IBS_MEMBER(struct ibs_job_qp, member)
static const struct ibs_column qp_columns[] = {
    {"rank",             IBS_UNIT_IDENTIFIER, QP(near.rank)},
    {"host",             IBS_UNIT_TEXT,       QP(near.host)},
    {"address",          IBS_UNIT_TEXT,       QP(near.address)},
    {"qpn",              IBS_UNIT_IDENTIFIER, QP(near.qpn)},
    {"peer_rank",        IBS_UNIT_IDENTIFIER, QP(far.rank)},
    {"peer_host",        IBS_UNIT_TEXT,       QP(far.host)},
    {"peer_address",     IBS_UNIT_TEXT,       QP(far.address)},
    {"peer_qpn",         IBS_UNIT_IDENTIFIER, QP(far.qpn)},
    {"finding",          IBS_UNIT_TEXT,       QP(finding), read_finding_key},
    {"file",             IBS_UNIT_TEXT,       QP(file)},
    {"frame",            IBS_UNIT_IDENTIFIER, QP(frame)},
    {"dump_options",     IBS_UNIT_TEXT,       .read = read_options},
    {"wireshark_filter", IBS_UNIT_TEXT,       .read = read_filter},
    {0},
};

#define ERROR(member) IBS_MEMBER(struct ibs_job_error, member)
static const struct ibs_column place_columns[] = {
    {"file",   IBS_UNIT_TEXT,       ERROR(file)},
    {"line",   IBS_UNIT_IDENTIFIER, ERROR(line)},
    {"time",   IBS_UNIT_TIME,       ERROR(time_ns), NONZERO},
    {"rank",   IBS_UNIT_IDENTIFIER, ERROR(near.rank)},
    {"host",   IBS_UNIT_TEXT,       ERROR(near.host)},
    {"device", IBS_UNIT_TEXT,       ERROR(near.device)},
    {0},
};

static const struct ibs_column error_columns[] = {
    {"",             IBS_UNIT_GROUP,      .members = place_columns},
    {"status",       IBS_UNIT_IDENTIFIER, ERROR(status)},
    {"vendor_error", IBS_UNIT_IDENTIFIER, ERROR(vendor_error)},
    {"meaning",      IBS_UNIT_TEXT,       .read = read_meaning},
    {"address",      IBS_UNIT_TEXT,       ERROR(address)},
    {"qpn",          IBS_UNIT_IDENTIFIER, .read = read_qpn},
    {"peer_host",    IBS_UNIT_TEXT,       ERROR(far.host)},
    {"peer_socket",  IBS_UNIT_TEXT,       ERROR(far.socket)},
    {"peer_address", IBS_UNIT_TEXT,       ERROR(peer_address)},
    {"peer_qpn",     IBS_UNIT_IDENTIFIER, ERROR(far.qpn)},
    {"follows_peer", IBS_UNIT_BOOLEAN,    ERROR(follows_peer)},
    {"finding",      IBS_UNIT_TEXT,       ERROR(finding), read_finding_key},
    {"qps",          IBS_UNIT_LIST,       ERROR(qps), .members = qp_columns},
    {0},
};

static const struct ibs_column event_columns[] = {
    {"",     IBS_UNIT_GROUP, .members = place_columns},
    {"text", IBS_UNIT_TEXT,  ERROR(text)},
    {0},
};

#define END(member) IBS_MEMBER(struct ibs_job_end, member)
static const struct ibs_column port_columns[] = {
    {"address", IBS_UNIT_TEXT, END(address)},
    {"host",    IBS_UNIT_TEXT, END(host)},
    {"device",  IBS_UNIT_TEXT, END(device)},
    {0},
};

#define SUSPECT(member) IBS_MEMBER(struct ibs_job_suspect, member)
static const struct ibs_column suspect_columns[] = {
    {"",          IBS_UNIT_GROUP,   SUSPECT(end), .members = port_columns},
    {"socket",    IBS_UNIT_TEXT,    SUSPECT(end.socket)},
    {"errors",    IBS_UNIT_COUNT,   SUSPECT(errors)},
    {"partners",  IBS_UNIT_COUNT,   SUSPECT(partners)},
    {"own_fault", IBS_UNIT_BOOLEAN, SUSPECT(has_own_fault)},
    {0},
};

#define CONNECTION(member) IBS_MEMBER(struct ibs_job_connection, member)
static const struct ibs_column connection_columns[] = {
    {"rank",      IBS_UNIT_IDENTIFIER, CONNECTION(end.rank)},
    {"",          IBS_UNIT_GROUP,      CONNECTION(end), .members = port_columns},
    {"qpn",       IBS_UNIT_IDENTIFIER, CONNECTION(end.qpn)},
    {"peer_rank", IBS_UNIT_IDENTIFIER, CONNECTION(peer_rank)},
    {0},
};

#define CHANGE(member) IBS_MEMBER(struct ibs_job_link_change, member)
static const struct ibs_column change_columns[] = {
    {"time",    IBS_UNIT_TIME,  CHANGE(time_ns)},
    {"",        IBS_UNIT_GROUP, CHANGE(end), .members = port_columns},
    {"kind",    IBS_UNIT_TEXT,  CHANGE(kind)},
    {"message", IBS_UNIT_TEXT,  CHANGE(message)},
    {0},
};

#define JOB(member) IBS_MEMBER(struct ibs_job, member)
const struct ibs_column ibs_job_columns[] = {
    {"errors",              IBS_UNIT_LIST,  JOB(errors), .members = error_columns},
    {"errors_omitted",      IBS_UNIT_COUNT, JOB(errors_omitted)},
    {"flushes",             IBS_UNIT_COUNT, JOB(flushes)},
    {"events",              IBS_UNIT_LIST,  JOB(events), .members = event_columns},
    {"suspects",            IBS_UNIT_LIST,  JOB(suspects), .members = suspect_columns},
    {"link_changes",        IBS_UNIT_LIST,  JOB(link_changes), .members = change_columns},
    {"connections",         IBS_UNIT_LIST,  JOB(connections), .members = connection_columns},
    {"connections_omitted", IBS_UNIT_COUNT, JOB(connections_omitted)},
    {"qps",                 IBS_UNIT_LIST,  JOB(qps), .members = qp_columns},
    {0},
};
/* clang-format on */
