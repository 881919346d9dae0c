# Alertmanager for a fleet with one `ibscope watch --label subnet=NAME --sink alertmanager:URL` in each subnet.
route:
  receiver: tickets
  group_by: [subnet, alertname]
  group_wait: 30s
  routes:
    - matchers: [severity = info]
      receiver: nobody
    - matchers: [severity = critical]
      receiver: pager
      group_wait: 0s

inhibit_rules:
  # A storm says all that its single traps do.
  - source_matchers: [alertname = trap_storm]
    target_matchers: [alertname = trap]
    equal: [subnet, instance, source]

receivers:
  - name: nobody
  - name: tickets
    webhook_configs:
      - url: https://tickets.example.org/alertmanager
  - name: pager
    webhook_configs:
      - url: https://pager.example.org/alertmanager
