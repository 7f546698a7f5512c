# Scrapes the ports that the Compose overlay publishes. `prepare` copies it beside the files it names.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: selvage-signer
    scheme: https
    tls_config: {ca_file: signer/tls.crt}
    static_configs:
      - targets: ["127.0.0.1:7800"]
  - job_name: selvage-guard
    static_configs:
      - targets: ["127.0.0.1:7811", "127.0.0.1:7812"]
  - job_name: selvage-audit
    static_configs:
      - targets: ["127.0.0.1:7813"]
