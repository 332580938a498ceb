apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
  creationTimestamp: "2026-12-31T07:27:28Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2026-12-31T07:27:38Z"
  finalizers:
  - volbridge.io/sync
  name: deleting
  namespace: shop
  uid: 29c23f0d-b4c6-4b2a-bb4b-9fc801d4a811
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-be1a6aa9-a14a-4bf8-8365-153f6585791d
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
  creationTimestamp: "2026-12-31T07:27:27Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: noted
  namespace: shop
  uid: 5fdad752-925d-472e-aa94-76bdddc4c24e
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-86e89d67-61de-46ac-a88c-824aa8aa6dac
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
  creationTimestamp: "2026-12-31T07:27:22Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: plain
  namespace: shop
  uid: 05ca9f98-fdc7-4a73-a0ef-a4829399daa3
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-e3033475-9cdd-4d4a-be07-a290f18617f7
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
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - volbridge.io/sync
  name: unseen
  namespace: shop
  uid: 8e81ca85-b963-4759-a589-ab2d7eeef13a
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-70570b43-a0fb-4f90-b1d6-506821dfc94c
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
    volbridge.io/agreed: '{"v":1,"host":"e0a08f2f-dba5-48ea-a5fd-1113fb5053ec","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"retained-orphan","uid":"269ab4a4-e85b-434d-930c-251ee6de3344"},"had":"269ab4a4-e85b-434d-930c-251ee6de3344"}'
  creationTimestamp: "2026-12-31T07:27:23Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-05a73638-be71-44fe-89c1-266d9f41ef9b
  uid: 2133a95e-ff62-4917-b1ce-8c690b8f1b98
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
    uid: 269ab4a4-e85b-434d-930c-251ee6de3344
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/f33488a66242c2f95cdc75977b677e85
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:27Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"8705c635-f0d7-433d-8072-d5d8810bb8e8","policy":"Retain","claim":{"namespace":"shop","name":"released","uid":"bc0b7e37-f434-401d-8d40-65bf77babd14"},"had":"bc0b7e37-f434-401d-8d40-65bf77babd14"}'
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-11c91567-6de2-4e90-b41a-63c3e6534ff6
  uid: 73e8f9ea-c1b7-49c3-8860-b0da25f07b1d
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
    uid: bc0b7e37-f434-401d-8d40-65bf77babd14
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/f0756ab9cc07a47a0e077815b8e4241f
  persistentVolumeReclaimPolicy: Retain
  storageClassName: retained
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:28Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"311fa390-894f-41fe-9192-458f844f80a3","policy":"Retain","claim":{"namespace":"shop","name":"kept-retained","uid":"aa5c1280-3275-42f0-ab8a-ce0f9c5b4527"},"had":"aa5c1280-3275-42f0-ab8a-ce0f9c5b4527"}'
  creationTimestamp: "2026-12-31T07:27:34Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-26372ec4-50a0-4471-9ede-4f694e2e80f7
  uid: eaf800e6-27b0-4338-9eb3-742212beea62
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: kept-retained
    namespace: shop
    uid: aa5c1280-3275-42f0-ab8a-ce0f9c5b4527
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/51e95b52e63e95df3f125c653a9edfa3
  persistentVolumeReclaimPolicy: Retain
  storageClassName: retained
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:34Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"f44ca69a-ebf0-4890-816e-33a1b8764067","policy":"Delete","claim":{"namespace":"shop","name":"unseen","uid":"8e81ca85-b963-4759-a589-ab2d7eeef13a"},"had":"8e81ca85-b963-4759-a589-ab2d7eeef13a"}'
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-70570b43-a0fb-4f90-b1d6-506821dfc94c
  uid: 6565aebd-74ff-4fe5-adeb-a9d2684848aa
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
    uid: 8e81ca85-b963-4759-a589-ab2d7eeef13a
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/15660944d268d292f537783a3e409f0f
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:28Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"1ab7875e-2d85-4f26-8eca-a47ee7fb116c","policy":"Retain","revision":1,"claim":{"namespace":"shop","name":"noted","uid":"5fdad752-925d-472e-aa94-76bdddc4c24e"},"had":"5fdad752-925d-472e-aa94-76bdddc4c24e"}'
  creationTimestamp: "2026-12-31T07:27:27Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-86e89d67-61de-46ac-a88c-824aa8aa6dac
  uid: 35dfe168-d917-4519-90e8-3cf521456ec4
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
    uid: 5fdad752-925d-472e-aa94-76bdddc4c24e
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/0d882ad8c4990c4ac9fa34e43a8ff138
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:27Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"499c489b-1ede-4bd0-8b21-940dc4026b82","policy":"Delete","claim":{"namespace":"shop","name":"deleting","uid":"29c23f0d-b4c6-4b2a-bb4b-9fc801d4a811"},"had":"29c23f0d-b4c6-4b2a-bb4b-9fc801d4a811"}'
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-be1a6aa9-a14a-4bf8-8365-153f6585791d
  uid: 16b982d8-04ef-4979-98d3-6954095b063a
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
    uid: 29c23f0d-b4c6-4b2a-bb4b-9fc801d4a811
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/75c36cdaca4e92aa23b127699cf6f656
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:28Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: volbridge.io/host
    volbridge.io/agreed: '{"v":1,"host":"61bde1ba-ad7b-406a-94bb-ac96d19c83af","policy":"Delete","claim":{"namespace":"shop","name":"plain","uid":"05ca9f98-fdc7-4a73-a0ef-a4829399daa3"},"had":"05ca9f98-fdc7-4a73-a0ef-a4829399daa3"}'
  creationTimestamp: "2026-12-31T07:27:22Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: pvc-e3033475-9cdd-4d4a-be07-a290f18617f7
  uid: a94eb2ad-4765-41c0-99bf-9d584cd680f3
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
    uid: 05ca9f98-fdc7-4a73-a0ef-a4829399daa3
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: volbridge.io/3a7f7a20e4658972fb324821f0281d5e
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:23Z"
  phase: Bound
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata:
  annotations:
    volbridge.io/bound: 0cf56458-1028-48c6-90ba-a3678dc18cf0
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - volbridge.io/sync
  generation: 1
  name: pending
  namespace: shop
  uid: 0cf56458-1028-48c6-90ba-a3678dc18cf0
spec:
  source:
    persistentVolumeClaimName: unseen
  volumeSnapshotClassName: snapshots
status:
  boundVolumeSnapshotContentName: snapcontent-0cf56458-1028-48c6-90ba-a3678dc18cf0
  creationTime: "2026-12-31T07:27:29Z"
  readyToUse: true
  restoreSize: 1Gi
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotContent
metadata:
  annotations:
    volbridge.io/agreed: '{"v":1,"policy":"Delete"}'
  creationTimestamp: "2026-12-31T07:27:29Z"
  finalizers:
  - volbridge.io/sync
  generation: 2
  labels:
    vcluster.loft.sh/controlled-by: volbridge
  name: snapcontent-0cf56458-1028-48c6-90ba-a3678dc18cf0
  uid: 6cc9c559-46b2-478a-8826-ec0fb424c0cb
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
    uid: 0cf56458-1028-48c6-90ba-a3678dc18cf0
status:
  creationTime: 1798702049000000000
  readyToUse: true
  restoreSize: 1073741824
  snapshotHandle: volbridge.io/d54cb051b0116d3d065d67c01bcf5bc9
