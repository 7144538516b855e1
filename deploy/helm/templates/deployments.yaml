{{- range $role := list "api" "worker" }}
{{- $labels := dict "app.kubernetes.io/name" "drover" "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $role }}
{{- $scheme := ternary "HTTPS" "HTTP" (hasKey $.Values.env "DROVER_TLS_CERT") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  replicas: {{ (index $.Values $role).replicas }}
  selector:
    matchLabels: {{- toYaml $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml $.Values.config | sha256sum }}
    spec:
      serviceAccountName: {{ $.Values.serviceAccountName }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- toYaml $labels | nindent 14 }}
      containers:
        - name: drover
          image: "{{ required "Set image.repository" $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          args: [serve, --role, {{ $role }}, --host, 0.0.0.0, --port, "7420", --config, /etc/drover/config.yaml]
          ports:
            - { name: http, containerPort: 7420 }
          envFrom:
            - secretRef:
                name: {{ required "Set existingSecret" $.Values.existingSecret }}
          {{- with $.Values.env }}
          env:
            {{- range $name, $value := . }}
            - { name: {{ $name | quote }}, value: {{ $value | quote }} }
            {{- end }}
          {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 6
          resources: {{- toYaml $.Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: {{- prepend $.Values.volumeMounts (dict "name" "config" "mountPath" "/etc/drover") | toYaml | nindent 12 }}
      volumes: {{- prepend $.Values.volumes (dict "name" "config" "configMap" (dict "name" $.Release.Name)) | toYaml | nindent 8 }}
{{- end }}
