{{- if and .Values.rbac.create (not (include "volbridge.onlyMonitors" .)) }}
{{- $rights := include "volbridge.rights" . | fromJson }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
rules:
  {{- toYaml $rights.role | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "volbridge.fullname" . | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "volbridge.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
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
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "volbridge.clusterRoleName" . | quote }}
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "volbridge.clusterRoleName" . | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "volbridge.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
