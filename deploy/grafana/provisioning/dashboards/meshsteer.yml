apiVersion: 1
providers:
  - name: meshsteer
    type: file
    options:
      path: /etc/grafana/dashboards
