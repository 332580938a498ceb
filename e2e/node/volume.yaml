apiVersion: v1
kind: PersistentVolume
metadata: {name: made-by-the-tenant}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /opt/data}
