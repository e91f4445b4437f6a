# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a lasting partition alerts once for two replicas, and ends with its network
    interval: 30s
    input_series:
      - {series: 'meshsteer_network_parts{network="split",instance="a"}', values: 1 2x5 stale}
      - {series: 'meshsteer_network_parts{network="split",instance="b"}', values: 1 2x5 stale}
      - {series: 'meshsteer_network_parts{network="blip",instance="a"}', values: 1 1 1 2 2 1x5}
    alert_rule_test:
      - {alertname: NetworkPartitioned, eval_time: 1m}
      - alertname: NetworkPartitioned
        eval_time: 2m
        exp_alerts:
          - exp_labels: {network: split, severity: critical}
            exp_annotations: {summary: split is in 2 parts.}
      - {alertname: NetworkPartitioned, eval_time: 4m}

  - name: a lost gateway
    interval: 30s
    input_series:
      - {series: 'meshsteer_network_lost_gateways{network="cut"}', values: 0 1x4}
      - {series: 'meshsteer_network_lost_gateways{network="well"}', values: 0x5}
    alert_rule_test:
      - {alertname: GatewayLost, eval_time: 30s}
      - alertname: GatewayLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {network: cut, severity: critical}
            exp_annotations: {summary: cut has lost 1 of its gateways.}

  - name: silent nodes keep alerting as they go from stale to lost
    interval: 30s
    input_series:
      - {series: 'meshsteer_network_stale_nodes{network="quiet"}', values: 0 2 2 0 0 0}
      - {series: 'meshsteer_network_lost_nodes{network="quiet"}', values: 0 0 0 2 2 0}
    alert_rule_test:
      - {alertname: NodesSilent, eval_time: 1m}
      - alertname: NodesSilent
        eval_time: 2m
        exp_alerts:
          - exp_labels: {network: quiet, severity: warning}
            exp_annotations: {summary: quiet hears nothing from 2 of its nodes.}
      - {alertname: NodesSilent, eval_time: 2m30s}

  - name: an old plan is stale only where reports are expected
    interval: 30s
    input_series:
      - {series: 'meshsteer_network_plan_age_seconds{network="moving"}', values: 0+30x4}
      - {series: 'meshsteer_network_expects_reports{network="moving"}', values: 1x4}
      - {series: 'meshsteer_network_plan_age_seconds{network="fixed"}', values: 0+30x4}
      - {series: 'meshsteer_network_expects_reports{network="fixed"}', values: 0x4}
    alert_rule_test:
      - {alertname: PlanStale, eval_time: 1m}
      - alertname: PlanStale
        eval_time: 1m30s
        exp_alerts:
          - exp_labels: {network: moving, severity: warning}
            exp_annotations: {summary: The plan of moving is 1m 30s old.}

  - name: flapping is judged against the number of links
    interval: 1m
    input_series:
      - {series: 'meshsteer_network_churn_total{network="small",kind="links_removed"}', values: 0+70x15}
      - {series: 'meshsteer_network_links{network="small"}', values: 10x15}
      - {series: 'meshsteer_network_churn_total{network="large",kind="links_removed"}', values: 0+70x15}
      - {series: 'meshsteer_network_churn_total{network="large",kind="handovers"}', values: 0+900x15}
      - {series: 'meshsteer_network_links{network="large"}', values: 100x15}
    alert_rule_test:
      - {alertname: LinksFlapping, eval_time: 5m}
      - alertname: LinksFlapping
        eval_time: 12m
        exp_alerts:
          - exp_labels: {network: small, severity: warning}
            exp_annotations: {summary: small replaces each link 7.0 times a minute.}

  - name: a fallback alerts for a while
    interval: 1m
    input_series:
      - {series: 'meshsteer_fallbacks_total{instance="a"}', values: 0 0 1x10}
    alert_rule_test:
      - {alertname: PlannerFallingBack, eval_time: 1m}
      - alertname: PlannerFallingBack
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: a makes plans by another method than the one asked for.}
      - {alertname: PlannerFallingBack, eval_time: 10m}

  - name: a service that stops answering, then leaves discovery
    interval: 1m
    input_series:
      - {series: 'up{job="meshsteer",instance="a"}', values: 1 0 0 stale}
    alert_rule_test:
      - {alertname: ServiceDown, eval_time: 1m}
      - alertname: ServiceDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {job: meshsteer, instance: a, severity: critical}
            exp_annotations: {summary: a cannot be scraped.}
      - alertname: ServiceDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: meshsteer, severity: critical}
            exp_annotations: {summary: An instance cannot be scraped.}

  - name: one of two replicas leaves discovery, and returns at another address
    interval: 15s
    input_series:
      - {series: 'up{job="meshsteer",instance="a"}', values: 1x140}
      - {series: 'up{job="meshsteer",instance="b"}', values: _x4 1x11 stale}
      - {series: 'up{job="meshsteer",instance="c"}', values: _x124 1x16}
    alert_rule_test:
      - {alertname: ServiceDown, eval_time: 4m30s}
      - alertname: ServiceDown
        eval_time: 5m
        exp_alerts: &one-is-missing
          - exp_labels: {job: meshsteer, severity: critical}
            exp_annotations: {summary: An instance cannot be scraped.}
      - {alertname: ServiceDown, eval_time: 30m, exp_alerts: *one-is-missing}
      - {alertname: ServiceDown, eval_time: 31m}

  - name: a restart of everything, which ends no series, at new addresses
    interval: 15s
    input_series:
      - {series: 'up{job="meshsteer",instance="a"}', values: 1x11}
      - {series: 'up{job="meshsteer",instance="b"}', values: _x12 1x60}
    alert_rule_test:
      - {alertname: ServiceDown, eval_time: 15m}

  - name: a lost database
    interval: 30s
    input_series:
      - {series: 'meshsteer_store_up{instance="a"}', values: 1 0 0 1}
    alert_rule_test:
      - alertname: StoreDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: a cannot use its database.}
      - {alertname: StoreDown, eval_time: 1m30s}

  - name: a damaged record, until its network is deleted
    interval: 30s
    input_series:
      - {series: 'meshsteer_network_damaged{network="n",instance="a"}', values: 1 1 stale}
    alert_rule_test:
      - alertname: NetworkDamaged
        eval_time: 30s
        exp_alerts:
          - exp_labels: {network: "n", severity: critical}
            exp_annotations: {summary: The stored record of n cannot be read.}
      - {alertname: NetworkDamaged, eval_time: 1m30s}
