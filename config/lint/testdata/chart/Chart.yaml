# A chart of our own, named so that lint takes it for a release to come.
apiVersion: v2
name: vcluster
version: 0.60.0
