- id: volbridge-lint
  name: volbridge lint
  description: Check volbridge settings and vCluster values against their release.
  language: golang
  entry: volbridge lint --skip-others
  types_or: [yaml, json]
