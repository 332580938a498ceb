- id: volbridge-lint
  name: volbridge lint
  description: Check volbridge settings and vCluster values against their release.
  language: golang
  entry: volbridge lint --skip-others --root .
  types_or: [yaml, json]
- id: volbridge-lint-repository
  name: volbridge lint, whole repository
  description: Check all values in the repository, each with the wrapper and the layers that it belongs to.
  language: golang
  entry: volbridge lint
  files: \.(ya?ml|json|tf)$
  pass_filenames: false
