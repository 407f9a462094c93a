{{- range include "casewright.services" . | fromJson }}
{{- $this := dict "root" $ "it" . }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
spec:
  {{- if not $.Values.autoscaling.enabled }}
  replicas: {{ .replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "casewright.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "casewright.selector" $this | nindent 8 }}
      {{- with .podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      # Time to finish a mail: one that is cut off may end as `unknown`.
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "casewright.selector" $this | nindent 14 }}
      {{- include "casewright.pod" $this | nindent 6 }}
          args: [serve, {{ .service }}]
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          # Not /readyz: a restart does not bring back PostgreSQL or Kafka.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Requests keep coming until every node has learnt that this pod is going.
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "casewright.selector" $this | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "casewright.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "casewright.selector" $this | nindent 6 }}
{{- end }}
