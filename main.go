// Command assay is a threat-intelligence enrichment agent.
package main

import (
	"os"

	"github.com/assay-cti/assay/agent"
	"github.com/assay-cti/assay/configs"
	"github.com/assay-cti/assay/plugins"
)

func main() {
	os.Exit(agent.Main(plugins.Builtin(), configs.Default))
}
