image:
  repository: registry.example.com/casewright
publicUrl: https://desk.example.com

postgres:
  host: postgres.data.svc
  caSecret: postgres-ca

kafka:
  brokers: [kafka.data.svc:9093]
  caSecret: kafka-ca

settings:
  # The network of the ingress controller's pods.
  CASEWRIGHT_TRUSTED_PROXIES: 10.42.0.0/16

services:
  orchestrator:
    settings:
      # Where `casewright import` and other clients reach the gateway.
      CASEWRIGHT_GATEWAY_URL: https://records.example.com
  tool-gateway:
    settings:
      CASEWRIGHT_MAIL_FROM: The Desk <desk@example.com>
    egress:
      # The mail server, and the embedding model's download.
      - ports: [{port: 587}, {port: 443}]

autoscaling:
  enabled: true

networkPolicy:
  clients:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  monitoring:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  postgres: &data
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}
  kafka: *data
