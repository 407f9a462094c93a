{{- $this := dict "root" $ "it" (include "casewright.components" . | fromJson).setup }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A failed job stays, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        {{- include "casewright.selector" $this | nindent 8 }}
      {{- with $this.it.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      restartPolicy: Never
      {{- include "casewright.pod" $this | nindent 6 }}
          args: [setup]
