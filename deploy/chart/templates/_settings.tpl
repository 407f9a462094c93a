{{/* A container's environment. */}}
{{- define "casewright.env" -}}
{{- $values := .root.Values -}}
{{- range concat (.it.secrets | default list) (.it.secretSettings | default list) | uniq }}
{{ include "casewright.fromSecret" (list . $values.secret .) }}
{{- end }}
{{- range .it.databases }}
{{ include "casewright.database" (dict "role" . "values" $values) }}
{{- end }}
{{- if include "casewright.bySasl" .root }}
{{ include "casewright.fromSecret" (list "CASEWRIGHT_KAFKA_PASSWORD" (print $values.kafka.userPrefix .it.user) "password") }}
{{- end }}
{{- $settings := mergeOverwrite (include "casewright.kafka" . | fromYaml) (include "casewright.own" . | fromYaml) }}
{{- if ne .it.name "setup" }}
  {{- $settings = mergeOverwrite $settings $values.settings }}
{{- end }}
{{- range $name, $value := mergeOverwrite $settings (.it.settings | default dict) }}
- name: {{ $name }}
  {{- /* JSON keeps a large number from becoming 1e+06. Kubernetes reads $$ as $. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | replace "$" "$$" | quote }}
{{- end }}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "casewright.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 | quote }}}
{{- end }}

{{- define "casewright.database" -}}
{{- $server := .values.postgres -}}
{{- $isAdmin := eq .role "admin" -}}
{{- $user := ternary (urlquery $server.admin) (print "casewright_" .role) $isAdmin -}}
{{- $password := printf "%s_PASSWORD" (ternary "POSTGRES" (upper .role) $isAdmin) -}}
{{- $query := print "sslmode=" $server.sslmode -}}
{{- if $server.caSecret -}}
  {{- $query = print $query "&sslrootcert=/etc/casewright/postgres-ca/ca.crt" -}}
{{- else if hasPrefix "verify" $server.sslmode -}}
  {{- fail "Set postgres.caSecret: its certificate cannot be verified without a CA." -}}
{{- end -}}
{{ include "casewright.fromSecret" (list $password .values.secret $password) }}
- name: CASEWRIGHT_{{ upper .role }}_DATABASE_URL
  value: "postgresql://{{ $user }}:$({{ $password }})@{{ required "Set postgres.host." $server.host }}:{{ $server.port }}/{{ urlquery $server.database }}?{{ $query }}"
{{- end }}

{{- define "casewright.bySasl" -}}
{{- if not (has .Values.kafka.login (list "certificate" "none")) }}true{{ end -}}
{{- end }}

{{- define "casewright.kafka" -}}
{{- $kafka := .root.Values.kafka -}}
{{- if and (not $kafka.tls) (or $kafka.caSecret (has $kafka.login (list "PLAIN" "certificate"))) -}}
  {{- fail "Set kafka.tls: kafka.caSecret, and a login by PLAIN or certificate, need it." -}}
{{- end -}}
CASEWRIGHT_KAFKA: {{ join "," $kafka.brokers | required "Set kafka.brokers." | quote }}
CASEWRIGHT_KAFKA_TLS: {{ $kafka.tls }}
{{- if $kafka.caSecret }}
CASEWRIGHT_KAFKA_CA_FILE: /etc/casewright/kafka-ca/ca.crt
{{- end }}
{{- if eq $kafka.login "certificate" }}
CASEWRIGHT_KAFKA_CERT_FILE: /etc/casewright/kafka-user/tls.crt
CASEWRIGHT_KAFKA_KEY_FILE: /etc/casewright/kafka-user/tls.key
{{- else if include "casewright.bySasl" .root }}
CASEWRIGHT_KAFKA_SASL: {{ $kafka.login }}
CASEWRIGHT_KAFKA_USERNAME: {{ print $kafka.userPrefix .it.user | quote }}
{{- end }}
{{- end }}

{{/* The settings that only some components have. */}}
{{- define "casewright.own" -}}
{{- $values := .root.Values -}}
{{- if eq .it.name "setup" }}
CASEWRIGHT_KAFKA_PARTITIONS: {{ $values.kafka.partitions }}
CASEWRIGHT_KAFKA_REPLICAS: {{ $values.kafka.replicas }}
{{- else }}
CASEWRIGHT_HOST: 0.0.0.0
CASEWRIGHT_PORT: 8080
{{- end }}
{{- if and $values.agentPools (has .it.name (list "setup" "orchestrator")) }}
CASEWRIGHT_AGENT_POOLS: "{{ range $agent, $pool := $values.agentPools }}{{ $agent }}={{ $pool }},{{ end }}"
{{- end }}
{{- with .it.s3 }}
CASEWRIGHT_S3_URL: {{ quote .url }}
CASEWRIGHT_S3_BUCKET: {{ required "Set s3.bucket." .bucket | quote }}
CASEWRIGHT_S3_REGION: {{ quote .region }}
{{- if .caSecret }}
CASEWRIGHT_S3_CA_FILE: /etc/casewright/s3-ca/ca.crt
{{- end }}
{{- end }}
{{- with .it.pool }}
CASEWRIGHT_POOL: {{ quote . }}
{{- end }}
{{- if has .it.name (list "orchestrator" "approval") }}
CASEWRIGHT_APPROVAL_URL: {{ required "Set publicUrl." $values.publicUrl | quote }}
{{- end }}
{{- if eq .it.name "approval" }}
CASEWRIGHT_API_URL: http://{{ .root.Release.Name }}-orchestrator:8080
CASEWRIGHT_GATEWAY_URL: http://{{ .root.Release.Name }}-tool-gateway:8080
{{- end }}
{{- end }}
