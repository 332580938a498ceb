apiVersion: v2
name: tenant
description: A control plane in a pod, for tests. It takes the values that `volbridge inject` writes.
version: 0.0.0
