{{/* The value of the setting at a dotted path, as text. Takes (list VALUES PATH). */}}
{{- define "volbridge.setting" -}}
{{- $value := first . -}}
{{- range splitList "." (last .) -}}
  {{- $value = get ($value | default dict) . -}}
{{- end -}}
{{- $isUnset := or (kindIs "invalid" $value) (eq (toString $value) "") -}}
{{- if and $isUnset (hasPrefix "policy." (last .)) -}}
  {{- /* A release that is upgraded with --reuse-values may lack the key. */ -}}
  {{- $value = false -}}
{{- else if $isUnset -}}
  {{- fail (printf "%s must not be null: the syncer's rights follow from it" (last .)) -}}
{{- end -}}
{{- $value -}}
{{- end -}}

{{/* The rules of rights.yaml that the values call for, as JSON: {"role": [...], "clusterRole": [...]}. */}}
{{- define "volbridge.rights" -}}
{{- $allowed := toString .Values.rbac.clusterRole.enabled -}}
{{- $role := list -}}
{{- $clusterRole := list -}}
{{- $needed := eq $allowed "true" -}}
{{- range .Files.Get "rights.yaml" | fromYamlArray -}}
  {{- $mode := "true" -}}
  {{- if .isPeriod -}}
    {{- $period := $.Values -}}
    {{- range splitList "." .setting -}}
      {{- $period = get ($period | default dict) . -}}
    {{- end -}}
    {{- $mode = regexMatch "[1-9]" (toString $period) | toString -}}
  {{- else if .setting -}}
    {{- $mode = include "volbridge.setting" (list $.Values .setting) -}}
  {{- end -}}
  {{- if and .autoNeeds (eq $mode "auto") -}}
    {{- $mode = ternary "auto" "false" (eq (include "volbridge.setting" (list $.Values .autoNeeds)) "true") -}}
  {{- end -}}
  {{- $cheap := has (toString .ifCheap) (list "true" (ternary "auto" "true" (eq $mode "auto"))) -}}
  {{- range .unless -}}
    {{- $mode = ternary "false" $mode (eq (include "volbridge.setting" (list $.Values .)) "true") -}}
  {{- end -}}
  {{- if eq $mode "false" -}}
  {{- else if or (eq .scope "namespace") (and (eq .scope "claims") (ne (toString $.Values.naming) "same")) -}}
    {{- $role = append $role .rule -}}
  {{- else if ne $allowed "false" -}}
    {{- $clusterRole = append $clusterRole .rule -}}
    {{- $needed = or $needed (not $cheap) -}}
  {{- else if and (eq $mode "true") (not $cheap) -}}
    {{- fail (printf "%s needs rights on %s in the whole cluster, but rbac.clusterRole.enabled is false" .setting (join ", " .rule.resources)) -}}
  {{- end -}}
{{- end -}}
{{- dict "role" $role "clusterRole" (ternary (uniq $clusterRole) list $needed) | toJson -}}
{{- end -}}
