{{- $mode := toString (((.Values.host).fence).enabled) }}
{{- $isServed := .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy" }}
{{- if and (include "volbridge.isHost" .) (or (eq $mode "true") (and (eq $mode "auto") $isServed)) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: volbridge-own-objects
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [persistentvolumes]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [storage.k8s.io]
        apiVersions: [v1]
        resources: [storageclasses]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [snapshot.storage.k8s.io]
        apiVersions: [v1]
        resources: [volumesnapshotcontents]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: is-a-syncer
      expression: >-
        request.userInfo.username.startsWith('system:serviceaccount:') &&
        request.userInfo.username.split(':')[3].matches({{ toJson .Values.host.fence.accounts }}) &&
        request.userInfo.username != {{ printf "system:serviceaccount:%s:%s" .Release.Namespace (include "volbridge.serviceAccountName" .) | toJson }}
  variables:
    - name: home
      expression: request.userInfo.username.split(':')[2]
    # The object as it is and as it was, each with its record, vCluster's label, and the namespace of what it is bound to.
    - name: versions
      expression: >-
        [dyn(object), dyn(oldObject)].filter(o, o != null).map(o, {
          'record': string(o.metadata.?annotations[?'volbridge.io/record'].orValue('')),
          'label': string(o.metadata.?labels[?'vcluster.loft.sh/managed-by'].orValue('')),
          'bound': string(o.?spec.?claimRef.?namespace.orValue(o.?spec.?volumeSnapshotRef.?namespace.orValue('')))
        })
    # vCluster's own syncers use the same account. They cut their label after 52 characters.
    - name: label
      expression: "(variables.home + '-x-').substring(0, size(variables.home) > 49 ? 51 : size(variables.home) + 3)"
  validations:
    - expression: >-
        variables.versions.all(v, v.record != '' ? v.record.startsWith('{"v":1,"tenant":"' + variables.home + '/') :
          v.bound != '' || v.label.startsWith(variables.label))
      messageExpression: "'a virtual cluster of namespace ' + variables.home + ' may write only its own ' + request.resource.resource"
      reason: Forbidden
    - expression: >-
        variables.versions.all(v, v.bound in ['', variables.home] ||
          authorizer.group('').resource('persistentvolumeclaims').namespace(v.bound).check('create').allowed())
      messageExpression: "'a virtual cluster of namespace ' + variables.home + ' may write only its own ' + request.resource.resource + ', and this one is for another namespace'"
      reason: Forbidden
    - expression: >-
        request.resource.resource != 'storageclasses' || object == null || object.metadata.name.startsWith('vcluster-') &&
        ['storageclass.kubernetes.io/is-default-class', 'storageclass.beta.kubernetes.io/is-default-class'].all(key,
          object.metadata.?annotations[?key].orValue('') != 'true')
      message: a virtual cluster's StorageClass must have a private name, and may not be the host's default
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: volbridge-own-objects
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
spec:
  policyName: volbridge-own-objects
  validationActions: [Deny]
---
# A shortened name does not say whose a class is, so each private class is a parameter.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: volbridge-private-classes
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  paramKind:
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [persistentvolumeclaims]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: comes-to-name-the-class
      expression: >-
        [dyn(object), dyn(oldObject)].map(o, o != null && (o.spec.?storageClassName.orValue('') == params.metadata.name ||
          o.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue('') == params.metadata.name)) == [true, false]
  variables:
    - name: record
      expression: params.metadata.?annotations[?'volbridge.io/record'].orValue('')
    # Under `naming: same`, the class's own syncer creates its PVCs in any namespace.
    - name: namespaces
      expression: >-
        [request.namespace] + (request.userInfo.username.startsWith('system:serviceaccount:') ? [request.userInfo.username.split(':')[2]] : [])
  validations:
    - expression: variables.namespaces.exists(home, variables.record.startsWith('{"v":1,"tenant":"' + home + '/'))
      messageExpression: "'StorageClass ' + params.metadata.name + ' belongs to a virtual cluster in another namespace'"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: volbridge-private-classes
  labels:
    {{- include "volbridge.labels" . | nindent 4 }}
spec:
  policyName: volbridge-private-classes
  validationActions: [Deny]
  paramRef:
    parameterNotFoundAction: Allow
    selector:
      matchExpressions:
        - key: volbridge.io/tenant
          operator: Exists
{{- end }}
