{{- if .Values.autoscaling.enabled }}
{{- $kafka := .Values.kafka }}
{{- $user := print $kafka.userPrefix "scaler" }}
{{- $login := dict "root" $ "it" (dict "name" "scaler-login") }}
{{- $name := include "casewright.name" $login }}
{{- $mechanisms := dict "SCRAM-SHA-512" "scram_sha512" "SCRAM-SHA-256" "scram_sha256" "PLAIN" "plaintext" }}
# Nothing here is secret, but KEDA reads a login from Secrets.
apiVersion: v1
kind: Secret
metadata:
  {{- include "casewright.metadata" $login | nindent 2 }}
stringData:
  tls: {{ ternary "enable" "disable" $kafka.tls }}
  sasl: {{ get $mechanisms $kafka.login | default "none" }}
  username: {{ quote $user }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "casewright.metadata" $login | nindent 2 }}
spec:
  secretTargetRef:
    - {parameter: tls, name: {{ $name }}, key: tls}
    - {parameter: sasl, name: {{ $name }}, key: sasl}
    {{- with $kafka.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
    {{- if eq $kafka.login "certificate" }}
    - {parameter: cert, name: {{ quote $user }}, key: tls.crt}
    - {parameter: key, name: {{ quote $user }}, key: tls.key}
    {{- else if include "casewright.bySasl" . }}
    - {parameter: username, name: {{ $name }}, key: username}
    - {parameter: password, name: {{ quote $user }}, key: password}
    {{- end }}
{{- range $it := include "casewright.services" . | fromJson }}
{{- $this := dict "root" $ "it" $it }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "casewright.name" $this }}
  minReplicaCount: {{ $it.replicas }}
  maxReplicaCount: {{ min $.Values.autoscaling.maxReplicas $kafka.partitions | max $it.replicas }}
  triggers:
    {{- range $it.reads }}
    - type: kafka
      authenticationRef:
        name: {{ $name }}
      metadata:
        bootstrapServers: {{ join "," $kafka.brokers | quote }}
        consumerGroup: casewright-{{ $it.user }}
        topic: {{ . }}
        lagThreshold: {{ int $.Values.autoscaling.lag | quote }}
        offsetResetPolicy: earliest
    {{- end }}
{{- end }}
{{- end }}
