# `watch` sends the fabric's alerts to Alertmanager itself. These are about `watch`, which cannot report its own silence.
groups:
  - name: ibscope
    rules:
      - alert: ibscope_down
        expr: up{job="ibscope"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "ibscope watch on {{ $labels.instance }} does not answer, so its subnet is unwatched."
      - alert: ibscope_not_subscribed
        expr: ibscope_subscribed == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "ibscope watch on {{ $labels.instance }} has no subscription. Check its port and the subnet manager."
      - alert: ibscope_sink_failing
        expr: >-
          increase(ibscope_sink_undelivered_total[15m]) > 0
          or (ibscope_sink_waiting > 0 and increase(ibscope_sink_failures_total[5m]) > 0)
        for: 2m
        labels: {severity: error}
        annotations:
          summary: "Sink {{ $labels.sink }} on {{ $labels.instance }} does not get its alerts. Its journal has them."
      - alert: ibscope_rules_broken
        expr: ibscope_rules_last_reload_successful == 0 or increase(ibscope_rule_errors_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A rule on {{ $labels.instance }} has an error. Its journal names the file and the line."
