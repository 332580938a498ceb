apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"deleting","uid":"29c23f0d-b4c6-4b2a-bb4b-9fc801d4a811","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: deleting-x-shop-x-vc
  namespace: home
  uid: be1a6aa9-a14a-4bf8-8365-153f6585791d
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"noted","uid":"5fdad752-925d-472e-aa94-76bdddc4c24e","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"revision":1,"retain":true}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:27Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: noted-x-shop-x-vc
  namespace: home
  uid: 86e89d67-61de-46ac-a88c-824aa8aa6dac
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"plain","uid":"05ca9f98-fdc7-4a73-a0ef-a4829399daa3","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:22Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: plain-x-shop-x-vc
  namespace: home
  uid: e3033475-9cdd-4d4a-be07-a290f18617f7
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"retained-orphan","uid":"269ab4a4-e85b-434d-930c-251ee6de3344","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"revision":1,"retain":true,"kept":true}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:23Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: retained-orphan-x-shop-x-vc
  namespace: home
  uid: 05a73638-be71-44fe-89c1-266d9f41ef9b
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-05a73638-be71-44fe-89c1-266d9f41ef9b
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"unseen","uid":"8e81ca85-b963-4759-a589-ab2d7eeef13a","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: unseen-x-shop-x-vc
  namespace: home
  uid: 70570b43-a0fb-4f90-b1d6-506821dfc94c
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:23Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-05a73638-be71-44fe-89c1-266d9f41ef9b
  uid: e0a08f2f-dba5-48ea-a5fd-1113fb5053ec
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: retained-orphan-x-shop-x-vc
    namespace: home
    resourceVersion: "221"
    uid: 05a73638-be71-44fe-89c1-266d9f41ef9b
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-05a73638-be71-44fe-89c1-266d9f41ef9b
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:23Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
    volbridge.io/record: '{"v":1,"tenant":"home/vc","name":"pvc-11c91567-6de2-4e90-b41a-63c3e6534ff6","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","heldBy":{"namespace":"shop","name":"released","uid":"bc0b7e37-f434-401d-8d40-65bf77babd14"}}'
  creationTimestamp: "2026-12-31T07:27:27Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: pvc-11c91567-6de2-4e90-b41a-63c3e6534ff6
  uid: 8705c635-f0d7-433d-8072-d5d8810bb8e8
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: released-x-shop-x-vc
    namespace: home
    resourceVersion: "243"
    uid: 11c91567-6de2-4e90-b41a-63c3e6534ff6
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-11c91567-6de2-4e90-b41a-63c3e6534ff6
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
    volbridge.io/deleted-at: "2026-12-31T07:27:34.291275824Z"
    volbridge.io/record: '{"v":1,"tenant":"home/vc","name":"pvc-26372ec4-50a0-4471-9ede-4f694e2e80f7","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","heldBy":{"namespace":"shop","name":"kept-retained","uid":"aa5c1280-3275-42f0-ab8a-ce0f9c5b4527"},"deleted":{"namespace":"shop","name":"kept-retained","uid":"aa5c1280-3275-42f0-ab8a-ce0f9c5b4527","spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"volumeName":"pvc-26372ec4-50a0-4471-9ede-4f694e2e80f7","storageClassName":"retained","volumeMode":"Filesystem"},"hostClaim":{"namespace":"home","name":"kept-retained-x-shop-x-vc","uid":"26372ec4-50a0-4471-9ede-4f694e2e80f7"},"asked":"2026-12-31T07:27:34Z","at":"2026-12-31T07:27:34.291275824Z","until":"2026-12-31T07:31:34.291275824Z"}}'
  creationTimestamp: "2026-12-31T07:27:33Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: pvc-26372ec4-50a0-4471-9ede-4f694e2e80f7
  uid: 311fa390-894f-41fe-9192-458f844f80a3
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: kept-retained-x-shop-x-vc
    namespace: home
    resourceVersion: "302"
    uid: 26372ec4-50a0-4471-9ede-4f694e2e80f7
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-26372ec4-50a0-4471-9ede-4f694e2e80f7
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-70570b43-a0fb-4f90-b1d6-506821dfc94c
  uid: f44ca69a-ebf0-4890-816e-33a1b8764067
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: unseen-x-shop-x-vc
    namespace: home
    resourceVersion: "259"
    uid: 70570b43-a0fb-4f90-b1d6-506821dfc94c
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-70570b43-a0fb-4f90-b1d6-506821dfc94c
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
    volbridge.io/deleted-at: "2026-12-31T07:27:34.278597927Z"
    volbridge.io/record: '{"v":1,"tenant":"home/vc","name":"pvc-8186dcc4-bb3b-4a32-9dcf-1781c292488f","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","heldBy":{"namespace":"shop","name":"kept","uid":"7bb17be8-89c5-46c2-827a-61c075e6ce12"},"moving":true,"deleted":{"namespace":"shop","name":"kept","uid":"7bb17be8-89c5-46c2-827a-61c075e6ce12","spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"volumeName":"pvc-8186dcc4-bb3b-4a32-9dcf-1781c292488f","storageClassName":"standard","volumeMode":"Filesystem"},"hostClaim":{"namespace":"home","name":"kept-x-shop-x-vc","uid":"8186dcc4-bb3b-4a32-9dcf-1781c292488f"},"asked":"2026-12-31T07:27:34Z","at":"2026-12-31T07:27:34.278597927Z","until":"2026-12-31T07:31:34.278597927Z"}}'
  creationTimestamp: "2026-12-31T07:27:33Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: pvc-8186dcc4-bb3b-4a32-9dcf-1781c292488f
  uid: 3a28b5fa-2513-45fd-aab3-e05b0bd1bc96
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: kept-x-shop-x-vc
    namespace: home
    resourceVersion: "293"
    uid: 8186dcc4-bb3b-4a32-9dcf-1781c292488f
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-8186dcc4-bb3b-4a32-9dcf-1781c292488f
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:34Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:27Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-86e89d67-61de-46ac-a88c-824aa8aa6dac
  uid: 1ab7875e-2d85-4f26-8eca-a47ee7fb116c
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: noted-x-shop-x-vc
    namespace: home
    resourceVersion: "233"
    uid: 86e89d67-61de-46ac-a88c-824aa8aa6dac
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-86e89d67-61de-46ac-a88c-824aa8aa6dac
  persistentVolumeReclaimPolicy: Delete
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-be1a6aa9-a14a-4bf8-8365-153f6585791d
  uid: 499c489b-1ede-4bd0-8b21-940dc4026b82
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: deleting-x-shop-x-vc
    namespace: home
    resourceVersion: "268"
    uid: be1a6aa9-a14a-4bf8-8365-153f6585791d
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-be1a6aa9-a14a-4bf8-8365-153f6585791d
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:27:22Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-e3033475-9cdd-4d4a-be07-a290f18617f7
  uid: 61bde1ba-ad7b-406a-94bb-ac96d19c83af
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: plain-x-shop-x-vc
    namespace: home
    resourceVersion: "212"
    uid: e3033475-9cdd-4d4a-be07-a290f18617f7
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-e3033475-9cdd-4d4a-be07-a290f18617f7
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:27:22Z"
  phase: Bound
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata:
  annotations:
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"pending","uid":"0cf56458-1028-48c6-90ba-a3678dc18cf0","controlPlane":"30dadbba-996b-48f0-bfb1-a99aca3f875b","snapshot":{"source":{"persistentVolumeClaimName":"unseen"},"volumeSnapshotClassName":"snapshots"},"revision":1,"retain":true,"pendingPolicy":"Retain"}'
  creationTimestamp: "2026-12-31T07:27:28Z"
  finalizers:
  - snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
  - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
  generation: 1
  labels:
    volbridge.io/tenant: home-x-vc
  name: pending-x-shop-x-vc
  namespace: home
  uid: fcaad503-980b-4621-997e-ad4b635cdb14
spec:
  source:
    persistentVolumeClaimName: unseen-x-shop-x-vc
  volumeSnapshotClassName: snapshots
status:
  boundVolumeSnapshotContentName: snapcontent-fcaad503-980b-4621-997e-ad4b635cdb14
  creationTime: "2026-12-31T07:27:29Z"
  readyToUse: true
  restoreSize: 1Gi
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotContent
metadata:
  creationTimestamp: "2026-12-31T07:27:29Z"
  finalizers:
  - snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection
  generation: 1
  name: snapcontent-fcaad503-980b-4621-997e-ad4b635cdb14
  uid: 4026a7f6-22ea-4056-b507-74a627c0a631
spec:
  deletionPolicy: Delete
  driver: disks.lab.volbridge.io
  source:
    volumeHandle: /disks/pvc-70570b43-a0fb-4f90-b1d6-506821dfc94c
  sourceVolumeMode: Filesystem
  volumeSnapshotClassName: snapshots
  volumeSnapshotRef:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshot
    name: pending-x-shop-x-vc
    namespace: home
    resourceVersion: "277"
    uid: fcaad503-980b-4621-997e-ad4b635cdb14
status:
  creationTime: 1798702049088042522
  readyToUse: true
  restoreSize: 1073741824
  snapshotHandle: /disks/snapshots/snapcontent-fcaad503-980b-4621-997e-ad4b635cdb14
