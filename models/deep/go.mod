// This file keeps the large models of the deep profile out of the main module.
module github.com/assay-cti/assay/models/deep

go 1.26.0
