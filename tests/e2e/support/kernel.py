"""Holds the rows of `stats` against what the kernel and the tools counted while a RoCE sample was recorded."""
COUNTS = {"packets": "packets", "messages": "messages", "retry_rounds": "retry_rounds",
          "retransmitted_request_packets": "retransmitted_packets", "timeouts": "retries_after_timeout"}
NAKS = {"sequence_naks_sent": "sequence", "rnr_naks_sent": "rnr", "access_error_naks_sent": "remote_access"}


def assert_rows_agree(qps, truth):
    for pair in truth["qp_pairs"]:
        for side, other in ("ab", "ba"):
            want = pair[side]
            rows = [row for row in qps
                    if (row["address"], row["peer_qpn"]) == (truth["hosts"][side], pair[other]["qpn"])]
            assert len(rows) == (want.get("packets") != 0)
            for row in rows:
                assert row["qpn"] == (None if pair["transport"] == "uc" else want["qpn"])
                assert (row["transport"], row["missed_by_capture"], row["protocol_violations"]) == (
                    pair["transport"], 0, 0)
                assert row["failed_messages"] == want.get("failed_messages", {})
                assert {key: row[ours] for key, ours in COUNTS.items() if key in want} == {
                    key: want[key] for key in COUNTS if key in want}
                assert {key: row["naks_sent"][ours] for key, ours in NAKS.items() if key in want} == {
                    key: want[key] for key in NAKS if key in want}
