# The default pipeline. A block of the same name in your own file replaces the one here.
# The order comes from what each step consumes and produces, not from this file.

extractor "text" {}
extractor "indicators" {}
extractor "entities" {}
extractor "attack" {}
scorer "context" {}
