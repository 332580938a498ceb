apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"deleting","uid":"85e903f5-ee91-4a94-aded-9a1e316192fd","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: deleting-x-shop-x-vc
  namespace: home
  uid: 227af932-7326-4bb7-9f19-429ecbc17891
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"noted","uid":"8eca2e94-cecc-470b-aba5-ae7b99a7e3ce","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"revision":1,"retain":true}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:59Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: noted-x-shop-x-vc
  namespace: home
  uid: 8ed0be84-dd93-481c-8e1d-3db9baf7a42d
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"plain","uid":"2d19baa4-c559-4d7c-9406-867badefc529","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:53Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: plain-x-shop-x-vc
  namespace: home
  uid: 040816f6-1806-478c-a156-17afa169337e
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"retained-orphan","uid":"6d92ec3b-c8d9-4fbb-9bc3-a43f5dec7809","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"revision":1,"retain":true,"kept":true}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:54Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: retained-orphan-x-shop-x-vc
  namespace: home
  uid: 2c668a82-4b38-47c5-bbd8-d5023d004d63
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pvc-2c668a82-4b38-47c5-bbd8-d5023d004d63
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"unseen","uid":"024846a5-7863-4567-95ba-1c37ec950225","claim":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"}}'
    volume.beta.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
    volume.kubernetes.io/storage-provisioner: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: unseen-x-shop-x-vc
  namespace: home
  uid: ad607f37-f3ae-439b-a939-0992b99b1904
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:53Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-040816f6-1806-478c-a156-17afa169337e
  uid: 33f3aaf6-8dd3-4dc2-b1b0-91cb1b59478f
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
    resourceVersion: "360"
    uid: 040816f6-1806-478c-a156-17afa169337e
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-040816f6-1806-478c-a156-17afa169337e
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-227af932-7326-4bb7-9f19-429ecbc17891
  uid: 6256f513-b1ad-43ab-bc3c-6c94b7a97714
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
    resourceVersion: "418"
    uid: 227af932-7326-4bb7-9f19-429ecbc17891
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-227af932-7326-4bb7-9f19-429ecbc17891
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:23:02Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:54Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-2c668a82-4b38-47c5-bbd8-d5023d004d63
  uid: 667aea7b-5960-41be-a124-87982224260e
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
    resourceVersion: "370"
    uid: 2c668a82-4b38-47c5-bbd8-d5023d004d63
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-2c668a82-4b38-47c5-bbd8-d5023d004d63
  persistentVolumeReclaimPolicy: Delete
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:22:54Z"
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
    volbridge.io/record: '{"v":1,"tenant":"home/vc","name":"pvc-756bc98e-2a39-41c1-a154-c309a261adcb","heldBy":{"namespace":"shop","name":"released","uid":"a9ca931a-7849-4087-877d-51b1169cde99"}}'
  creationTimestamp: "2026-12-31T07:23:00Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    volbridge.io/tenant: home-x-vc
  name: pvc-756bc98e-2a39-41c1-a154-c309a261adcb
  uid: 07de4a04-5324-4c09-8eec-decc146a976b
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
    resourceVersion: "393"
    uid: 756bc98e-2a39-41c1-a154-c309a261adcb
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-756bc98e-2a39-41c1-a154-c309a261adcb
  persistentVolumeReclaimPolicy: Retain
  storageClassName: retained
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-31T07:23:01Z"
  phase: Released
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:22:59Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-8ed0be84-dd93-481c-8e1d-3db9baf7a42d
  uid: 20a809e8-ee75-4ee8-92a6-0c4bd20efb3b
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
    resourceVersion: "382"
    uid: 8ed0be84-dd93-481c-8e1d-3db9baf7a42d
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-8ed0be84-dd93-481c-8e1d-3db9baf7a42d
  persistentVolumeReclaimPolicy: Delete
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
    pv.kubernetes.io/provisioned-by: disks.lab.volbridge.io
  creationTimestamp: "2026-12-31T07:23:02Z"
  finalizers:
  - external-provisioner.volume.kubernetes.io/finalizer
  - kubernetes.io/pv-protection
  name: pvc-ad607f37-f3ae-439b-a939-0992b99b1904
  uid: 893ccb7b-2421-4718-baec-20705f7b2b85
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
    resourceVersion: "408"
    uid: ad607f37-f3ae-439b-a939-0992b99b1904
  csi:
    driver: disks.lab.volbridge.io
    volumeHandle: /disks/pvc-ad607f37-f3ae-439b-a939-0992b99b1904
  persistentVolumeReclaimPolicy: Delete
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
    volbridge.io/record: '{"v":1,"tenant":"home/vc","namespace":"shop","name":"pending","uid":"97b3f11a-fce7-42d1-8d80-e0c8bf62edc2","snapshot":{"source":{"persistentVolumeClaimName":"unseen"},"volumeSnapshotClassName":"snapshots"}}'
  creationTimestamp: "2026-12-31T07:23:03Z"
  finalizers:
  - snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
  - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
  generation: 1
  labels:
    volbridge.io/tenant: home-x-vc
  name: pending-x-shop-x-vc
  namespace: home
  uid: d95c5446-4bdc-4154-9e63-cec65cb45000
spec:
  source:
    persistentVolumeClaimName: unseen-x-shop-x-vc
  volumeSnapshotClassName: snapshots
status:
  boundVolumeSnapshotContentName: snapcontent-d95c5446-4bdc-4154-9e63-cec65cb45000
  creationTime: "2026-12-31T07:23:03Z"
  readyToUse: true
  restoreSize: 1Gi
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotContent
metadata:
  creationTimestamp: "2026-12-31T07:23:03Z"
  finalizers:
  - snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection
  generation: 1
  name: snapcontent-d95c5446-4bdc-4154-9e63-cec65cb45000
  uid: 35f7f3c0-d8b8-4c7d-b716-2b6443517fa9
spec:
  deletionPolicy: Delete
  driver: disks.lab.volbridge.io
  source:
    volumeHandle: /disks/pvc-ad607f37-f3ae-439b-a939-0992b99b1904
  sourceVolumeMode: Filesystem
  volumeSnapshotClassName: snapshots
  volumeSnapshotRef:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshot
    name: pending-x-shop-x-vc
    namespace: home
    resourceVersion: "427"
    uid: d95c5446-4bdc-4154-9e63-cec65cb45000
status:
  creationTime: 1798701783822079109
  readyToUse: true
  restoreSize: 1073741824
  snapshotHandle: /disks/snapshots/snapcontent-d95c5446-4bdc-4154-9e63-cec65cb45000
