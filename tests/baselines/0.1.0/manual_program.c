#include <inttypes.h>
#include <stdio.h>

#include <ibscope/ibscope.h>

int main(int argc, char **argv)
{
    struct ibs_capture *capture = ibs_capture_open(argc > 1 ? argv[1] : "-", 0);
    struct ibs_record *record;
    uint64_t number;

    while ((record = ibs_capture_next_packet(capture)))
        if (ibs_record_number(record, "aeth.nak_code", &number))
            printf("frame %s: NAK %" PRIu64 " for PSN %s\n", ibs_record_text(record, "frame"), number,
                   ibs_record_text(record, "bth.psn"));

    for (size_t i = 0; (record = ibs_capture_qp(capture, i)); i++)
        if (ibs_record_number(record, "retransmitted_packets", &number) && number > 0)
            printf("%s resent %" PRIu64 " packets\n", ibs_record_text(record, "address"), number);

    for (size_t i = 0; (record = ibs_capture_finding(capture, i)); i++)
        printf("%s: %s\n", ibs_record_text(record, "severity"), ibs_record_text(record, "kind"));

    bool failed = ibs_capture_status(capture) != IBS_STATUS_OK;
    if (failed)
        fprintf(stderr, "%s\n", ibs_capture_message(capture));
    ibs_capture_close(capture);
    return failed;
}
