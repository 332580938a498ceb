{{- define "volbridge.secretName" -}}
{{- required "virtualKubeconfig.secretName is required: the Secret that holds the tenant's kubeconfig, which for a vCluster is vc-NAME" .Values.virtualKubeconfig.secretName -}}
{{- end -}}

{{/* Empty for no. */}}
{{- define "volbridge.isVCluster" -}}
{{- $mode := toString .Values.vcluster.enabled -}}
{{- if or (eq $mode "true") (and (ne $mode "false") (hasPrefix "vc-" (include "volbridge.secretName" .))) }}true{{ end -}}
{{- end -}}

{{- define "volbridge.tenantName" -}}
{{- $secret := include "volbridge.secretName" . -}}
{{- if .Values.name -}}
{{- .Values.name -}}
{{- else if not (include "volbridge.isVCluster" .) -}}
{{- .Release.Name -}}
{{- else if hasPrefix "vc-" $secret -}}
{{- trimPrefix "vc-" $secret -}}
{{- else -}}
{{- fail "name is required: vCluster's pods look for their claims under the vCluster's name, and virtualKubeconfig.secretName does not give it" -}}
{{- end -}}
{{- end -}}

{{/* A vCluster's kubeconfig says localhost. Its certificate has NAME.NAMESPACE, but nothing longer. */}}
{{- define "volbridge.server" -}}
{{- if .Values.virtualKubeconfig.server -}}
{{- .Values.virtualKubeconfig.server -}}
{{- else if include "volbridge.isVCluster" . -}}
https://{{ include "volbridge.tenantName" . }}.{{ .Release.Namespace }}
{{- end -}}
{{- end -}}

{{/* The settings file. The kubelet expands $(NAME) in a variable, and reads $$ as $. */}}
{{- define "volbridge.settings" -}}
{{- if and (include "volbridge.isVCluster" .) (has (toString .Values.naming) (list "same" "k3k")) -}}
{{- fail (printf "naming: %s cannot serve a vCluster, whose pods look for their claims under other names: remove it, or set vcluster.enabled to false" .Values.naming) -}}
{{- end -}}
{{- set (pick .Values "naming" "sync" "policy") "apiVersion" "volbridge/v1" | toYaml | replace "$" "$$" -}}
{{- end -}}
