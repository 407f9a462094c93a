{{/*
Every component by name, as JSON: its needs, its values, `user` for Kafka, and `service`.
The other templates take (dict "root" $ "it" COMPONENT).
*/}}
{{- define "casewright.components" -}}
{{- $all := dict -}}
{{- range $name, $needs := .Files.Get "components.yaml" | fromYaml -}}
  {{- $values := get $.Values.services $name | default $.Values.setup -}}
  {{- $it := merge (dict "name" $name "user" $name "service" $name) $needs (deepCopy $values) -}}
  {{- $_ := set $all $name $it -}}
{{- end -}}
{{- if .Values.s3.url -}}
  {{- $it := get $all "tool-gateway" -}}
  {{- $_ := set $it "s3" .Values.s3 -}}
  {{- $_ := set $it "secrets" (concat $it.secrets (list "CASEWRIGHT_S3_ACCESS_KEY_ID" "CASEWRIGHT_S3_SECRET_ACCESS_KEY")) -}}
{{- end -}}
{{- range $pool := values .Values.agentPools | uniq -}}
  {{- $it := deepCopy (get $all "agent-worker") -}}
  {{- $_ := set $it "name" (printf "agent-worker-%s" $pool) -}}
  {{- $_ := set $it "user" (printf "agent-worker.%s" $pool) -}}
  {{- $_ := set $it "reads" (list (printf "%s.%s" (first $it.reads) $pool)) -}}
  {{- $_ := set $it "pool" $pool -}}
  {{- $_ := set $all $it.name $it -}}
{{- end -}}
{{- toJson $all -}}
{{- end }}

{{- define "casewright.services" -}}
{{- omit (include "casewright.components" . | fromJson) "setup" | toJson -}}
{{- end }}

{{- define "casewright.name" -}}
{{- $name := printf "%s-%s" .root.Release.Name .it.name -}}
{{- if gt (len $name) 63 -}}
  {{- fail (printf "%s is longer than 63 characters. Shorten the release's name." $name) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "casewright.selector" -}}
app.kubernetes.io/name: casewright
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .it.name }}
{{- end }}

{{- define "casewright.metadata" -}}
name: {{ include "casewright.name" . }}
labels:
  {{- include "casewright.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}
