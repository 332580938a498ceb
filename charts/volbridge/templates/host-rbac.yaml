{{- if and .Values.rbac.create (include "volbridge.isHost" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "volbridge.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
{{ include "volbridge.roleBinding" . }}
---
# The name is fixed, so that Helm refuses a second host controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: volbridge-host
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [get, list, watch, create, patch, delete]
  # For the metrics: what each syncer says of itself, which vClusters are paused, and which disks a provisioner fails to delete.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [list]
---
{{ include "volbridge.clusterRoleBinding" (list . "volbridge-host") }}
{{- end }}
