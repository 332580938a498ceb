{{/* The name of our objects in the namespace. */}}
{{- define "volbridge.fullname" -}}
{{- ternary .Release.Name (printf "%s-volbridge" .Release.Name) (contains "volbridge" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* A namespace has no colon, so two releases never share this name. */}}
{{- define "volbridge.clusterRoleName" -}}
volbridge:{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end -}}

{{- define "volbridge.serviceAccountName" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "volbridge.fullname" .) -}}
{{- else -}}
{{- required "serviceAccount.name is required when serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end -}}

{{- define "volbridge.selectorLabels" -}}
app.kubernetes.io/name: volbridge
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "volbridge.labels" -}}
{{ include "volbridge.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | trunc 63 | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The start of the metadata of an object in the namespace. It ends in the labels, so that more can follow. */}}
{{- define "volbridge.metadata" -}}
name: {{ include "volbridge.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "volbridge.labels" . | nindent 2 }}
{{- end -}}

{{- define "volbridge.image" -}}
{{- .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .Values.image.digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* Each is empty for no. A release that is upgraded with --reuse-values may lack the keys. */}}
{{- define "volbridge.monitorsSidecars" -}}
{{- if (.Values.sidecarMonitor).enabled }}true{{ end -}}
{{- end -}}

{{- define "volbridge.isHost" -}}
{{- if and (.Values.host).enabled (.Values.virtualKubeconfig).secretName -}}
{{- fail "host.enabled runs the host controller, which serves no one virtual cluster: install it as a release of its own, without virtualKubeconfig.secretName" -}}
{{- else if (.Values.host).enabled }}true{{ end -}}
{{- end -}}

{{- define "volbridge.isSyncer" -}}
{{- if not (or (include "volbridge.isHost" .) (include "volbridge.monitorsSidecars" .)) }}true{{ end -}}
{{- end -}}

{{- define "volbridge.hasPods" -}}
{{- or (include "volbridge.isHost" .) (include "volbridge.isSyncer" .) -}}
{{- end -}}
