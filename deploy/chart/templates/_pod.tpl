{{/* What all pods share. It ends inside the one container, which the caller may add to. */}}
{{- define "casewright.pod" -}}
{{- $values := .root.Values -}}
{{- $mounted := dict -}}
{{- if and .it.databases $values.postgres.caSecret -}}
  {{- $_ := set $mounted "postgres-ca" (list $values.postgres.caSecret "ca.crt") -}}
{{- end -}}
{{- with $values.kafka.caSecret -}}
  {{- $_ := set $mounted "kafka-ca" (list . "ca.crt") -}}
{{- end -}}
{{- with (.it.s3).caSecret -}}
  {{- $_ := set $mounted "s3-ca" (list . "ca.crt") -}}
{{- end -}}
{{- if eq $values.kafka.login "certificate" -}}
  {{- $_ := set $mounted "kafka-user" (list (print $values.kafka.userPrefix .it.user) "tls.crt" "tls.key") -}}
{{- end -}}
automountServiceAccountToken: false
# A Service named casewright would otherwise set CASEWRIGHT_PORT.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- with pick .it "serviceAccountName" "nodeSelector" "tolerations" }}
{{ toYaml . }}
{{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
volumes:
  - {name: tmp, emptyDir: {}}
  - {name: home, emptyDir: {}}
  {{- range $name, $source := $mounted }}
  - name: {{ $name }}
    secret:
      secretName: {{ first $source | quote }}
      defaultMode: 288 # 0440
      # A CA's Secret may hold its private key too.
      items:
        {{- range rest $source }}
        - {key: {{ . }}, path: {{ . }}}
        {{- end }}
  {{- end }}
  {{- with .it.volumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
containers:
  - name: {{ .it.service }}
    image: "{{ required "Set image.repository." $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    resources: {{ toJson .it.resources }}
    env:
      {{- include "casewright.env" . | trim | nindent 6 }}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: home, mountPath: /var/lib/casewright}
      {{- range $name, $_ := $mounted }}
      - {name: {{ $name }}, mountPath: /etc/casewright/{{ $name }}, readOnly: true}
      {{- end }}
      {{- with .it.volumeMounts }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
