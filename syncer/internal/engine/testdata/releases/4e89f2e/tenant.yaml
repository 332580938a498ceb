apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/bound: 85e903f5-ee91-4a94-aded-9a1e316192fd
  creationTimestamp: "2026-12-31T07:23:02Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2026-12-31T07:23:08Z"
  finalizers:
  - volbridge.io/sync
  name: deleting
  namespace: shop
  uid: 85e903f5-ee91-4a94-aded-9a1e316192fd
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-227af932-7326-4bb7-9f19-429ecbc17891
status:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/bound: 8eca2e94-cecc-470b-aba5-ae7b99a7e3ce
  creationTimestamp: "2026-12-31T07:22:59Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: noted
  namespace: shop
  uid: 8eca2e94-cecc-470b-aba5-ae7b99a7e3ce
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-8ed0be84-dd93-481c-8e1d-3db9baf7a42d
status:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/bound: 2d19baa4-c559-4d7c-9406-867badefc529
  creationTimestamp: "2026-12-31T07:22:53Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: plain
  namespace: shop
  uid: 2d19baa4-c559-4d7c-9406-867badefc529
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-040816f6-1806-478c-a156-17afa169337e
status:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/bound: 024846a5-7863-4567-95ba-1c37ec950225
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: unseen
  namespace: shop
  uid: 024846a5-7863-4567-95ba-1c37ec950225
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-ad607f37-f3ae-439b-a939-0992b99b1904
status:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"33f3aaf6-8dd3-4dc2-b1b0-91cb1b59478f","policy":"Delete","claim":{"namespace":"shop","name":"plain","uid":"2d19baa4-c559-4d7c-9406-867badefc529"}}'
  creationTimestamp: "2026-12-31T07:22:53Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-040816f6-1806-478c-a156-17afa169337e
  uid: 1effe7b0-fef0-4192-8e5d-b50cd41cf4ef
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: plain
    namespace: shop
    uid: 2d19baa4-c559-4d7c-9406-867badefc529
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/dd7793598ee879634a5f589a6bf2c062
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:22:53Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"6256f513-b1ad-43ab-bc3c-6c94b7a97714","policy":"Delete","claim":{"namespace":"shop","name":"deleting","uid":"85e903f5-ee91-4a94-aded-9a1e316192fd"}}'
  creationTimestamp: "2026-12-31T07:23:03Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-227af932-7326-4bb7-9f19-429ecbc17891
  uid: 055e5588-a990-4486-a1fb-afcf9412ca89
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: deleting
    namespace: shop
    uid: 85e903f5-ee91-4a94-aded-9a1e316192fd
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/3c10535c2763d1089357ebefd511db6f
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:23:03Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"667aea7b-5960-41be-a124-87982224260e","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"retained-orphan","uid":"6d92ec3b-c8d9-4fbb-9bc3-a43f5dec7809"}}'
  creationTimestamp: "2026-12-31T07:22:54Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-2c668a82-4b38-47c5-bbd8-d5023d004d63
  uid: 71b7a603-8cc2-4dfc-82e4-9f99e36c156c
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: retained-orphan
    namespace: shop
    uid: 6d92ec3b-c8d9-4fbb-9bc3-a43f5dec7809
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/da5178ab9b145c7346bff062e2ff264b
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:22:59Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"07de4a04-5324-4c09-8eec-decc146a976b","policy":"Retain","claim":{"namespace":"shop","name":"released","uid":"a9ca931a-7849-4087-877d-51b1169cde99"}}'
  creationTimestamp: "2026-12-31T07:23:00Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-756bc98e-2a39-41c1-a154-c309a261adcb
  uid: 36c0e958-04d3-4b6e-a17d-dfb9d0b7e55a
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: released
    namespace: shop
    uid: a9ca931a-7849-4087-877d-51b1169cde99
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/a0450e3b407ceef7e6e2b5f4ec95919b
  persistentVolumeReclaimPolicy: Retain
  storageClassName: retained
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:23:02Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"20a809e8-ee75-4ee8-92a6-0c4bd20efb3b","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"noted","uid":"8eca2e94-cecc-470b-aba5-ae7b99a7e3ce"}}'
  creationTimestamp: "2026-12-31T07:22:59Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-8ed0be84-dd93-481c-8e1d-3db9baf7a42d
  uid: 94d515bd-dc6f-49fe-9493-f5c92c4f7985
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: noted
    namespace: shop
    uid: 8eca2e94-cecc-470b-aba5-ae7b99a7e3ce
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/5d3eb434b00a761a65f4362363d6dd2c
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:22:59Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"893ccb7b-2421-4718-baec-20705f7b2b85","policy":"Delete","claim":{"namespace":"shop","name":"unseen","uid":"024846a5-7863-4567-95ba-1c37ec950225"}}'
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-ad607f37-f3ae-439b-a939-0992b99b1904
  uid: aa5b26cc-ea84-46d5-84ec-8744490908a6
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: unseen
    namespace: shop
    uid: 024846a5-7863-4567-95ba-1c37ec950225
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/334314955947500397ecd6be2e36367a
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:23:02Z"
  phase: Bound
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata:
  annotations:
    volbridge.io/bound: 97b3f11a-fce7-42d1-8d80-e0c8bf62edc2
  creationTimestamp: "2026-12-31T07:23:03Z"
  finalizers:
  - volbridge.io/sync
  generation: 1
  name: pending
  namespace: shop
  uid: 97b3f11a-fce7-42d1-8d80-e0c8bf62edc2
spec:
  source:
    persistentVolumeClaimName: unseen
  volumeSnapshotClassName: snapshots
status:
  boundVolumeSnapshotContentName: snapcontent-97b3f11a-fce7-42d1-8d80-e0c8bf62edc2
  creationTime: "2026-12-31T07:23:03Z"
  readyToUse: true
  restoreSize: 1Gi
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotContent
metadata:
  annotations:
    volbridge.io/agreed: '{"v":1,"policy":"Delete"}'
  creationTimestamp: "2026-12-31T07:23:03Z"
  generation: 2
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: snapcontent-97b3f11a-fce7-42d1-8d80-e0c8bf62edc2
  uid: 4abc6ef8-8243-4cd8-8c2d-69ae19a0cb16
spec:
  deletionPolicy: Retain
  driver: disks.lab.volbridge.io
  source:
    volumeHandle: volbridge.io/e09aef73184fefb58456e51534983a69
  sourceVolumeMode: Filesystem
  volumeSnapshotClassName: snapshots
  volumeSnapshotRef:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshot
    name: pending
    namespace: shop
    uid: 97b3f11a-fce7-42d1-8d80-e0c8bf62edc2
status:
  creationTime: 1798701783000000000
  readyToUse: true
  restoreSize: 1073741824
  snapshotHandle: volbridge.io/84717d62ec469c94271a267378047d63
