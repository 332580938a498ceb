apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: msr-sc
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: msr-volume
spec:
  storageClassName: msr-sc
  capacity: {storage: 3Gi}
  accessModes: [ReadWriteMany]
  persistentVolumeReclaimPolicy: Retain
  hostPath: {path: /opt/data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: msr-claim
spec:
  storageClassName: msr-sc
  volumeName: msr-volume
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 3Gi}
