#include "lib/logs/job_patterns.h"

#include <glib.h>

/* No group takes more than 64 bytes, or any but printable ASCII. */
#define NAME_BYTE "[A-Za-z0-9_.-]" /* GLib's \w takes Latin-1 too */
#define NAME(group) "(?<" #group ">" NAME_BYTE "{1,64}+)"
#define NUMBER(group) "(?<" #group ">0x[[:xdigit:]]{1,8}+|\\d{1,10}+)"
#define ADDRESS(group) "(?<" #group ">[[:xdigit:]]{0,4}[:.][[:xdigit:]:.]{0,44}[[:xdigit:]:])"
/* A part that some versions have, anywhere in the rest of the line. */
#define MAYBE(part) "(?=(?:.*?" part ")?)"

#define UCX_PEER \
    MAYBE("\\[rqpn " NUMBER(peer_qpn)) MAYBE("[dr]lid[= ]" NUMBER(peer_lid)) MAYBE("dgid[= ]" ADDRESS(peer_gid))
/* Events that tell of no trouble are left out. A `fault` is one of the port or of the whole adapter. */
#define EVENT \
    "(?<text>(?<fault>port error|local catastrophic error)|port active|GID table change|CQ error|" \
    "[a-z ]{0,24}work queue (?:catastrophic )?error)"

const char ibs_job_prefix[] = "(?|(?<!" NAME_BYTE ")" NAME(host) ":" NUMBER(pid) ":\\d++ \\[" NUMBER(
    unit) "\\] (?:\\S++ ){0,3}?NCCL [A-Z]++ "
          "|\\[" NAME(host) ":" NUMBER(pid) " *+:" NAME(unit) "(?::\\d++)? *\\] ++\\S+:\\d++ )";

const char ibs_job_time[] = "\\[(\\d{9,10}\\.\\d{6})\\]|(\\d{4}-\\d\\d-\\d\\d[ "
                            "T]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?(?:Z|[+-]\\d\\d:?\\d\\d)?)";

/* clang-format off */
const struct ibs_job_pattern ibs_job_patterns[] = {
    /* NCCL */
    {IBS_JOB_ERROR, .needle = "Got completion ",
     .expression = "Got completion (?:from peer (?:" ADDRESS(socket) "(?:%[\\w.-]+)?<" NUMBER(port) ">|\\S*) )?"
     "with (?:error |status=(?:\\w+\\()?)(?<status>[1-9]\\d?)[ ,)]"
     MAYBE("vendor.err[ =]" NUMBER(vendor)) MAYBE("localGid ?" ADDRESS(address))
     MAYBE("remoteGids? ?" ADDRESS(peer_gid)) MAYBE(" hca " NAME(device)) MAYBE(" qp_num=" NUMBER(qpn))},
    {IBS_JOB_ERROR_AHEAD, .needle = "Got CQE ", .expression = "Got CQE with error .{0,200}?qp_num=" NUMBER(qpn)},
    {IBS_JOB_ERROR, .needle = "_qp failed", .expression = "Call to ibv_modify_qp failed" MAYBE("on dev " NAME(device))
     MAYBE("local GID " ADDRESS(address)) MAYBE("remote GID " ADDRESS(peer_gid))},
    {IBS_JOB_EVENT, .needle = "NET/IB", .expression = "NET/IB ?: (?:" NAME(device) ":\\d+ )?(?:(?:Got |async )[^:]{1,60}: )?" EVENT},
    {IBS_JOB_DEVICE, .needle = "IB : Using ", .expression = "\\[" NUMBER(index) "\\] ?" NAME(device) ":\\d+/", .repeats = true},
    {IBS_JOB_SOCKET, .needle = ": Using ", .expression = "(?:Bootstrap ?: Using|; OOB) [\\w.-]+:" ADDRESS(socket) "[<%]"},
    {IBS_JOB_RANK, .needle = " nranks ", .expression = "comm \\w+ rank " NUMBER(rank) " nranks " NUMBER(ranks)},
    {IBS_JOB_CHANNEL, .needle = "[send] via NET/IB", .expression = " : " NUMBER(rank) "\\[\\w+\\] -> " NUMBER(peer_rank) "\\[\\w+\\] \\[send\\]"},
    {IBS_JOB_CONNECTION, .needle = " mtu ", .expression = "Dev " NUMBER(index) " Port \\d+ qp(?:n|_num) " NUMBER(qpn) " mtu "
     MAYBE(" LID " NUMBER(address)) MAYBE(" GID \\d+ \\((?<halves>[[:xdigit:]]{1,16}/[[:xdigit:]]{1,16})\\)")},

    /* UCX */
    {IBS_JOB_ERROR, .needle = "(synd 0x", .expression = " on " NAME(device) ":\\d+(?:/\\w+| QP " NUMBER(qpn) " [^(]{1,80})? \\(synd "
     NUMBER(syndrome) " vend " NUMBER(vendor)},
    {IBS_JOB_ERROR, .needle = "completion with error: ", .expression = "(?:[Ss]end|[Rr]eceive) completion with error: (?<wording>[A-Za-z ]{0,60}[a-z])"
     MAYBE("qpn " NUMBER(qpn)) MAYBE("vendor_err " NUMBER(vendor))},
    {IBS_JOB_ERROR_DETAILS, .needle = " wqe[", .expression = "[A-Z] QP " NUMBER(qpn) " wqe\\[" UCX_PEER},
    {IBS_JOB_ERROR_DETAILS, .needle = " [rqpn ", .expression = "^ *(?:UCX +[A-Z]+ +)?(?=\\[rqpn )" UCX_PEER},
    {IBS_JOB_ERROR, .needle = "unhandled timeout", .expression = "UD endpoint .{0,200}?: unhandled (?<wording>timeout error)"},
    {IBS_JOB_EVENT, .needle = "IB Async event", .expression = "IB Async event on " NAME(device) ": " EVENT},
    {0},
};
/* clang-format on */
G_STATIC_ASSERT(G_N_ELEMENTS(ibs_job_patterns) <= 32); /* a set of them is one word */
