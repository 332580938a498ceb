apiVersion: v2
name: volbridge
description: Gives a virtual Kubernetes control plane real storage from its host cluster
type: application
# `make dist` replaces both versions.
version: 0.0.0-dev
appVersion: dev
kubeVersion: ">=1.25.0-0"
home: https://github.com/volbridge/volbridge
keywords: [storage, vcluster, multi-tenancy]
annotations:
  artifacthub.io/license: Apache-2.0
