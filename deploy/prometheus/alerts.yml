# Every replica reports every network, so network rules take the greatest over instances.
groups:
  - name: networks
    rules:
      - alert: NetworkPartitioned
        expr: max by (network) (meshsteer_network_parts) > 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.network }} is in {{ $value }} parts."

      - alert: GatewayLost
        expr: max by (network) (meshsteer_network_lost_gateways) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.network }} has lost {{ $value }} of its gateways."

      - alert: NodesSilent
        expr: max by (network) (meshsteer_network_stale_nodes + meshsteer_network_lost_nodes) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.network }} hears nothing from {{ $value }} of its nodes."

      - alert: PlanStale
        expr: max by (network) (meshsteer_network_plan_age_seconds and meshsteer_network_expects_reports == 1) > 60
        labels: {severity: warning}
        annotations:
          summary: "The plan of {{ $labels.network }} is {{ $value | humanizeDuration }} old."

      - alert: LinksFlapping
        expr: >
          60 * max by (network) (rate(meshsteer_network_churn_total{kind="links_removed"}[5m]))
          / max by (network) (meshsteer_network_links > 0) > 6
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.network }} replaces each link {{ $value | printf "%.1f" }} times a minute.'

      - alert: NetworkDamaged
        expr: max by (network) (meshsteer_network_damaged) > 0
        labels: {severity: critical}
        annotations:
          summary: "The stored record of {{ $labels.network }} cannot be read."

  - name: service
    rules:
      - alert: PlannerFallingBack
        expr: rate(meshsteer_fallbacks_total[5m]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} makes plans by another method than the one asked for."

      # Discovery drops a stopped container, so `up` does not stay at 0: compare with the most that there were in a day.
      # Instances are counted, since one that returns may have a new address. It then counts twice, for under a minute.
      - alert: ServiceDown
        expr: >
          up{job="meshsteer"} == 0
          or absent(up{job="meshsteer"})
          or count by (job) (up{job="meshsteer"}) < max_over_time(
            min_over_time(count by (job) (last_over_time(up{job="meshsteer"}[30s]))[1m:15s])[1d:1m]
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ or $labels.instance "An instance" }} cannot be scraped.'

      - alert: StoreDown
        expr: meshsteer_store_up == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its database."
