# The team's vCluster.
sync:
  toHost:
    persistentVolumes:
      enabled: false # for the databases
    persistentVolumeClaims:
      enabled: false
  fromHost:
    storageClasses:
      enabled: false

controlPlane:
  statefulSet:
    sidecarContainers:
      # Ships the logs.
      - name: logs
        image: logs:1
      - name: volbridge
        image: registry.example.com/volbridge:v1
        args:
          - run
          - --leader-elect
          - "--admission-addr=[$(POD_IP)]:9443"
        env:
          - name: POD_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          - name: VOLBRIDGE_NAME
            valueFrom:
              fieldRef:
                fieldPath: "metadata.labels['release']"
          - name: VOLBRIDGE_HOST_NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: VOLBRIDGE_SIDECAR
            value: "true"
          - name: VOLBRIDGE_VIRTUAL_KUBECONFIG
            value: /var/run/volbridge/config
          - name: VOLBRIDGE_VIRTUAL_SERVER
            value: https://localhost:8443
          - name: VOLBRIDGE_SETTINGS
            value: |
              apiVersion: volbridge/v1
              sync:
                toHost:
                  persistentVolumes:
                    enabled: true
                fromHost:
                  storageClasses:
                    enabled: true
                    selector:
                      matchLabels:
                        tier: gold
        volumeMounts:
          - name: volbridge-kubeconfig
            mountPath: /var/run/volbridge
            readOnly: true
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities:
            drop:
              - ALL
          seccompProfile:
            type: RuntimeDefault
        resources:
          requests:
            cpu: 40m
            memory: 64Mi
          limits:
            memory: 512Mi
    persistence:
      addVolumes:
        - name: volbridge-kubeconfig
          secret:
            secretName: "vc-{{ .Release.Name }}"
            optional: true
rbac:
  role:
    extraRules:
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - get
          - create
          - update
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
          - create
          - patch
          - delete
      - apiGroups:
          - ""
        resources:
          - events
        verbs:
          - list
          - watch
  clusterRole:
    extraRules:
      - apiGroups:
          - ""
        resources:
          - persistentvolumes
        verbs:
          - get
          - list
          - watch
          - create
          - patch
          - delete
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - storage.k8s.io
        resources:
          - volumeattributesclasses
        verbs:
          - get
          - list
          - watch
