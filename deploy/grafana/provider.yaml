apiVersion: 1
providers:
  - { name: Emberline, type: file, options: { path: /etc/grafana/boards } }
