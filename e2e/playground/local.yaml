apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cache
spec:
  storageClassName: local # WaitForFirstConsumer
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
