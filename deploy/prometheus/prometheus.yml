global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: emberline
    authorization:
      credentials_file: /run/emberline/token
    static_configs:
      - targets: [emberline:4701]
