global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: meshsteer
    authorization:
      credentials_file: /run/token/token
    # Every service container answers to this name, so profiles need no targets of their own.
    dns_sd_configs:
      - names: [meshsteer-instances]
        type: A
        port: 8080
        refresh_interval: 5s
