{{- if include "volbridge.hasPods" . }}
{{- $isHost := include "volbridge.isHost" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "volbridge.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "volbridge.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "volbridge.serviceAccountName" . | quote }}
      # A Service's variables could start with VOLBRIDGE_, as our flags' do.
      enableServiceLinks: false
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- if get $.Values $key }}
      {{- pick $.Values $key | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: volbridge
          image: {{ include "volbridge.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- if $isHost }}
            - host
            - --keep-for={{ .Values.host.keepFor | default "168h" }}
            {{- else }}
            - run
            {{- end }}
            - --leader-elect
            - --health-addr=:8081
            - --metrics-addr=:8080
            - --log-format={{ .Values.logFormat | default "text" }}
            {{- if and (not $isHost) (include "volbridge.isVCluster" .) }}
            - --admission-addr=[$(POD_IP)]:{{ .Values.vcluster.webhookPort | default 9443 }}
            {{- end }}
          # Variables, so that `kubectl exec` can run the other commands with no flags.
          env:
            - name: VOLBRIDGE_HOST_NAMESPACE
              value: {{ .Release.Namespace | quote }}
            {{- if not $isHost }}
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: VOLBRIDGE_NAME
              value: {{ include "volbridge.tenantName" . | quote }}
            - name: VOLBRIDGE_VIRTUAL_KUBECONFIG
              value: {{ printf "/var/run/volbridge/%s" .Values.virtualKubeconfig.key | quote }}
            - name: VOLBRIDGE_VIRTUAL_SECRET
              value: {{ printf "%s/%s" (include "volbridge.secretName" .) .Values.virtualKubeconfig.key | quote }}
            {{- with include "volbridge.server" . }}
            - name: VOLBRIDGE_VIRTUAL_SERVER
              value: {{ quote . }}
            {{- end }}
            - name: VOLBRIDGE_SETTINGS
              value: |
                {{- include "volbridge.settings" . | nindent 16 }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- if not $isHost }}
          volumeMounts:
            - name: kubeconfig
              mountPath: /var/run/volbridge
              readOnly: true
      volumes:
        # Not optional: the kubelet then waits for the Secret, and says so in an event.
        - name: kubeconfig
          secret:
            secretName: {{ include "volbridge.secretName" . | quote }}
          {{- end }}
{{- end }}
