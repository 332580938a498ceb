apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  clusterIP: {{ quote .Values.clusterIP }}
  selector: {release: {{ .Release.Name }}}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {release: {{ .Release.Name }}}
  template:
    metadata:
      labels: {release: {{ .Release.Name }}}
    spec:
      serviceAccountName: vc-{{ .Release.Name }}
      terminationGracePeriodSeconds: 2
      containers:
        - name: control-plane
          image: localhost/shell:node
          command: [sh, -c]
          args:
            - |
              export PATH=/kube:/bin
              etcd --data-dir=/data/etcd --listen-client-urls=http://127.0.0.1:2379 \
                --advertise-client-urls=http://127.0.0.1:2379 --listen-peer-urls=http://127.0.0.1:2380 &
              while :; do
                kubectl --kubeconfig=/pki/kubeconfig get --raw /readyz && break
                sleep 1
              done && kube-controller-manager --kubeconfig=/pki/kubeconfig --leader-elect=false --secure-port=0 \
                --controllers=pvc-protection,pv-protection,namespace,garbagecollector,ephemeral-volume,serviceaccount,root-ca-cert-publisher &
              exec kube-apiserver --secure-port=8443 --etcd-servers=http://127.0.0.1:2379 --authorization-mode=RBAC \
                --allow-privileged --service-cluster-ip-range=10.253.0.0/24 --client-ca-file=/pki/ca.crt \
                --tls-cert-file=/pki/server.crt --tls-private-key-file=/pki/server.key --service-account-issuer=tenant \
                --service-account-key-file=/pki/token.key --service-account-signing-key-file=/pki/token.key
          readinessProbe:
            httpGet: {scheme: HTTPS, port: 8443, path: /readyz}
            periodSeconds: 1
            timeoutSeconds: 10
          volumeMounts:
            - {name: pki, mountPath: /pki}
            - {name: data, mountPath: /data}
            - {name: kube, mountPath: /kube, readOnly: true}
            - {name: lib, mountPath: /lib, readOnly: true}
            - {name: lib64, mountPath: /lib64, readOnly: true}
        {{- with .Values.controlPlane.statefulSet.sidecarContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - {name: pki, secret: {secretName: {{ .Release.Name }}-pki}}
        - {name: data, hostPath: {path: {{ quote .Values.datastore }}, type: DirectoryOrCreate}}
        - {name: kube, hostPath: {path: {{ quote .Values.binaries }}}}
        # Some builds of Kubernetes need the loader.
        - {name: lib, hostPath: {path: /lib}}
        - {name: lib64, hostPath: {path: /lib64}}
        {{- with .Values.controlPlane.statefulSet.persistence.addVolumes }}
        {{- tpl (toYaml .) $ | nindent 8 }}
        {{- end }}
