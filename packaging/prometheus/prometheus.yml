# Prometheus for a fleet with one `ibscope watch --metrics 0.0.0.0:9315` in each subnet.
global:
  scrape_interval: 30s

rule_files:
  - ibscope-rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  - job_name: ibscope
    static_configs:
      - targets: [mgmt.hall-a.example.org:9315]
        labels: {subnet: hall-a}
      - targets: [mgmt.hall-b.example.org:9315]
        labels: {subnet: hall-b}
