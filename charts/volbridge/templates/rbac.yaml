{{- if and .Values.rbac.create (include "volbridge.isSyncer" .) }}
{{- $rights := include "volbridge.rights" . | fromJson }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
rules:
  {{- toYaml $rights.role | nindent 2 }}
  {{- if include "volbridge.isVCluster" . }}
  # To tell a vCluster that is paused from one that is down. A sidecar is paused along with it.
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [list]
  {{- end }}
---
{{ include "volbridge.roleBinding" . }}
{{- if $rights.clusterRole }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "volbridge.clusterRoleName" . | quote }}
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
rules:
  {{- toYaml $rights.clusterRole | nindent 2 }}
---
{{ include "volbridge.clusterRoleBinding" (list . (include "volbridge.clusterRoleName" .)) }}
{{- end }}
{{- end }}
