# docs/deployment.md has the steps, and example-values.yaml what you must fill in.
#
# The chart has no Ingress. Route yours to port 8080 of the Services casewright-orchestrator,
# casewright-approval and casewright-tool-gateway, without /metrics.
#
# Pods are written for the `restricted` Pod Security Standard, with a read-only file system. Each
# service gets only its own keys, database role and Kafka user.
#
# Run `keys create` and `backup` from a machine of your own, with CASEWRIGHT_ADMIN_DATABASE_URL and
# CASEWRIGHT_KEY_LEDGER. After changing a Secret, restart the Deployments.
#
# The chart is checked by `helm lint` and against the strict schemas of Kubernetes 1.30, which do
# not cover KEDA's ScaledObject and TriggerAuthentication. It has never run on a cluster.

image:
  # Where you pushed the build of deploy/Dockerfile. No public registry has it.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

# A Secret with the lines of `casewright secrets`, and CASEWRIGHT_SMTP_URL. A container is given
# only the entries that it needs. Passwords go into URLs, so they must be URL-encoded.
secret: casewright

# Where browsers reach the console. Letters' upload links begin with it.
publicUrl: ""

postgres:
  host: ""
  port: 5432
  database: casewright
  # Its password is the Secret's POSTGRES_PASSWORD. Only the setup job has it.
  admin: postgres
  sslmode: verify-full
  # A Secret with ca.crt.
  caSecret: ""

kafka:
  # As host:port.
  brokers: []
  # The ports that the brokers advertise, if not only those above. The network policies open them.
  advertisedPorts: []
  tls: true
  # A Secret with ca.crt. Without it, the system's CAs are trusted.
  caSecret: ""
  # SCRAM-SHA-512, SCRAM-SHA-256, PLAIN, certificate or none.
  login: SCRAM-SHA-512
  # Each user, such as casewright-approval, has a Secret of its own name, with `password`, or for
  # `certificate` with tls.crt and tls.key.
  userPrefix: casewright-
  partitions: 12
  replicas: 3

# With a URL, the gateway keeps new files in this bucket and not in PostgreSQL. The Secret must then
# have CASEWRIGHT_S3_ACCESS_KEY_ID and CASEWRIGHT_S3_SECRET_ACCESS_KEY.
s3:
  url: ""
  bucket: ""
  region: us-east-1
  # A Secret with ca.crt. Without it, the public CAs are trusted.
  caSecret: ""

# For all four services, by the names in docs/settings.md.
settings: {}

# AGENT: POOL. Each pool gets its own workers, configured as services.agent-worker.
agentPools: {}

# Each service also takes:
#   settings: {CASEWRIGHT_NAME: value}
#   secretSettings: [NAME]   further entries of the Secret, for this service alone
#   egress: []               NetworkPolicy rules for what else it must reach
#   serviceAccountName, podAnnotations, volumes, volumeMounts, nodeSelector, tolerations
services:
  orchestrator:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 384Mi}
      limits: {memory: 1Gi}
  agent-worker:
    replicas: 2
    resources:
      requests: {cpu: 250m, memory: 384Mi}
      limits: {memory: 1Gi}
  tool-gateway:
    replicas: 2
    # Each reader may take CASEWRIGHT_FILE_MEMORY_MB. Raise the limit with their number.
    settings:
      CASEWRIGHT_FILE_READERS: 1
    resources:
      requests: {cpu: 500m, memory: 1536Mi}
      limits: {memory: 4Gi}
  approval:
    replicas: 2
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}

# The job that migrates the schemas and creates the topics, before each install and upgrade.
setup:
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {memory: 1Gi}

# Scales each service by the lag of the topics that it reads. Needs KEDA, and the Kafka user
# `scaler`. A service's `replicas` is then its least number.
autoscaling:
  enabled: false
  # The records of one topic that may wait for each replica.
  lag: 500
  # No more than kafka.partitions are used. PostgreSQL must allow 36 connections for each, which is
  # 216 for 6.
  maxReplicas: 6

# The policies allow DNS, Kafka, PostgreSQL, the bucket and the console's calls. Add the rest to each
# service's `egress`: the mail server, models, your tools, web hooks, OpenID Connect and traces. The
# gateway also downloads its embedding model at each start, unless CASEWRIGHT_EMBEDDING_MODEL names
# a mounted folder. Each list here holds NetworkPolicy peers.
networkPolicy:
  enabled: true
  # Who may call the services: your ingress controller. Empty is nobody.
  clients: []
  # Who may scrape /metrics, which shares its port with the API. Empty is nobody.
  monitoring: []
  # Where the servers are. Empty is any address, on that server's port only.
  postgres: []
  kafka: []
  s3: []
  dns: []
  # Rules for all four services, such as the way to a collector of traces.
  egress: []
