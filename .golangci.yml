version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        # A renderer's writer never fails, and nothing can be done about a terminal that does.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      disabled-checks: [ifElseChain]
    depguard:
      rules:
        sdk:
          files: ["**/sdk/**"]
          deny:
            - { pkg: github.com/assay-cti/assay/agent, desc: sdk imports no other part of assay }
            - { pkg: github.com/assay-cti/assay/plugins, desc: sdk imports no other part of assay }
            - { pkg: github.com/assay-cti/assay/models, desc: sdk imports no other part of assay }
            - { pkg: github.com/assay-cti/assay/configs, desc: sdk imports no other part of assay }
        agent:
          files: ["**/agent/**"]
          deny:
            - { pkg: github.com/assay-cti/assay/plugins, desc: the agent imports only sdk }
            - { pkg: github.com/assay-cti/assay/models, desc: the agent imports only sdk }
            - { pkg: github.com/assay-cti/assay/configs, desc: the agent imports only sdk }
        models:
          files: ["**/models/**", "!**/train/**", "!**/derive/**"]
          deny:
            - { pkg: github.com/assay-cti/assay/agent, desc: models import only sdk }
            - { pkg: github.com/assay-cti/assay/plugins, desc: models import only sdk }
            - { pkg: github.com/assay-cti/assay/configs, desc: models import only sdk }
        plugins:
          files: ["**/plugins/**"]
          deny:
            - { pkg: github.com/assay-cti/assay/agent, desc: plugins import only sdk and models }
            - { pkg: github.com/assay-cti/assay/configs, desc: plugins import only sdk and models }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
