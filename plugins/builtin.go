// Package plugins lists the plugins that are compiled into assay.
package plugins

import (
	"github.com/assay-cti/assay/plugins/extractor/attack"
	"github.com/assay-cti/assay/plugins/extractor/entities"
	"github.com/assay-cti/assay/plugins/extractor/indicators"
	"github.com/assay-cti/assay/plugins/extractor/text"
	"github.com/assay-cti/assay/plugins/scorer/context"
	"github.com/assay-cti/assay/plugins/sink/csv"
	"github.com/assay-cti/assay/plugins/sink/json"
	"github.com/assay-cti/assay/plugins/sink/navigator"
	"github.com/assay-cti/assay/plugins/sink/openioc"
	"github.com/assay-cti/assay/plugins/sink/stix"
	"github.com/assay-cti/assay/plugins/sink/table"
	"github.com/assay-cti/assay/plugins/source/file"
	"github.com/assay-cti/assay/sdk"
)

// Builtin returns each built-in plugin with its default settings.
func Builtin() []sdk.Plugin {
	return []sdk.Plugin{
		file.New(),
		text.New(), indicators.New(), entities.New(), attack.New(),
		context.New(),
		table.New(), json.New(), csv.New(), stix.New(), openioc.New(), navigator.New(),
	}
}
