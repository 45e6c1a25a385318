# Watches a folder, and keeps a record of each report and a STIX bundle of what may be shared.
#
#   assay run -c configs/inbox.hcl --once

state_dir = "state"

source "file" {
  paths = ["samples"]
}

scorer "context" {
  allow = ["my-company.example"]
}

sink "json" {
  path = "out/records.jsonl"
}

sink "partner" {
  plugin  = "stix"
  path    = "out/bundle.json"
  author  = env("ASSAY_AUTHOR", "My SOC")
  max_tlp = "green"
  when    = count.all > 0
}
