{{- $policy := .Values.networkPolicy }}
{{- $all := include "casewright.components" . | fromJson }}
{{- $kafkaPorts := list }}
{{- range .Values.kafka.brokers }}
  {{- $kafkaPorts = append $kafkaPorts (dict "port" (splitList ":" . | last | int)) | uniq }}
{{- end }}
{{- range .Values.kafka.advertisedPorts }}
  {{- $kafkaPorts = append $kafkaPorts (dict "port" (int .)) | uniq }}
{{- end }}
{{- range $it := ternary $all dict $policy.enabled }}
{{- $this := dict "root" $ "it" $it }}
{{- $isSetup := eq $it.name "setup" }}
{{- $callers := concat (ternary list $policy.monitoring $isSetup) (empty $it.hasClients | ternary list $policy.clients) }}
{{- range $other := $all }}
  {{- if has $it.name ($other.calls | default list) }}
    {{- $labels := include "casewright.selector" (dict "root" $ "it" $other) | fromYaml }}
    {{- $callers = append $callers (dict "podSelector" (dict "matchLabels" $labels)) }}
  {{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
  {{- if $isSetup }}
  annotations:
    # The job runs before anything else of the release exists.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
  {{- end }}
spec:
  podSelector:
    matchLabels:
      {{- include "casewright.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everybody. */}}
  {{- with $callers }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: 8080}]
  {{- end }}
  egress:
    - to: {{ toJson $policy.dns }}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: {{ toJson $policy.kafka }}
      ports: {{ toJson $kafkaPorts }}
    {{- if $it.databases }}
    - to: {{ toJson $policy.postgres }}
      ports: [{port: {{ $.Values.postgres.port }}}]
    {{- end }}
    {{- with $it.s3 }}
    {{- $named := regexFind ":[0-9]+$" (urlParse .url).host | trimPrefix ":" }}
    - to: {{ toJson $policy.s3 }}
      ports: [{port: {{ $named | default (hasPrefix "https" .url | ternary 443 80) }}}]
    {{- end }}
    {{- range $it.calls }}
    - to:
        - podSelector:
            matchLabels:
              {{- include "casewright.selector" (dict "root" $ "it" (get $all .)) | nindent 14 }}
      ports: [{port: 8080}]
    {{- end }}
    {{- range concat (ternary list $policy.egress $isSetup) ($it.egress | default list) }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
