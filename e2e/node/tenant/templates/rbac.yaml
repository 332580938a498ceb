# The account has no rights but the extra rules, so that a test shows those to be enough.
apiVersion: v1
kind: ServiceAccount
metadata: {name: vc-{{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
{{- range $kind, $rules := dict "Role" .Values.rbac.role.extraRules "ClusterRole" .Values.rbac.clusterRole.extraRules }}
{{- $name := printf "vc-%s-%s" $.Release.Name $.Release.Namespace }}
{{- $metadata := dict "name" $name "namespace" (ternary $.Release.Namespace "" (eq $kind "Role")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{ toJson $rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: vc-{{ $.Release.Name }}, namespace: {{ $.Release.Namespace }}}]
{{- end }}
